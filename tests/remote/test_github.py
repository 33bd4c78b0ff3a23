"""The client, against the stand-in."""

import pytest
from msgspec import Struct

from driftbot._config.repos import locate
from driftbot._config.settings import read_settings
from driftbot._github import replies
from driftbot._github.api import Rejected, Uncertain
from driftbot._github.rejections import RejectionCause
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import ReadError, WriteError
from tests.standin.shapes import node_id
from tests.world import APP, MAIN

READY = """mutation($input: MarkPullRequestReadyForReviewInput!) {
    markPullRequestReadyForReview(input: $input) { clientMutationId } }"""


class CheckRuns(Struct):
    check_runs: list[replies.IssueLabel]


@pytest.fixture
def github(world):
    log.configure(level="warning", format="text")
    world.target("six\n")
    return world.github


@pytest.fixture(params=["token", "App"])
def session(request, world, github):
    world.sign_in()
    credentials = github.app() if request.param == "App" else {}
    with Session(read_settings(world.env | credentials)) as session:
        yield session


@pytest.fixture
def api(session):
    return session.api(APP)


@pytest.fixture
def draft(github):
    github.host.commit(f"{APP}@topic", {"a": "1"}, parents=[github.host.head(MAIN)])
    pull = github.open_pull(APP, "topic", "main", "Try", "", "ann")
    pull.draft = True
    return pull


def mark_ready(api, pull):
    api.graphql(READY, {"input": {"pullRequestId": node_id(pull.id)}}, replies.Anything)


def rejection(call, *args):
    with pytest.raises(Rejected) as caught:
        call(*args)
    return caught.value


def test_the_api_version_is_pinned(github, api, draft):
    github.default_api_version = "2026-03-10"
    commit = github.merge(draft, "maintainer")
    assert api.get("/pulls/1", replies.Pull).merge_commit_sha == commit


def test_a_retired_api_version_is_not_taken_for_a_missing_thing(github, api):
    github.api_versions.remove("2022-11-28")
    assert rejection(api.find, "/pulls/1", replies.Pull).cause is RejectionCause.API_VERSION


def test_a_mutation_waits_for_a_rate_limit_that_comes_with_status_200(github, api, draft, naps):
    github.retry_after = 40
    github.fail("403-primary", match="/graphql")
    mark_ready(api, draft)
    assert not draft.draft
    assert naps == [pytest.approx(40, abs=3)]


def test_a_mutation_does_not_wait_past_the_cap(github, api, draft):
    github.retry_after = 3000
    github.fail("403-primary", match="/graphql")
    with pytest.raises(WriteError, match="rate limit"):
        mark_ready(api, draft)


@pytest.mark.parametrize("fault", ["lost", "applied-502"])
def test_a_mutation_with_no_answer_is_not_sent_again(github, api, draft, fault):
    github.fail(fault, match="/graphql")
    with pytest.raises(Uncertain):
        mark_ready(api, draft)
    assert len(github.writes) == 1


def test_a_mutations_errors_are_a_rejection(github, api, draft):
    github.fail("422-node", match="/graphql")
    error = rejection(mark_ready, api, draft)
    assert error.status == 422
    assert error.cause is RejectionCause.UNKNOWN_NODE


def test_a_forbidden_mutation_names_the_permission(github, api, draft):
    github.denied.add("pull_requests")
    assert "Pull requests: write" in str(rejection(mark_ready, api, draft))


def test_every_page_of_an_object_is_read(github, api):
    for number in range(101):
        github.check(APP, github.host.head(MAIN), f"test {number}")
    pages = api.each_page("/commits/main/check-runs", CheckRuns)
    assert [len(page.check_runs) for page in pages] == [100, 1]


@pytest.mark.parametrize(
    ("denied", "path", "permission"),
    [("checks", "check-runs", "Checks: read"), ("statuses", "status", "Commit statuses: read")],
    ids=["checks", "statuses"],
)
def test_unreadable_checks_name_their_permission(github, api, denied, path, permission):
    github.private.add(APP)
    github.denied.add(denied)
    github.user("robot[bot]")
    assert permission in str(rejection(api.get, f"/commits/main/{path}", replies.Anything))


def test_a_refused_workflow_file_names_the_permission(github, api):
    github.denied.add("workflows")
    entry = {"path": ".github/workflows/ci.yml", "mode": "100644", "type": "blob", "content": "on: push"}
    error = rejection(api.write, "POST", "/git/trees", {"tree": [entry]}, replies.Sha)
    assert error.cause is RejectionCause.WORKFLOWS
    assert "Workflows: write" in str(error)


def test_a_branch_that_is_refused_without_a_reason_names_the_workflows_permission(github, api):
    github.fail("403-denied", match="/git/refs")
    body = {"ref": "refs/heads/new", "sha": github.host.head(MAIN)}
    assert "Workflows: write" in str(rejection(api.write, "POST", "/git/refs", body, replies.Reference))


def test_a_label_that_cannot_be_made_names_the_permission(github, api, draft):
    github.denied.add("issues")
    error = rejection(api.write, "POST", "/issues/1/labels", {"labels": ["new"]}, list[replies.IssueLabel])
    assert error.cause is RejectionCause.NEW_LABEL
    assert "Issues: write" in str(error)


def test_a_renamed_repository_is_read_and_written(github, api, draft, capsys):
    github.rename(APP, "other/product")
    assert [pull.number for pull in api.pages("/pulls", list[replies.Pull])] == [1]
    for text in ("one", "two"):
        api.write("POST", "/issues/1/comments", {"body": text}, replies.IssueComment)
    assert [comment.body for comment in draft.comments] == ["one", "two"]
    assert [write.status for write in github.writes] == [307, 201, 201]
    assert capsys.readouterr().err.count("new=other/product") == 1


def test_behind_an_ip_allow_list_a_public_repository_is_read_without_the_token(github, api, draft, capsys):
    github.ip_allow_lists.add("acme")
    assert api.get("/pulls/1", replies.Pull).title == "Try"
    assert api.find("/pulls/2", replies.Pull) is None
    assert [request.status for request in github.requests].count(403) == 1
    assert "IP allow list" in capsys.readouterr().err


def test_behind_an_ip_allow_list_a_private_repository_is_an_error_and_not_empty(github, api):
    github.ip_allow_lists.add("acme")
    github.private.add(APP)
    assert rejection(api.find, "/pulls/1", replies.Pull).cause is RejectionCause.IP_ALLOW_LIST


def test_behind_an_ip_allow_list_what_needs_a_token_names_the_list(github, api):
    github.ip_allow_lists.add("acme")
    read = rejection(api.get, "/collaborators/maintainer/permission", replies.Permission)
    write = rejection(api.write, "POST", "/issues", {"title": "Hello"}, replies.Issue)
    assert "add this machine's address" in str(read)
    assert "add this machine's address" in str(write)


def test_the_anonymous_rate_limit_does_not_hold_up_the_token(github, session):
    github.host.commit("up/lib@main", {"a": "1"})
    github.ip_allow_lists.add("up")
    github.anonymous_limit, github.retry_after = 0, 3000
    home = locate(APP, session.settings.server_url, None)
    with pytest.raises(ReadError, match="rate limit"):
        session.api("up/lib", visitor_from=home).get("", replies.Repository)
    assert session.api(APP).get("", replies.Repository).full_name == APP


def test_only_an_app_knows_its_permissions(github, session):
    github.denied.add("workflows")
    permissions = session.permissions(APP)
    if session.settings.app:
        assert permissions.keys() & {"contents", "workflows"} == {"contents"}
    else:
        assert permissions is None

"""Where the real GitHub answers otherwise than its reference suggests."""

import pytest

from tests.world import APP, BRANCH, FOLLOW, MAIN
from tests.writer.branch import OURS

DRESSED = f'{FOLLOW}\npull_request = {{ labels = ["new", "deps"], reviewers = ["maintainer"] }}'


def test_a_label_that_cannot_be_made_costs_nothing_else_and_is_reported_once(world):
    world.drifted(DRESSED)
    world.github.denied.add("issues")
    world.github.labels.add("deps")
    (entry,) = world.entries("run", status=3)
    (error,) = entry["errors"]
    assert "label new" in error
    assert "Issues: write" in error
    assert world.pulls[0].labels == ["deps"]
    assert world.pulls[0].reviewers == ["maintainer"]
    world.quiet_run()


@pytest.mark.parametrize("request_", ["labels", "requested_reviewers", "PATCH .*/pulls"])
def test_a_new_pull_request_that_github_cannot_find_yet_is_waited_for(world, request_):
    world.drifted(DRESSED)
    world.github.fail("422-node", match=request_, times=2)
    assert world.entries("run")[0]["outcome"] == "opened"
    assert world.pulls[0].labels == ["new", "deps"]
    assert world.pulls[0].reviewers == ["maintainer"]


def test_if_it_stays_unknown_the_next_run_asks_the_reviewers(world):
    world.drifted(DRESSED)
    world.github.fail("422-node", match="requested_reviewers", times=None)
    (entry,) = world.entries("run", status=3)
    assert entry["outcome"] == "opened"
    assert "pull_request.reviewers" not in entry["errors"][0]
    world.github.clear_faults()
    world.cli("run")
    assert world.pulls[0].reviewers == ["maintainer"]


def test_a_comparison_that_fails_does_not_stop_an_update_of_our_own_commit(opened):
    opened.github.fail("422", match="compare", times=None)
    assert opened.entries("run")[0]["outcome"] == "unchanged"
    opened.upstream("numpy==3.0\n")
    assert opened.entries("run")[0]["outcome"] == "updated"
    assert opened.offered().endswith("numpy==3.0\n")


def test_a_comparison_that_fails_is_a_failed_read_for_any_other_commit(opened):
    head = opened.host.commit(OURS, {"notes.txt": "mine"}, author="maintainer")
    opened.upstream("numpy==3.0\n")
    opened.github.fail("422", match="compare", times=None)
    assert "422" in opened.entries("run", status=3)[0]["errors"][0]
    assert opened.host.head(OURS) == head
    assert opened.pulls[0].comments == []


def test_a_comparison_that_is_not_found_blames_no_person(opened):
    opened.github.fail("404", match="compare", times=None)
    assert "404" in opened.entries("run", status=3)[0]["errors"][0]
    assert opened.pulls[0].comments == []


def test_a_fork_with_its_parents_owner_keeps_its_pull_request_and_its_refusals(opened):
    opened.host.branch("acme/origin@main", MAIN)
    opened.github.fork(APP, "acme/origin")
    assert opened.quiet_run()["outcome"] == "unchanged"
    opened.github.close(opened.pulls[0], "maintainer")
    assert opened.quiet_run()["outcome"] == "refused"


def test_a_repository_that_moved_to_another_owner_keeps_its_refusals(opened):
    opened.github.close(opened.pulls[0], "maintainer")
    opened.github.rename(APP, "newco/app")
    assert opened.quiet_run()["outcome"] == "refused"


@pytest.mark.parametrize("opened", ["leaver"], indirect=True)
@pytest.mark.parametrize("rewritten", [False, True], ids=["their-commit", "rewritten-with-another-token"])
def test_a_refusal_outlives_its_authors_write_access(opened, rewritten):
    opened.sign_in("successor")
    if rewritten:
        opened.upstream("numpy==3.0\n")
        opened.cli("run")
    opened.github.close(opened.pulls[0], "maintainer")
    opened.host.delete_branch(OURS)
    opened.github.user("leaver", permission="none")
    assert opened.entries("run", DRIFTBOT_CACHE_DIR=str(opened.folder / "cold"))[0]["outcome"] == "refused"


@pytest.mark.parametrize("opened", ["leaver"], indirect=True)
def test_an_open_pull_request_outlives_it_too(opened):
    opened.sign_in("successor")
    opened.github.user("leaver", permission="none")
    opened.upstream("numpy==3.0\n")
    assert opened.entries("run")[0]["outcome"] == "updated"


def test_a_strangers_marker_counts_for_nothing_even_if_a_maintainer_closes_it(opened):
    opened.upstream("numpy==3.0\n")
    opened.cli("run")
    (pull,) = opened.pulls
    opened.github.label(pull, "driftbot-retry")
    opened.github.close(pull, "maintainer")
    pasted = opened.github.open_pull(APP, BRANCH, "main", "x", pull.body, "stranger")
    opened.github.close(pasted, "maintainer")
    assert opened.entries("run")[0]["outcome"] == "opened"


@pytest.mark.parametrize("status", ["404", "405", "501"])
def test_a_server_without_graphql_gets_a_further_commit_and_a_warning(opened, status):
    opened.github.fail(status, match="graphql", times=None)
    opened.upstream("numpy==3.0\n")
    assert opened.entries("run")[0]["outcome"] == "updated"
    assert opened.offered().endswith("numpy==3.0\n")
    assert "Do not rebase" in opened.pulls[0].body
    assert opened.quiet_run()["outcome"] == "unchanged"

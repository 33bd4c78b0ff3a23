"""The stand-in for GitHub, driven by PyGithub and git."""

import base64
import itertools
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
import requests
from github import Auth, Github, GithubException, GithubIntegration, InputGitAuthor, InputGitTreeElement

from tests.standin import GitHub, Host, Refused, executable, routes, shapes, submodule
from tests.standin.emulate import emulate
from tests.standin.host import GitError, ident
from tests.standin.openapi import NODE_MODULES

REPO = "acme/widgets"
MAIN = f"{REPO}@main"
needs_node = pytest.mark.skipif(not NODE_MODULES, reason="DRIFTBOT_TEST_NODE is not set")


@pytest.fixture
def gh(tmp_path):
    with GitHub(tmp_path / "host") as gh:
        gh.host.commit(MAIN, {"pins.txt": "numpy\n", "docs/a b.md": "Words\n"}, date="2026-01-01")
        yield gh


def options(server):
    pace = {"seconds_between_requests": 0, "seconds_between_writes": 0}
    return {"base_url": server.api_url, "retry": None} | pace


def connect(server, token=None):
    return Github(auth=token and Auth.Token(token), **options(server)).get_repo(REPO)


def app_token(server, app_id, key, permissions=None):
    app = GithubIntegration(auth=Auth.AppAuth(app_id, key), **options(server))
    return app.get_access_token(app.get_repo_installation(*REPO.split("/")).id, permissions).token


def refused(status, text, call, *args, **kwargs):
    with pytest.raises(GithubException, match=text) as caught:
        call(*args, **kwargs)
    assert caught.value.status == status
    return caught.value


def commit_on(repo, branch, text, **people):
    parent = repo.get_git_commit(repo.get_git_ref(f"heads/{branch}").object.sha)
    blob = repo.create_git_blob(base64.b64encode(text.encode()).decode(), "base64")
    entry = InputGitTreeElement("pins.txt", "100644", "blob", sha=blob.sha)
    tree = repo.create_git_tree([entry], repo.get_git_tree(parent.tree.sha))
    return repo.create_git_commit("Pin\n\nWhy.", tree, [parent], **people)


def propose(gh, branch="topic", files=None):
    gh.host.branch(f"{REPO}@{branch}", "main")
    gh.host.commit(f"{REPO}@{branch}", files or {"pins.txt": "numpy==2\n"})
    return gh.open_pull(REPO, branch, "main", "Pin", "Body", "ann")


def test_host_keeps_bytes_and_history(tmp_path):
    host = Host(tmp_path)
    assert host.head(MAIN) is None
    first = host.commit(MAIN, {'é "x".txt': b"\xff\r\n", "gone": "1"})
    second = host.commit(MAIN, {"gone": None})
    assert host.read(MAIN, 'é "x".txt') == b"\xff\r\n"
    assert [(f["filename"], f["status"]) for f in host.diff(REPO, first, second)] == [("gone", "removed")]
    orphan = host.commit(f"{REPO}@nightly", {"a": "1"})
    assert host.merge_base(REPO, orphan, second) is None
    merge = host.commit(MAIN, {}, parents=[first, orphan])
    assert host.git(REPO, "log", "-1", "--format=%H %P", "main") == f"{merge} {first} {orphan}"
    host.git(REPO, "pack-refs", "--all")
    assert host.head(MAIN) == merge
    host.delete_branch(f"{REPO}@nightly")
    assert host.head(f"{REPO}@nightly") is None


def test_what_the_host_answers_without_git_is_what_git_says(tmp_path):
    host = Host(tmp_path)
    first = host.commit(MAIN, {"a": "1"})
    tree = host.write_tree(REPO, first, [("100644", host.write_blob(REPO, "é"), "b")])
    second = host.write_commit(REPO, tree, [first], "Two\n\nparent of é\n", ident("Ann B"), ident("Zoë"))
    host.set_pull_ref(REPO, 1, second)
    third = host.commit(MAIN, {"c": "3"}, parents=[second])
    host.git(REPO, "fsck", "--strict")
    assert host.git(REPO, "rev-parse", "refs/pull/1/head") == second
    assert host.resolve(REPO, second, "tree") == host.git(REPO, "rev-parse", f"{second}^{{tree}}")
    assert not host.has(REPO, tree, "commit")
    for old, new in itertools.product([first, second, third], repeat=2):
        commits = host.log(REPO, "--reverse", f"{old}..{new}")
        assert host.between(REPO, old, new) == commits
        assert host.count(REPO, old, new) == len(commits)
        assert host.merge_base(REPO, old, new) == host.git(REPO, "merge-base", old, new)
    host.git(REPO, "repack", "-ad")
    assert [host.one_commit(REPO, second)] == host.log(REPO, "-1", second)


def test_every_route(gh):
    gh.user("ann")
    app = gh.app().values()
    repo = connect(gh, app_token(gh, *app))
    start = gh.host.head(MAIN)
    first = commit_on(repo, "main", "numpy==1\n")
    assert first.verification.verified
    ref = repo.create_git_ref("refs/heads/bot/pins", first.sha)
    second = commit_on(repo, "bot/pins", "numpy==2\n", author=InputGitAuthor("Ann", "ann@example.com"))
    assert not second.verification.verified
    ref.edit(second.sha)
    assert [found.object.sha for found in repo.get_git_matching_refs("heads/bot/")] == [second.sha]
    assert gh.host.read(f"{REPO}@bot/pins", "pins.txt") == b"numpy==2\n"
    file = repo.get_contents("pins.txt", "bot/pins")
    assert file.decoded_content == base64.b64decode(repo.get_git_blob(file.sha).content) == b"numpy==2\n"
    assert [entry.path for entry in repo.get_contents("docs")] == ["docs/a b.md"]
    assert repo.get_commit(second.sha[:8]).files[0].patch == "@@ -1 +1 @@\n-numpy==1\n+numpy==2"
    assert [c.sha for c in repo.get_commits("bot/pins", path="docs")] == [start]
    assert len(list(repo.get_commits("bot/pins", since=datetime(2026, 1, 2, tzinfo=UTC)))) == 2
    compared = repo.compare("main", "bot/pins")
    assert (compared.status, compared.merge_base_commit.sha) == ("ahead", start)
    assert [c.sha for c in compared.commits] == [first.sha, second.sha]
    assert [f.sha for f in compared.files] == [file.sha]

    pull = repo.create_pull("main", "bot/pins", title="Pin", body="Body", draft=True)
    pull.edit(title="Pin numpy")
    pull.add_to_labels("deps")
    pull.create_review_request(["ann"], ["core"])
    pull.create_issue_comment("Gone").delete()
    pull.create_issue_comment("Kept")
    assert [c.body for c in pull.get_issue_comments()] == ["Kept"]
    assert [f.filename for f in repo.get_pull(1).get_files()] == ["pins.txt"]
    assert [p.user.type for p in repo.get_pulls(head="acme:bot/pins", base="main")] == ["Bot"]
    assert not list(repo.get_pulls(head="other:bot/pins"))
    pull.edit(state="closed")
    assert [e.event for e in pull.get_issue_events()] == ["labeled", "closed"]
    (seen,) = gh.pulls(REPO, "closed")
    assert (seen.title, seen.user, seen.draft) == ("Pin numpy", "driftbot[bot]", True)
    assert (seen.labels, seen.reviewers, seen.team_reviewers) == (["deps"], ["ann"], ["core"])

    repo.create_issue("Dashboard", "Old", labels=["deps"])
    repo.get_issue(2).edit(body="New")
    assert [i.body for i in gh.issues(REPO)] == ["New"]
    assert [i.number for i in repo.get_issues(state="all", labels=["deps"])] == [2, 1]
    assert repo.get_collaborator_permission("ann") == "write"
    assert [c.sha for c in repo.get_pull(1).get_commits()] == [first.sha, second.sha]
    assert {e.event for e in repo.get_issue(1).get_timeline()} == {"commented", "labeled", "closed"}
    assert not list(repo.get_commit(second.sha).get_pulls())
    assert not list(repo.get_commit(second.sha).get_check_runs())
    assert repo.get_commit(second.sha).get_combined_status().state == "pending"

    run = gh.run_workflow(MAIN, {"test": ("success", "fine")})
    (job,) = repo.get_workflow_run(run.id).jobs()
    assert [run.conclusion for run in repo.get_workflow_runs(branch="main")] == ["success"]
    assert job.logs_url().startswith("http://127.0.0.1")
    for path in ("workflows/ci.yml/runs", f"jobs/{job.id}"):
        repo.requester.requestJsonAndCheck("GET", f"{repo.url}/actions/{path}")

    gh.allowed_branches = ["bump-*"]
    _, (rule,) = repo.requester.requestJsonAndCheck("GET", f"{repo.url}/rules/branches/other")
    _, ruleset = repo.requester.requestJsonAndCheck("GET", f"{repo.url}/rulesets/{rule['ruleset_id']}")
    assert ruleset["conditions"]["ref_name"]["exclude"] == ["refs/heads/bump-*"]
    (installation,) = GithubIntegration(auth=Auth.AppAuth(*app), **options(gh)).get_installations()
    assert REPO in [installed.full_name for installed in installation.get_repos()]
    assert {routes.find(r).handler for r in gh.requests} == {r.handler for r in routes.ROUTES}


def test_refusals(gh):
    repo, pull, start = connect(gh, gh.user("ann")), propose(gh), gh.host.head(MAIN)
    gh.host.commit(f"{REPO}@nightly", {"big": "x" * (2**20 + 1)})
    assert repo.get_contents("big", "nightly").encoding == "none"
    refused(404, "No common ancestor", lambda: repo.compare("main", "nightly").status)
    refused(422, "No commit found", lambda: repo.get_commit("abcdef1").files[0])
    refused(422, "already exists", repo.create_git_ref, "refs/heads/topic", start)
    ref = repo.get_git_ref("heads/topic")
    refused(422, "not a fast forward", ref.edit, start)
    refused(422, "already exists", repo.create_pull, "main", "topic", title="Again")
    gh.allowed_branches = ["bump-*"]
    refused(422, "Reference update failed", repo.create_git_ref, "refs/heads/bot/x", start)
    repo.create_git_ref("refs/heads/bump-x", start)
    refused(422, "No commits between", repo.create_pull, "main", "bump-x", title="Empty")
    refused(422, "title is too long", repo.create_issue, "x" * 257)
    refused(422, "body is too long", repo.get_pull(1).edit, body="x" * 65537)
    refused(422, "author", repo.get_pull(1).create_review_request, ["ann"])
    refused(422, "collaborators", repo.get_pull(1).create_review_request, ["stranger"])
    ref.edit(start, force=True)
    assert (pull.state, pull.merged) == ("closed", False)


def test_credentials(gh):
    app_id, key = gh.app().values()
    refused(401, "Bad credentials", connect, gh, "wrong")
    refused(401, "JSON web token", app_token, gh, "1", key)
    refused(401, "Requires authentication", connect(gh).create_issue, "Hello")
    refused(404, "Not Found", connect(gh, gh.user("eve", "read")).create_git_blob, "x", "utf-8")
    reader = connect(gh, app_token(gh, app_id, key, {"contents": "read"}))
    refused(403, "not accessible", reader.create_git_blob, "x", "utf-8")
    repo, _ = connect(gh, app_token(gh, app_id, key)), propose(gh)
    gh.denied.add("issues")
    error = refused(403, "not accessible by integration", repo.create_issue, "Hello")
    assert error.headers["x-accepted-github-permissions"] == "issues=write"
    refused(403, "permission to create labels", repo.get_pull(1).add_to_labels, "deps")
    gh.labels.add("deps")
    repo.get_pull(1).add_to_labels("deps")
    gh.expire_tokens()
    refused(401, "Bad credentials", repo.get_pull, 1)
    gh.uninstalled.add(REPO)
    refused(404, "Not Found", app_token, gh, app_id, key)
    gh.private.add(REPO)
    refused(404, "Not Found", connect, gh)
    gh.anonymous_limit = 3
    assert refused(403, "rate limit", connect, gh).headers["x-ratelimit-remaining"] == "0"


@pytest.mark.parametrize(("method", "parents"), [("merge", 2), ("squash", 1), ("rebase", 1)])
def test_merging(gh, method, parents):
    pull = propose(gh)
    gh.host.commit(MAIN, {"other": "1\n"})
    assert gh.update_branch(pull, "ann") == pull.head_sha
    gh.host.commit(MAIN, {"other": "2\n"})
    sha = gh.merge(pull, "bob", method)
    assert [gh.host.read(MAIN, path) for path in ("pins.txt", "other")] == [b"numpy==2\n", b"2\n"]
    repo = connect(gh)
    seen = repo.get_pull(1)
    assert (seen.merged, seen.merge_commit_sha, seen.merged_by.login) == (True, sha, "bob")
    assert len(repo.get_commit(sha).parents) == parents
    assert [f.filename for f in seen.get_files()] == ["pins.txt"]


def test_a_conflict_does_not_merge(gh):
    pull = propose(gh)
    gh.host.commit(MAIN, {"pins.txt": "numpy==3\n"})
    with pytest.raises(GitError, match="CONFLICT"):
        gh.merge(pull, "bob")
    assert pull.state == "open"


def test_a_closed_pull_request_is_frozen(gh):
    pull, repo = propose(gh), connect(gh)
    head = pull.head_sha
    gh.close(pull, "bob", commit_id=head)
    later = gh.host.commit(f"{REPO}@topic", {"more": "1\n"})
    assert (repo.get_pull(1).head.sha, repo.get_pull(1).changed_files) == (head, 1)
    assert [(e.actor.login, e.commit_id) for e in repo.get_issue(1).get_events()] == [("bob", head)]
    gh.reopen(pull, "bob")
    assert repo.get_pull(1).head.sha == later
    gh.host.delete_branch(f"{REPO}@topic")
    assert pull.state == "closed"
    with pytest.raises(Refused, match="deleted"):
        gh.reopen(pull, "bob")


def test_a_forks_files_are_paged(gh):
    gh.host.branch("eve/widgets@topic", MAIN)
    files = {f"f{n:02}": f"{n}\n" for n in range(40)} | {"docs/a b.md": None, "docs/b.md": "Words\n"}
    gh.host.commit("eve/widgets@topic", files)
    gh.open_pull(REPO, "topic", "main", "Many", "", "eve", "eve/widgets", number=70).omit_patch.add("f00")
    pull = connect(gh).get_pull(70)
    renamed, bare, *rest = pull.get_files()
    assert (pull.head.repo.full_name, pull.author_association) == ("eve/widgets", "NONE")
    assert (renamed.status, renamed.previous_filename, bare.patch) == ("renamed", "docs/a b.md", None)
    assert [f.patch for f in rest] == [f"@@ -0,0 +1 @@\n+{n}" for n in range(1, 40)]
    assert gh.requests[-1].query == {"page": "2"}


def test_host_keeps_tags_submodules_and_modes(gh):
    commit = gh.host.commit(MAIN, {"lib": submodule("1" * 40), "run.sh": executable("true\n")})
    modes = {entry["path"]: entry["mode"] for entry in gh.host.entries(REPO, commit, "lib", "run.sh")}
    assert modes == {"lib": "160000", "run.sh": "100755"}
    assert gh.host.tag(f"{REPO}@v1", annotated=True) == commit
    assert gh.host.git(REPO, "cat-file", "-t", "v1") == "tag"


def test_a_rebase_that_would_differ_from_a_merge_is_refused(gh):
    pull = propose(gh)
    later = gh.host.commit(MAIN, {"other": "1\n"})
    undone = {"pins.txt": "numpy\n", "other": "1\n", "more": "1\n"}
    gh.host.commit(f"{REPO}@topic", undone, parents=[pull.head_sha, later])
    with pytest.raises(GitError, match="cannot be rebased"):
        gh.merge(pull, "bob", "rebase")


def test_a_merge_closes_the_issue_that_it_fixes(gh):
    fixed, mentioned = (gh.open_issue(REPO, "Fault", "", "ann") for _ in range(2))
    pull = propose(gh)
    pull.body = "Fixes #1, see #2"
    gh.merge(pull, "bob")
    assert fixed.state_reason == "completed"
    assert mentioned.state == "open"
    mention, closed = connect(gh).get_issue(1).get_timeline()
    assert mention.source.issue.pull_request.merged_at
    assert closed.commit_id is None


def test_checks_and_statuses_are_paged_and_the_newest_counts(gh):
    sha = gh.host.head(MAIN)
    for number in range(31):
        gh.check(REPO, sha, f"test {number}", "failure")
        gh.status(REPO, sha, f"ci/{number}")
    gh.check(REPO, sha, "test 0", None)
    commit = connect(gh).get_commit(sha)
    runs = {run.name: run.status for run in commit.get_check_runs()}
    assert len(runs) == 31
    assert runs["test 0"] == "in_progress"
    assert gh.requests[-1].query["page"] == "2"
    assert len(commit.get_combined_status().statuses) == 30


@pytest.mark.parametrize(
    ("stale", "force", "rule", "moves"),
    [
        pytest.param(False, True, False, True, id="forced"),
        pytest.param(True, True, False, False, id="stale"),
        pytest.param(False, False, False, False, id="not forced"),
        pytest.param(False, True, True, False, id="forbidden"),
    ],
)
def test_update_refs_compares_and_swaps(gh, stale, force, rule, moves):
    gh.force_pushes = not rule
    start, pull = gh.host.head(MAIN), propose(gh)
    other = gh.host.commit(f"{REPO}@other", {"a": "1"}, parents=[start])
    before = start if stale else pull.head_sha
    update = {"name": "refs/heads/topic", "afterOid": other, "beforeOid": before, "force": force}
    query = "mutation($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }"
    variables = {"input": {"repositoryId": connect(gh).node_id, "refUpdates": [update]}}
    body = {"query": query, "variables": variables}
    reply = requests.post(f"{gh.server_url}/api/graphql", json=body, auth=("", gh.user("ann")))
    assert reply.status_code == 200
    assert ("errors" not in reply.json()) == moves
    assert (pull.head_sha == other) == moves


def test_a_draft_is_marked_ready(gh):
    pull = propose(gh)
    pull.draft = True
    connect(gh, gh.user("ann")).get_pull(1).mark_ready_for_review()
    assert not pull.draft


def test_a_fork_with_its_parents_owner_lists_nothing_by_head(gh):
    gh.host.branch("acme/origin@main", MAIN)
    gh.fork(REPO, "acme/origin")
    propose(gh)
    repo = connect(gh)
    assert repo.parent.full_name == "acme/origin"
    assert not list(repo.get_pulls(head="acme:topic"))
    assert len(list(repo.get_pulls())) == 1


def test_the_newer_api_version_has_no_merge_commit(gh):
    gh.merge(propose(gh), "bob")
    gh.default_api_version = "2026-03-10"
    assert "merge_commit_sha" not in connect(gh).get_pull(1).raw_data


@pytest.mark.parametrize(
    ("signed_in", "cause"),
    [(False, "limiting some unauthenticated downloads"), (True, "IP allow list")],
    ids=["throttled", "allow list"],
)
def test_git_is_refused(gh, signed_in, cause):
    gh.anonymous_git = False
    gh.ip_allow_lists.add("acme")
    basic = base64.b64encode(f"x-access-token:{gh.user('ann')}".encode()).decode()
    header = ["-c", f"http.extraHeader=Authorization: Basic {basic}"] if signed_in else []
    command = ["git", *header, "ls-remote", f"{gh.server_url}/{REPO}.git"]
    assert cause in subprocess.run(command, capture_output=True, text=True).stderr


def test_git_over_http(gh, tmp_path):
    def clone(name, *config):
        env = {"PATH": os.environ["PATH"], "GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *config, "clone", "--depth=1", "--filter=blob:none", f"{gh.server_url}/{REPO}.git"]
        return subprocess.run([*command, tmp_path / name], env=env, capture_output=True).returncode

    # Git compresses a request for this many blobs.
    gh.host.commit(MAIN, {f"f{n}": str(n) for n in range(60)})
    assert clone("public") == 0
    assert (tmp_path / "public/f59").read_text() == "59"
    assert list(tmp_path.glob("public/.git/objects/pack/*.promisor"))
    gh.private.add(REPO)
    assert clone("anonymous") != 0
    basic = "Basic " + base64.b64encode(f"x-access-token:{gh.user('ann')}".encode()).decode()
    assert clone("private", "-c", f"http.extraHeader=Authorization: {basic}") == 0
    assert (gh.git_requests[-1].authorization, gh.git_requests[-1].login) == (basic, "ann")
    assert not gh.requests


@pytest.mark.parametrize(
    ("kind", "status", "applied"),
    [
        ("500", 500, 0),
        ("502", 502, 0),
        ("403-primary", 403, 0),
        ("403-secondary", 403, 0),
        ("429", 429, 0),
        ("timeout", None, 0),
        ("lost", None, 1),
        ("applied-502", 502, 1),
    ],
)
def test_faults(gh, kind, status, applied):
    gh.hang = 0.01
    gh.fail(kind, at=1)
    repo = connect(gh, gh.user("ann"))
    with pytest.raises(GithubException if status else requests.ConnectionError):
        repo.create_issue("First")
    assert len(gh.issues(REPO)) == applied
    repo.create_issue("Second")
    assert [(r.login, r.status) for r in gh.writes] == [("ann", status), ("ann", 201)]


def test_a_race_has_one_winner(gh):
    token, start = gh.user("ann"), gh.host.head(MAIN)

    def create(branch):
        try:
            return bool(connect(gh, token).create_git_ref(f"refs/heads/{branch}", start))
        except GithubException:
            return False

    gh.before("POST .*/git/refs", lambda: create("staged"))
    assert not create("staged")
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(create, ["free"] * 6)) == 1


def test_an_unknown_route_fails_the_test(tmp_path):
    with pytest.raises(AssertionError, match="GET /zen: the stand-in has no"), GitHub(tmp_path) as gh:
        assert requests.get(f"{gh.api_url}/zen").status_code == 404


@needs_node
def test_the_description_catches_wrong_requests_and_replies(gh, monkeypatch):
    def caught(method, path, body=None):
        requests.request(method, f"{gh.api_url}/repos/{REPO}{path}", json=body, auth=("", gh.user("ann")))
        found, gh.violations = "\n".join(gh.violations), []
        return found

    def teapot(self):
        raise Refused(418, "Teapot")

    assert not caught("GET", "")
    assert "'shut' is not one of" in caught("GET", "/pulls?state=shut")
    assert "GitHub has no query parameter branch" in caught("GET", "/pulls?branch=main")
    assert "'sha' is a required property" in caught("POST", "/git/refs", {"ref": "refs/heads/x"})
    assert "GitHub has no request field text" in caught("POST", "/issues", {"title": "A", "text": "B"})
    whole = shapes.Shapes.repository
    monkeypatch.setattr(shapes.Shapes, "repository", lambda self: whole(self) | {"name": None})
    assert "reply 200 at $.name: None is not of type 'string'" in caught("GET", "")
    monkeypatch.setattr(shapes.Shapes, "repository", teapot)
    assert "status 418 is not documented" in caught("GET", "")


@needs_node
def test_emulate_takes_a_pull_request_from_the_app():
    with emulate() as server:
        permissions = {"contents": "write", "pull_requests": "write"}
        repo = connect(server, app_token(server, server.app_id, server.private_key, permissions))
        repo.create_git_ref("refs/heads/bot/pins", commit_on(repo, "main", "numpy==2\n").sha)
        repo.create_pull("main", "bot/pins", title="Pin", body="Body")
        repo = connect(server, server.token)
        assert [p.user.login for p in repo.get_pulls(head="acme:bot/pins")] == ["driftbot[bot]"]
        assert repo.get_contents("pins.txt", "bot/pins").decoded_content == b"numpy==2\n"

import json

import pytest

from driftbot._config.load import parse_config
from driftbot._server.events import concerned
from driftbot._watcher.config_source import parse_address
from tests.service import check_run, check_suite, push, status, tag_push
from tests.tools import NODE_MODULES, needs_node
from tests.world import APP, BRANCH, MAIN, NIGHTLY, watch_text

LISTED = (
    '[[watch.upstream]]\nrepo = "fork/lib"\nfile = "ci.txt"\nbranches = { file = "m.py", variable = "R" }'
)
TWO_WATCHES = watch_text() + watch_text(LISTED, ["up/lib@release/*"], name="all", branches=["*"])
TRIAL = 'trial.checks = ["test*"]'
PER_PACKAGE = 'pull_request.per = "package"'
DRAFT = f"{BRANCH}--numpy--trial"


def woken(event, payload, watches, last_read=("fork/lib@r1",)):
    config = parse_config(f"version = 1\n{watches}".encode(), "config", "https://github.com", None)
    home = parse_address("acme/ops@main:bot.toml", "https://github.com")
    return concerned(event, json.dumps(payload).encode(), config, home, lambda _: last_read)


def pull(action, head=BRANCH, repo=APP, **more):
    sides = {"head": {"ref": head, "repo": {"full_name": repo}}, "base": {"ref": "main"}}
    return {"action": action, "pull_request": sides, "repository": {"full_name": APP}, **more}


def following(*keys):
    return watch_text("\n".join(["[[watch.upstream]]", 'file = "ci.txt"', *keys]), tracked=())


@pytest.mark.parametrize(
    ("payload", "watches"),
    [
        pytest.param(push(MAIN), ["tests", "all"], id="a base"),
        pytest.param(push("ACME/App@topic"), ["all"], id="a base by glob, in another case"),
        pytest.param(push(NIGHTLY, forced=True), ["tests"], id="a tracked branch"),
        pytest.param(push("up/lib@release/9", created=True), ["all"], id="a new tracked branch"),
        pytest.param(push("up/lib@main"), [], id="an untracked branch"),
        pytest.param(push("fork/lib@r1"), ["all"], id="a branch that a file lists"),
        pytest.param(push("fork/lib@topic"), [], id="a branch that it does not list"),
        pytest.param(push(f"{APP}@{BRANCH}"), [], id="driftbot's branch"),
        pytest.param(push(f"{APP}@{DRAFT}"), [], id="a trial's branch"),
        pytest.param(tag_push(MAIN), [], id="a tag with a base's name"),
        pytest.param(push(MAIN) | {"ref": "refs/notes/main"}, [], id="neither branch nor tag"),
        pytest.param(push("acme/ops@main"), ["*"], id="the config's branch"),
        pytest.param({"ref": 5}, [], id="an unknown shape"),
    ],
)
def test_a_push(payload, watches):
    assert woken("push", payload, TWO_WATCHES) == watches


def test_after_a_failed_run_any_branch_may_be_one_that_the_file_lists():
    assert woken("push", push("fork/lib@topic"), TWO_WATCHES, last_read=None) == ["all"]


@pytest.mark.parametrize(
    ("ref", "followed", "other"),
    [
        pytest.param('"v1.2"', "v1.2", "v1.2.1", id="named"),
        pytest.param('{ latest = "v*" }', "v9.0", "ciflow/1", id="latest"),
        pytest.param('{ file = "v.py", variable = "V", format = "v{}" }', "v3", "ciflow/1", id="in a file"),
    ],
)
@pytest.mark.parametrize("repo", ["up/lib", None], ids=["upstream's", "the target's own"])
def test_a_pushed_tag(repo, ref, followed, other):
    watch = following(f"ref = {ref}", f'repo = "{repo}"' if repo else "")
    assert woken("push", tag_push(f"{repo or APP}@{followed}"), watch) == ["tests"]
    assert woken("push", tag_push(f"{repo or APP}@{other}"), watch) == []
    assert woken("push", tag_push(f"other/lib@{followed}"), watch) == []
    assert woken("push", push(f"{repo or APP}@{followed}"), watch) == []


@pytest.mark.parametrize(
    "watch",
    [
        pytest.param(following('repo = "up/lib"', 'ref.submodule = "lib"'), id="submodule"),
        pytest.param(following('repo = "up/lib"', 'ref = { file = "v", pattern = "(.+)" }'), id="ref's file"),
        pytest.param(following(), id="next door"),
        pytest.param(watch_text(tracked=(), file=None, files=["**"]), id="files"),
    ],
)
def test_a_push_to_the_base_counts_though_it_lists_no_file(watch):
    assert woken("push", push(MAIN), watch) == ["tests"]
    assert woken("push", push(f"{APP}@topic"), watch) == []
    assert woken("push", push("up/lib@main"), watch) == []


def test_a_push_to_a_sibling_branch_that_an_upstream_with_no_repo_tracks():
    assert woken("push", push(f"{APP}@stable"), following('branches = ["stable"]')) == ["tests"]


@pytest.mark.parametrize(
    ("payload", "watches"),
    [
        pytest.param(pull("closed"), ["tests"], id="closed"),
        pytest.param(pull("reopened"), ["tests"], id="reopened"),
        pytest.param(pull("closed", head=DRAFT), ["tests"], id="a trial's draft"),
        pytest.param(pull("labeled", label={"name": "driftbot-retry"}), ["tests"], id="the retry label"),
        pytest.param(pull("labeled", label={"name": "deps"}), [], id="another label"),
        pytest.param(pull("opened"), [], id="opened"),
        pytest.param(pull("closed", head="topic"), [], id="a person's"),
        pytest.param(pull("closed", repo="ann/app"), [], id="from a fork"),
    ],
)
def test_a_pull_request(payload, watches):
    assert woken("pull_request", payload, TWO_WATCHES) == watches


@pytest.mark.parametrize(
    ("keys", "head"),
    [
        pytest.param("", f"{BRANCH}--numpy", id="the default branch"),
        pytest.param('pull_request.branch = "bump-{package}"', "bump-numpy", id="a written one"),
    ],
)
def test_a_packages_own_pull_request(keys, head):
    watch = watch_text(f"{PER_PACKAGE}\n{keys}")
    assert woken("pull_request", pull("closed", head=head), watch) == ["tests"]
    assert woken("pull_request", pull("closed", head="numpy"), watch) == []


@pytest.mark.parametrize("ended", [check_run, check_suite, status])
class TestChecks:
    @pytest.mark.parametrize("keys", ["", PER_PACKAGE], ids=["per watch", "per package"])
    def test_that_end_on_a_trials_draft_count(self, ended, keys):
        assert woken(ended.__name__, ended(f"{APP}@{DRAFT}"), watch_text(f"{TRIAL}\n{keys}")) == ["tests"]

    def test_that_are_still_running_do_not(self, ended):
        assert woken(ended.__name__, ended(f"{APP}@{DRAFT}", running=True), watch_text(TRIAL)) == []

    @pytest.mark.parametrize("where", [MAIN, f"{APP}@{BRANCH}", f"ann/app@{DRAFT}"])
    def test_that_end_elsewhere_do_not(self, ended, where):
        assert woken(ended.__name__, ended(where), watch_text(TRIAL)) == []


def test_a_failure_on_the_base_and_the_checks_of_a_hold_wake_a_watch_for_breakages():
    watch, ended = watch_text("breakage = {}"), check_suite(MAIN)
    assert woken("check_suite", ended, watch) == []
    ended["check_suite"]["conclusion"] = "failure"
    assert woken("check_suite", ended, watch) == ["tests"]
    assert woken("check_suite", ended, watch_text()) == []
    assert woken("check_suite", check_suite(f"{APP}@{BRANCH}--numpy--hold"), watch) == ["tests"]


def test_a_suite_with_no_branch_is_known_by_its_pull_request():
    suite = {"head_branch": None, "pull_requests": [{"head": {"ref": DRAFT}, "base": {"ref": "main"}}]}
    payload = check_suite(MAIN) | {"check_suite": suite}
    assert woken("check_suite", payload, watch_text(TRIAL)) == ["tests"]


@needs_node
@pytest.mark.parametrize("event", ["check_run", "check_suite", "status"])
def test_githubs_own_examples_of_checks_that_end(event):
    events = json.loads((NODE_MODULES / "@octokit/webhooks-examples/api.github.com/index.json").read_text())
    examples = next(entry["examples"] for entry in events if entry["name"] == event)
    example = next(example for example in examples if example.get("action", "completed") == "completed")
    text = json.dumps(example).replace('"changes"', f'"{DRAFT}"').replace('"master"', f'"{DRAFT}"')
    watch = watch_text(TRIAL, repo=example["repository"]["full_name"])
    assert woken(event, json.loads(text), watch) == ["tests"]


@pytest.mark.parametrize(
    ("event", "account", "watches"),
    [
        pytest.param("installation", "fork", ["all"], id="an upstream's account"),
        pytest.param("installation_repositories", "acme", ["tests", "all"], id="the target's"),
        pytest.param("installation", "other", [], id="another"),
    ],
)
def test_an_installation(event, account, watches):
    assert woken(event, {"installation": {"account": {"login": account}}}, TWO_WATCHES) == watches


@pytest.mark.parametrize(("account", "watches"), [("acme", ["tests"]), ("other", [])], ids=["own", "another"])
def test_an_installation_for_an_upstream_in_same_repo(account, watches):
    assert woken("installation", {"installation": {"account": {"login": account}}}, following()) == watches

"""Edits under .github/workflows, with and without the permission for them."""

import pytest

from tests.world import APP, BRANCH, MAIN
from tests.writer.interrupting import seen_writes

WORKFLOW = ".github/workflows/ci.yml"
TEXT = "on: push\njobs:\n  test:\n    runs-on: x\n    steps:\n      - run: pip install numpy==1.0\n"


@pytest.fixture
def denied(world):
    world.drifted(file=None, files=["**"])
    world.host.commit(MAIN, {WORKFLOW: TEXT})
    world.github.denied.add("workflows")
    return world


def edited(world):
    return world.host.git(APP, "diff", "--name-only", "main", BRANCH).split()


def stuck(entry):
    (finding,) = [finding for finding in entry["findings"] if finding["kind"] == "stuck"]
    assert "Workflows: write" in finding["detail"]
    return finding["file"]


@pytest.mark.parametrize("login", ["robot[bot]", "maintainer", None], ids=["actions", "personal", "app"])
def test_the_other_files_get_their_pull_request_until_the_permission_is_granted(denied, login):
    if login:
        denied.sign_in(login)
    else:
        denied.env |= denied.github.app()
    (entry,) = denied.entries("run")
    assert entry["outcome"] == "opened"
    assert stuck(entry) == WORKFLOW
    assert edited(denied) == ["req.txt"]
    denied.github.requests.clear()
    entry = denied.run()
    assert entry["outcome"] == "unchanged"
    assert stuck(entry) == WORKFLOW
    assert (seen_writes(denied) if login else denied.github.writes) == []
    denied.github.denied.clear()
    assert denied.entries("run")[0]["outcome"] == "updated"
    assert edited(denied) == [WORKFLOW, "req.txt"]


def test_with_no_other_file_there_is_only_the_finding(denied):
    denied.target("numpy==2.0\n")
    (entry,) = denied.entries("run")
    assert entry["outcome"] == "none"
    assert stuck(entry) == WORKFLOW
    assert denied.pulls == []


def test_a_token_without_the_permission_leaves_what_another_has_offered(denied):
    denied.github.denied.clear()
    denied.cli("run")
    denied.github.denied.add("workflows")
    assert denied.entries("run", **denied.github.app())[0]["outcome"] == "unchanged"


def test_a_trial_that_would_edit_a_workflow_is_left_out_whole(denied, index):
    for version in ("1.0", "2.0"):
        index.publish("numpy", version)
    config = 'trial.checks = ["test"]\npins.numpy = { policy = "keep", until.trial = true }'
    denied.configure(config, tracked=(), file=None, files=["req.txt", WORKFLOW])
    findings = [finding for entry in denied.entries("run") for finding in entry["findings"]]
    assert {finding["file"] for finding in findings if finding["kind"] == "stuck"} == {WORKFLOW, "req.txt"}
    assert denied.pulls == []


def test_a_branch_that_is_refused_for_the_bases_workflows_names_the_permission(world):
    world.drifted()
    world.github.fail("403-denied", match="POST .*/git/refs", times=None)
    assert "Workflows: write" in world.entries("run", status=3)[0]["errors"][0]

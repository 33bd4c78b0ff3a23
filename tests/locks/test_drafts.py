"""Drafts that CI has to prove, in a project with a uv.lock."""

import pytest

from tests.locks.project import pyproject
from tests.locks.test_pull_requests import TRIAL, signed_in
from tests.world import APP, MAIN, found
from tests.writer.ci import WORKFLOW, failed, on_draft, passed, workflow
from tests.writer.project_ci import days_ago

PIP = "pip install ."


def broken(project, config="", more=""):
    """The lock has idna 3.0, and so has a job that installs with pip and fails."""
    project.release("idna", "3.0")
    files = {WORKFLOW: workflow(install=PIP)}
    world = signed_in(project, pyproject('"idna",', more), f"breakage = {{}}\n{config}", **files)
    world.github.run_workflow(MAIN, {"test": passed("idna-2.0", install=PIP)}, date=days_ago(9))
    for days in (8, 7):
        world.github.run_workflow(MAIN, {"test": failed("idna-3.0", install=PIP)}, date=days_ago(days))
    return world


def lock_of(world, pull):
    return world.host.read(f"{APP}@{pull.head}", "uv.lock")


@pytest.mark.parametrize("more", ["", '[tool.uv]\nconstraint-dependencies = [\n    "six",\n]\n'])
def test_a_cap_renews_the_lock_and_its_trial_moves_it_up_again(project, more):
    world = broken(project, more=more)
    world.cli("run")
    (hold,) = world.pulls
    assert "- `uv.lock`: `idna` `3.0` → `2.0`" in hold.body
    on_draft(world, {"test": passed("idna-2.0", install=PIP)})
    world.cli("run")
    assert not hold.draft
    world.github.merge(hold, "maintainer")
    project.folder = world.clone()
    project.uv("lock --check")
    project.release("idna", "3.1", uploaded=days_ago(5))
    world.cli("run")
    assert b"idna-3.1" in lock_of(world, world.pulls[1])


def test_a_proven_cap_stays_a_draft_while_its_lock_is_stale(project):
    world = broken(project, "lock.renew = false")
    world.cli("run")
    on_draft(world, {"test": passed("idna-2.0", install=PIP)})
    assert found(world.entries("run")[0], "stale-lock")
    (hold,) = world.pulls
    assert hold.draft
    assert "```sh\nuv lock\n```" in hold.body.split("\n\n")[:3]
    world.configure("breakage = {}", tracked=(), file=None, files=["**"])
    world.cli("run")
    assert not hold.draft
    assert b"idna-2.0" in lock_of(world, hold)


def test_a_cap_with_which_the_lock_cannot_be_solved_is_not_offered(project):
    world = broken(project, more='[dependency-groups]\ndocs = ["idna>=3"]\n')
    (finding,) = [finding for entry in world.entries("run") for finding in entry["findings"]]
    assert finding["kind"] == "broken-by-release"
    assert "a lock cannot be solved" in finding["next"]
    assert world.pulls == []


@pytest.mark.parametrize(
    ("command", "counts"), [("uv run pytest", True), ("uv run --only-group docs sphinx-build", False)]
)
def test_a_log_with_no_versions_counts_if_the_job_takes_the_package_from_the_lock(project, command, counts):
    manifest = f'{TRIAL}[dependency-groups]\ndocs = ["six"]\n'
    world = signed_in(project, manifest, **{WORKFLOW: workflow(install=command)})
    world.github.run_workflow(MAIN, {"test": passed(install=command)})
    world.cli("run")
    on_draft(world, {"test": passed(install=command)})
    world.cli("run")
    (trial,) = world.pulls
    assert trial.draft is not counts
    assert ("`test` installed `idna 3.0` and passed" in trial.body) is counts

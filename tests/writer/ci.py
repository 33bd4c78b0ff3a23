"""Logs as the Actions runner writes them, and runs of them on the stand-in."""

from datetime import timedelta

from msgspec.structs import replace

from driftbot._writer.marker import read_marker, with_marker
from tests.world import APP

WORKFLOW = ".github/workflows/ci.yml"


def workflow(on="[push, pull_request]", install="pip install -r req.txt", extra=""):
    steps = f"    steps:\n      - run: {install}\n      - run: pytest\n"
    return f"on: {on}\njobs:\n  test:\n    runs-on: ubuntu-latest\n{extra}{steps}"


def log(installed="", error=None, install="pip install -r req.txt"):
    lines = [f"##[group]Run {install}", install, "shell: /usr/bin/bash -e {0}", "##[endgroup]"]
    if installed:
        lines.append(f"Successfully installed {installed}")
    lines += ["##[group]Run pytest", "pytest", "##[endgroup]"]
    if error:
        lines += [*error.splitlines(), "##[error]Process completed with exit code 1."]
    return "".join(f"2026-06-01T10:00:00.0000000Z {line}\n" for line in lines)


def passed(installed="", **options):
    return "success", log(installed, **options)


def failed(installed="", error="E   AssertionError", **options):
    return "failure", log(installed, error, **options)


def on_draft(world, jobs, pull=None, **options):
    pull = pull or world.pulls[-1]
    return world.github.run_workflow(f"{APP}@{pull.head}", jobs, event="pull_request", **options)


def age(world, number=1, **time):
    """Move the start of a draft's try into the past."""
    pull = world.pulls[number - 1]
    marker = read_marker(pull.body)
    older = replace(marker.trial, started=marker.trial.started - timedelta(**time))
    pull.body = with_marker(pull.body, replace(marker, trial=older))

"""A commit's check runs and commit statuses, the two ways in which CI reports to GitHub."""

from msgspec import Struct

from driftbot._github.api import Api


class _Suite(Struct):
    id: int


class CheckRun(Struct):
    """One job's run. It has no conclusion while it is still running."""

    id: int
    name: str
    conclusion: str | None = None
    check_suite: _Suite | None = None


class CommitStatus(Struct):
    """A commit status, whose `context` is its name."""

    context: str
    state: str


class _CheckRuns(Struct):
    check_runs: list[CheckRun]


class _Statuses(Struct):
    statuses: list[CommitStatus]


def check_runs(api: Api, commit: str) -> list[CheckRun]:
    """GitHub lists a re-run in place of the first attempt.

    A run that was cancelled to make way for a later one of the same name is left out. That happens when two
    events start one workflow, as opening a draft and labelling it can.
    """
    runs = []
    for page in api.each_page(f"/commits/{commit}/check-runs", _CheckRuns):
        runs += page.check_runs
    latest = {run.name: run.id for run in sorted(runs, key=lambda run: run.id)}
    return [run for run in runs if run.conclusion != "cancelled" or run.id == latest[run.name]]


def commit_statuses(api: Api, commit: str) -> list[CommitStatus]:
    statuses = []
    for page in api.each_page(f"/commits/{commit}/status", _Statuses):
        statuses += page.statuses
    return statuses

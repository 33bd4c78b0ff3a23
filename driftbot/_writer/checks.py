"""Reads a commit's check runs and commit statuses, the two ways in which CI reports to GitHub."""

from msgspec import Struct

from driftbot._github.api import Api
from driftbot._writer.trials import Check, Verdict

# Any other conclusion, such as `cancelled` or `timed_out`, is a failure.
_CONCLUSIONS = {
    None: Verdict.PENDING,
    "action_required": Verdict.PENDING,
    "success": Verdict.PASSED,
    "skipped": Verdict.SKIPPED,
    "neutral": Verdict.SKIPPED,
}
_STATES = {"pending": Verdict.PENDING, "success": Verdict.PASSED}


class _CheckRun(Struct):
    """One job's run. It has no conclusion while it is still running."""

    id: int
    name: str
    conclusion: str | None = None


class _CheckRuns(Struct):
    """One page of check runs."""

    check_runs: list[_CheckRun]


class _Status(Struct):
    """A commit status, whose `context` is its name."""

    context: str
    state: str


class _Statuses(Struct):
    """One page of commit statuses."""

    statuses: list[_Status]


def read_checks(api: Api, commit: str) -> list[Check]:
    """They are never cached, and GitHub lists a re-run in place of the first attempt, so it counts."""
    runs = []
    for page in api.each_page(f"/commits/{commit}/check-runs", _CheckRuns):
        runs += page.check_runs
    checks = [Check(run.name, _CONCLUSIONS.get(run.conclusion, Verdict.FAILED)) for run in _standing(runs)]
    for combined in api.each_page(f"/commits/{commit}/status", _Statuses):
        for status in combined.statuses:
            checks.append(Check(status.context, _STATES.get(status.state, Verdict.FAILED)))
    return checks


def _standing(runs: list[_CheckRun]) -> list[_CheckRun]:
    """Leave out a run that was cancelled to make way for a later one of the same name.

    That happens when two events start one workflow, as opening a draft and labelling it can.
    """
    latest = {run.name: run.id for run in sorted(runs, key=lambda run: run.id)}
    return [run for run in runs if run.conclusion != "cancelled" or run.id == latest[run.name]]

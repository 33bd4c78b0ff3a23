"""Reads a commit's check runs and commit statuses, the two ways in which CI reports to GitHub."""

from msgspec import Struct

from driftbot._remote.github import Api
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
    name: str
    conclusion: str | None = None


class _CheckRuns(Struct):
    check_runs: list[_CheckRun]


class _Status(Struct):
    context: str
    state: str


class _Statuses(Struct):
    statuses: list[_Status]


def read_checks(api: Api, commit: str) -> list[Check]:
    """They are never cached, and GitHub lists only the latest run of each, so a re-run counts."""
    checks = []
    for runs in api.each_page(f"/commits/{commit}/check-runs", _CheckRuns):
        for run in runs.check_runs:
            checks.append(Check(run.name, _CONCLUSIONS.get(run.conclusion, Verdict.FAILED)))
    for combined in api.each_page(f"/commits/{commit}/status", _Statuses):
        for status in combined.statuses:
            checks.append(Check(status.context, _STATES.get(status.state, Verdict.FAILED)))
    return checks

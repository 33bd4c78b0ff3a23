"""What follows from the verdict on a draft, and when a trial runs again. No I/O."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from driftbot._pins.values import version_or_none
from driftbot._policy.holdups import NextTry
from driftbot._policy.verdict import Status, TrialRecord, Verdict

BETWEEN_TRIES = timedelta(weeks=1)
BETWEEN_QUIET_TRIES = timedelta(days=30)
"""For a trial that has closed itself."""
_TO_START = timedelta(hours=1)


def is_due_again(trial: TrialRecord, versions: Mapping[str, str], now: datetime) -> bool:
    """Whether something has been released since the last try, and that try is a week old."""
    return _has_new_release(trial, versions) and now - trial.started >= BETWEEN_TRIES


def next_try(trial: TrialRecord, versions: Mapping[str, str], pause: timedelta = BETWEEN_TRIES) -> NextTry:
    if _has_new_release(trial, versions):
        return NextTry((trial.started + pause).date(), tuple(trial.versions))
    return NextTry(packages=tuple(trial.versions))


def needs_a_person(trial: TrialRecord, verdict: Verdict, now: datetime) -> bool:
    """Whether CI will not give an answer by itself."""
    if verdict.status in (Status.PASSED, Status.FAILED, Status.RUNNING):
        return False
    if verdict.status in (Status.NOT_STARTED, Status.NO_SUCH_CHECK, Status.NOT_SHOWN):
        return _has_had_its_time(trial, verdict, now)
    return True


def is_over(trial: TrialRecord, verdict: Verdict, now: datetime) -> bool:
    """Whether the trial has failed, or no job tests it. Nothing is gained by keeping its draft."""
    if verdict.status is Status.FAILED:
        return True
    return verdict.is_untested and _has_had_its_time(trial, verdict, now)


def verdict_to_keep(trial: TrialRecord, verdict: Verdict, now: datetime) -> Verdict | None:
    """What the marker and the draft's first line should say. A passing state is not worth an edit."""
    if verdict.status is Status.FAILED or needs_a_person(trial, verdict, now):
        return verdict
    if trial.verdict and trial.verdict.status is Status.FAILED:
        return trial.verdict
    return None


def _has_had_its_time(trial: TrialRecord, verdict: Verdict, now: datetime) -> bool:
    """Finished runs of Actions are the whole answer, but other services can be slow to report."""
    is_whole = verdict.from_actions and verdict.status is not Status.NO_SUCH_CHECK
    return is_whole or now - trial.started >= _TO_START


def _has_new_release(trial: TrialRecord, versions: Mapping[str, str]) -> bool:
    """A version that went down is none: its successor was yanked."""
    for package in versions.keys() & trial.versions.keys():
        newest, tried = version_or_none(versions[package]), version_or_none(trial.versions[package])
        if newest and tried and newest > tried:
            return True
    return False

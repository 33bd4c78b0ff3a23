"""What the checks on a trial's draft say, and whether it is time to try again. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from driftbot._util.safe_text import shorten
from driftbot._util.words import listed
from driftbot._writer.marker import TrialRecord

_BETWEEN_TRIES = timedelta(weeks=1)
_TO_START = timedelta(hours=1)


class Verdict(Enum):
    """What one check says, or a trial's checks together. Of several, the first in this order counts."""

    FAILED = auto()
    PENDING = auto()
    SKIPPED = auto()
    MISSING = auto()
    PASSED = auto()


class Check(NamedTuple):
    """A check run or a commit status."""

    name: str
    verdict: Verdict


@dataclass(frozen=True)
class Checks:
    """How a trial's checks stand."""

    verdict: Verdict
    names: Sequence[str]
    """The checks that gave this verdict, or the globs that match none."""
    started: Sequence[str]
    """Every check on the commit, whether or not the trial asks for it."""


def judge(found: Sequence[Check], globs: Sequence[str]) -> Checks:
    """A trial has passed once every glob matches a check, and every check that matches one has passed."""
    counted = []
    for glob in globs:
        # A name such as `test [3.12]` stands for itself, although it reads as a glob too.
        matching = [check for check in found if check.name == glob or fnmatchcase(check.name, glob)]
        counted += matching or [Check(glob, Verdict.MISSING)]
    verdicts = {check.verdict for check in counted}
    verdict = next((verdict for verdict in Verdict if verdict in verdicts), Verdict.MISSING)
    names = sorted({check.name for check in counted if check.verdict is verdict})
    return Checks(verdict, names, sorted({check.name for check in found}))


def is_due_again(trial: TrialRecord, versions: Mapping[str, str], now: datetime) -> bool:
    """Whether something has been released since the last try, and that try is a week old."""
    return _has_new_release(trial, versions) and now - trial.started >= _BETWEEN_TRIES


def next_try(trial: TrialRecord, versions: Mapping[str, str]) -> str:
    """When a trial that is not due yet will run again, in words."""
    if _has_new_release(trial, versions):
        return f"on {trial.started + _BETWEEN_TRIES:%Y-%m-%d}, for a new release"
    return f"after a new release of {' or '.join(trial.versions)}"


def needs_a_person(trial: TrialRecord, checks: Checks, now: datetime) -> bool:
    """Whether the checks will not give an answer by themselves."""
    if checks.verdict is Verdict.MISSING:
        return now - trial.started >= _TO_START
    return checks.verdict is Verdict.SKIPPED


def waiting_for(trial: TrialRecord, checks: Checks, versions: Mapping[str, str]) -> tuple[str, str | None]:
    """Why a draft whose checks have not passed stays as it is, and what a person can do about that."""
    names = _some(checks.names)
    if checks.verdict is Verdict.FAILED:
        return f"the trial failed in {names}, and runs again {next_try(trial, versions)}", None
    if checks.verdict is Verdict.PENDING:
        return f"the trial waits for {names}", None
    if checks.verdict is Verdict.SKIPPED:
        return (
            f"the trial cannot pass, since CI skipped {names}",
            "let CI run on drafts, or change trial.checks",
        )
    if checks.started:
        why = f"no check on the trial's draft matches {names}, only {_some(checks.started)} started"
        return why, "name the checks that install the file in trial.checks"
    return (
        "no check has started on the trial's draft, as happens when it is opened with an Actions token",
        "approve its workflows, or give driftbot an App's token",
    )


def _has_new_release(trial: TrialRecord, versions: Mapping[str, str]) -> bool:
    """A version that went down is none: its successor was yanked."""
    for package in versions.keys() & trial.versions.keys():
        try:
            if Version(versions[package]) > Version(trial.versions[package]):
                return True
        except InvalidVersion:
            continue
    return False


def _some(names: Sequence[str]) -> str:
    return shorten(listed([f"`{name}`" for name in names]), 300)

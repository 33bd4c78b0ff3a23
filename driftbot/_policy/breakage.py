"""A job that a release has broken, and the draft that holds releases back. Markers store these."""

from collections.abc import Sequence
from enum import StrEnum

import msgspec

from driftbot._pins.cells import Cell
from driftbot._policy.capping import InstalledList, NoPlace
from driftbot._policy.verdict import Attempt, Status, Time, Verdict
from driftbot._util.fact import Fact


class Suspect(msgspec.Struct, frozen=True, omit_defaults=True):
    """A package that moved between a job's last pass and its failure, although nobody edited its pin."""

    package: str
    good: str
    bad: str
    cap: str = ""
    """The first release to shut out. A pre-release, a nightly build or a package from git has none."""
    named: bool = False
    """Whether the error names it."""


class FailedJob(msgspec.Struct, frozen=True, omit_defaults=True):
    """A job of the base whose newest run failed, and which passed before."""

    workflow: str
    name: str
    url: str
    failed_at: Time
    passed_id: int
    """The id of its last pass. It tells this failure from the job's earlier and later ones."""
    passed_url: str
    passed_at: Time
    lists: tuple[InstalledList, ...] = ()
    cell: Cell | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.workflow, self.name


class Breakage(msgspec.Struct, frozen=True, omit_defaults=True):
    """Jobs that share their suspects. The likeliest suspect comes first."""

    jobs: tuple[FailedJob, ...]
    suspects: tuple[Suspect, ...]
    error: tuple[str, ...] = ()
    """Some lines from the log. They are other people's text."""
    is_resolved: bool = False
    """The logs showed no versions, so both sides were resolved as of each job's start."""

    @property
    def first_to_hold(self) -> tuple[Suspect, ...]:
        return tuple(suspect for suspect in self.suspects if suspect.named) or self.suspects


class HoldEnding(StrEnum):
    """Why a draft that holds releases back closes itself."""

    NOT_MENDED = "not-mended"
    PASSES_AGAIN = "passes-again"
    NO_PLACE = "no-place"
    """The base has shut the releases out itself, or asks for them now."""


class Hold(msgspec.Struct, frozen=True, omit_defaults=True):
    """How far the search for the culprits has come."""

    breakage: Breakage
    held: tuple[str, ...]
    """The packages that the draft caps now."""
    attempts: tuple[Attempt, ...] = ()
    pushes: int = 0
    """How often it has changed its caps."""
    why_not_run: Status | None = None
    """What keeps the jobs' workflows from running on the draft, if their files tell."""
    ending: HoldEnding | None = None
    may_be_flaky: bool = False
    """CI has passed with the caps, but the base has failed only once, and its error does not name them."""

    @property
    def caps(self) -> list[Suspect]:
        return [suspect for suspect in self.breakage.suspects if suspect.package in self.held]


class BrokenByRelease(Fact, frozen=True):
    """The error for a breakage. `accused` are the suspects that are, or would be, held back."""

    breakage: Breakage
    accused: tuple[Suspect, ...]
    is_proven: bool = False
    closed_pull: int | None = None
    """The draft for it that somebody else than driftbot has closed."""
    no_place: NoPlace | None = None


class UncertainSuspects(Fact, frozen=True):
    """The job is expected to fail at times, or installs unreleased code, and the error names no release."""

    breakage: Breakage


class ReleaseHeld(Fact, frozen=True):
    """The detail of a decision to cap."""

    suspect: Suspect
    job: str


class HoldWaits(Fact, frozen=True):
    """A draft that holds releases back has not passed, or has passed in a job that may be flaky."""

    verdict: Verdict
    breakage: Breakage


class HoldEnded(Fact, frozen=True):
    """Such a draft closes itself."""

    ending: HoldEnding


def by_shared_suspects(breakages: Sequence[Breakage]) -> list[Breakage]:
    """Jobs with the same suspects share a draft, and so do those whose drafts would start alike."""
    by_suspects: dict[object, list[Breakage]] = {}
    for breakage in breakages:
        by_suspects.setdefault(_caps_of(breakage.suspects), []).append(breakage)
    by_start: dict[object, list[Breakage]] = {}
    for breakage in map(_joined, by_suspects.values()):
        by_start.setdefault(_caps_of(breakage.first_to_hold), []).append(breakage)
    return sorted(map(_joined, by_start.values()), key=lambda breakage: -len(breakage.jobs))


def _caps_of(suspects: Sequence[Suspect]) -> frozenset[tuple[str, str]]:
    return frozenset((suspect.package, suspect.cap) for suspect in suspects)


def _joined(breakages: Sequence[Breakage]) -> Breakage:
    suspects: dict[str, Suspect] = {}
    everyone = [suspect for breakage in breakages for suspect in breakage.suspects]
    for suspect in sorted(everyone, key=lambda suspect: not suspect.named):
        suspects.setdefault(suspect.package, suspect)
    telling = max(breakages, key=lambda breakage: breakage.suspects[0].named)
    return Breakage(
        tuple(job for breakage in breakages for job in breakage.jobs),
        tuple(suspects.values()),
        telling.error,
        any(breakage.is_resolved for breakage in breakages),
    )

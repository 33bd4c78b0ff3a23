"""What can go wrong when a list is installed in a cell."""

from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar

import msgspec

from driftbot._policy.findings import FindingKind
from driftbot._util.fact import Fact


class InstallEffect(IntEnum):
    """What a fault does to the install, from the least to the worst."""

    WARNS = 0
    """pip installs it, with a warning."""
    BUILDS = 1
    """There is no wheel, but pip could try the source."""
    FAILS = 2


class _Fault(msgspec.Struct, frozen=True, tag=True):
    """Faults are structs, since answers are kept on disk."""

    kind: ClassVar[FindingKind]
    harm: ClassVar[InstallEffect] = InstallEffect.FAILS


class NoRelease(_Fault, frozen=True):
    """The index has nothing that the pin admits."""

    kind = FindingKind.NO_RELEASE
    wanted: str
    newest: str | None


class Unlisted(_Fault, frozen=True):
    """The index has nothing that the pin admits, but the list's own index may. It is no finding."""

    kind = FindingKind.NO_RELEASE
    harm = InstallEffect.WARNS
    wanted: str


class NoSuchExtra(_Fault, frozen=True):
    """The release lacks an extra that the pin asks for. It is no finding, but no edit may bring it about."""

    kind = FindingKind.UNRESOLVABLE
    harm = InstallEffect.WARNS
    version: str
    extra: str


class AllYanked(_Fault, frozen=True):
    """A range admits only yanked releases, which pip passes over."""

    kind = FindingKind.YANKED
    wanted: str


class Yanked(_Fault, frozen=True):
    """A yanked release is pinned exactly."""

    kind = FindingKind.YANKED
    harm = InstallEffect.WARNS
    version: str
    reason: str


class WrongPython(_Fault, frozen=True):
    """The release does not support the cell's Python."""

    kind = FindingKind.REQUIRES_PYTHON
    version: str
    requires_python: str
    python_is_too_old: bool


class NoFile(_Fault, frozen=True):
    """The release has only wheels, and none for the cell."""

    kind = FindingKind.NO_WHEEL
    version: str


class SourceOnly(_Fault, frozen=True):
    """The release has its source, and no wheel for the cell."""

    kind = FindingKind.NO_WHEEL
    harm = InstallEffect.BUILDS
    version: str


class BadMetadata(_Fault, frozen=True):
    """The release has a requirement that is not valid, so pip has refused it since 24.1."""

    kind = FindingKind.UNRESOLVABLE
    version: str
    requirement: str


class BadLink(_Fault, frozen=True):
    """The index's link to the release is no URL, so its metadata cannot be read."""

    kind = FindingKind.STUCK
    harm = InstallEffect.WARNS
    cause: str


class Conflict(_Fault, frozen=True):
    """No set of versions satisfies the pins and their dependencies."""

    kind = FindingKind.UNRESOLVABLE
    explanation: str
    """In the resolver's words."""


Fault = (
    NoRelease
    | Unlisted
    | NoSuchExtra
    | AllYanked
    | Yanked
    | WrongPython
    | NoFile
    | SourceOnly
    | BadMetadata
    | BadLink
    | Conflict
)


class Problem(Fact, frozen=True):
    """One package's fault in one cell, and the pins that bring it about."""

    package: str
    fault: Fault
    pins: frozenset[str]
    """The list's own packages that have a part in it."""
    chains: tuple[tuple[str, ...], ...] = ()
    """For a dependency: the way from each of those pins down to it."""

    @property
    def kind(self) -> FindingKind:
        return self.fault.kind

    @property
    def chief_pin(self) -> str:
        """The pin that a finding is placed at. There must be one."""
        return self.package if self.package in self.pins else min(self.pins)

    @property
    def blocks(self) -> bool:
        """Whether the package cannot simply be installed from a wheel."""
        return self.fault.harm is not InstallEffect.WARNS

    @property
    def fails(self) -> bool:
        return self.fault.harm is InstallEffect.FAILS

    @property
    def is_conflict(self) -> bool:
        return isinstance(self.fault, Conflict)

    @property
    def topic(self) -> tuple[str, bool, bool]:
        """Two problems with one topic are the same trouble, be it better or worse."""
        return self.package, self.is_conflict, isinstance(self.fault, NoSuchExtra)

    @property
    def is_finding(self) -> bool:
        return not isinstance(self.fault, Unlisted | NoSuchExtra)

    @property
    def python_is_too_old(self) -> bool:
        return isinstance(self.fault, WrongPython) and self.fault.python_is_too_old


Problems = tuple[Problem, ...]
"""All of one environment's problems. It is empty if everything installs."""


def new_or_worse(before: Sequence[Problem], after: Sequence[Problem]) -> list[Problem]:
    """A package that was broken in a cell before counts only if it gets worse, or by a new conflict."""
    known = {problem.topic: problem.fault.harm for problem in before}
    found = []
    for problem in after:
        harm_before = known.get(problem.topic)
        if harm_before is None or problem.fault.harm > harm_before:
            found.append(problem)
    return found

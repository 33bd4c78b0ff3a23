"""What can go wrong when a list is installed in a cell."""

from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar

import msgspec

from driftbot._policy.findings import FindingKind

_CHAINS_SHOWN = 3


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
    starts_with_package: ClassVar[bool] = True


class NoRelease(_Fault, frozen=True):
    """The index has nothing that the pin admits."""

    kind = FindingKind.NO_RELEASE
    starts_with_package = False
    wanted: str
    newest: str | None

    def describe(self, package: str) -> str:
        newest = f"; the newest is {self.newest}" if self.newest else ""
        return f"the index has no release for {package}{self.wanted}{newest}"


class Unlisted(_Fault, frozen=True):
    """The index has nothing that the pin admits, but the list's own index may. It is no finding."""

    kind = FindingKind.NO_RELEASE
    harm = InstallEffect.WARNS
    wanted: str

    def describe(self, package: str) -> str:
        return f"{package}{self.wanted} is not on the index, and the file's own index is not asked"


class AllYanked(_Fault, frozen=True):
    """A range admits only yanked releases, which pip passes over."""

    kind = FindingKind.YANKED
    starts_with_package = False
    wanted: str

    def describe(self, package: str) -> str:
        return f"every release for {package}{self.wanted} that fits is yanked"


class Yanked(_Fault, frozen=True):
    """A yanked release is pinned exactly."""

    kind = FindingKind.YANKED
    harm = InstallEffect.WARNS
    version: str
    reason: str

    def describe(self, package: str) -> str:
        reason = f": {self.reason}" if self.reason else ""
        return f"{package} {self.version} is yanked{reason}"


class WrongPython(_Fault, frozen=True):
    """The release does not support the cell's Python."""

    kind = FindingKind.REQUIRES_PYTHON
    version: str
    requires_python: str
    python_is_too_old: bool

    def describe(self, package: str) -> str:
        return f"{package} {self.version} needs Python {self.requires_python}"


class NoFile(_Fault, frozen=True):
    """The release has only wheels, and none for the cell."""

    kind = FindingKind.NO_WHEEL
    version: str

    def describe(self, package: str) -> str:
        return f"{package} {self.version} has no wheel, and no source to build from"


class SourceOnly(_Fault, frozen=True):
    """The release has its source, and no wheel for the cell."""

    kind = FindingKind.NO_WHEEL
    harm = InstallEffect.BUILDS
    version: str

    def describe(self, package: str) -> str:
        return f"{package} {self.version} has no wheel, so pip would build it from source"


class BadMetadata(_Fault, frozen=True):
    """The release has a requirement that is not valid, so pip has refused it since 24.1."""

    kind = FindingKind.UNRESOLVABLE
    version: str
    requirement: str

    def describe(self, package: str) -> str:
        return f"{package} {self.version} has metadata that pip refuses: `{self.requirement}` is invalid"


class Conflict(_Fault, frozen=True):
    """No set of versions satisfies the pins and their dependencies."""

    kind = FindingKind.UNRESOLVABLE
    starts_with_package = False
    explanation: str
    """In the resolver's words."""

    def describe(self, package: str, asker: str = "the file needs") -> str:
        """The resolver speaks to the person who runs it, and a report speaks of files."""
        return self.explanation.replace("you require", asker)


Fault = NoRelease | Unlisted | AllYanked | Yanked | WrongPython | NoFile | SourceOnly | BadMetadata | Conflict


class Problem(msgspec.Struct, frozen=True):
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
    def python_is_too_old(self) -> bool:
        return isinstance(self.fault, WrongPython) and self.fault.python_is_too_old

    def describe(self) -> str:
        words = self.fault.describe(self.package)
        if not self.chains:
            return words
        chains = "; ".join(" -> ".join(chain) for chain in self.chains[:_CHAINS_SHOWN])
        return f"{words} (required by {chains})"


Problems = tuple[Problem, ...]
"""The answer to a question. It is empty if everything installs."""


def new_or_worse(before: Sequence[Problem], after: Sequence[Problem]) -> list[Problem]:
    """A package that was broken in a cell before counts only if it gets worse, or by a new conflict."""
    known = {(problem.package, problem.is_conflict): problem.fault.harm for problem in before}
    found = []
    for problem in after:
        harm_before = known.get((problem.package, problem.is_conflict))
        if harm_before is None or problem.fault.harm > harm_before:
            found.append(problem)
    return found

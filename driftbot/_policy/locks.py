"""What a plan's edits do to the repository's locks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from driftbot._formats.changes import FileChange
from driftbot._util.fact import Fact, Why


class Move(NamedTuple):
    """A package whose locked versions change. A lock can hold several, each for other Pythons."""

    package: str
    before: tuple[str, ...]
    """It is empty for a package that enters the lock."""
    after: tuple[str, ...]
    """It is empty for a package that leaves the lock."""


@dataclass(frozen=True)
class RenewedLock:
    """A lock that its tool has made again from the edited files. It may have come out the same."""

    change: FileChange
    tool: str
    moves: tuple[Move, ...]

    @property
    def path(self) -> str:
        return self.change.path

    def moved(self, package: str) -> Move | None:
        return next((move for move in self.moves if move.package == package), None)


@dataclass(frozen=True)
class StaleLock:
    """A lock whose input is edited, and which could not be renewed."""

    path: str
    old: bytes = field(repr=False)
    command: str
    """What renews it, when it is run at the top of the repository."""
    why: Why


class LockLeftStale(Fact, frozen=True):
    """The finding for a `StaleLock`."""

    path: str
    command: str
    why: Why


class NoTrialWithStaleLock(Fact, frozen=True):
    """CI would install the old release from the lock, so a trial would prove nothing."""

    path: str


class UnsolvableLock(Fact, frozen=True):
    """After the edit, no set of versions fits. `explanation` is the tool's own."""

    path: str
    explanation: str


class TooYoungToLock(Fact, frozen=True):
    """The edit needs releases that have not been out for `min_age` days."""

    path: str
    releases: tuple[str, ...]


def changed_locks(locks: Iterable[RenewedLock]) -> list[FileChange]:
    return [lock.change for lock in locks if lock.change.new != lock.change.old]

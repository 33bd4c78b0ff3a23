"""What a plan's edits do to the repository's locks."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, field

from driftbot._formats.changes import FileChange
from driftbot._util.fact import Fact, Why


class Move(NamedTuple):
    """A package whose locked versions change. A lock can hold several, each for other Pythons."""

    package: str
    before: tuple[str, ...]
    """It is empty for a package that enters the lock."""
    after: tuple[str, ...]
    """It is empty for a package that leaves the lock."""


class RenewedLock(Struct, frozen=True):
    """A lock that its tool has made again from the edited files. It may have come out the same."""

    change: FileChange
    moves: tuple[Move, ...]

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def has_changed(self) -> bool:
        return self.change.new != self.change.old

    def moved(self, package: str) -> Move | None:
        return next((move for move in self.moves if move.package == package), None)


class StaleLock(Struct, frozen=True):
    """A lock whose input is edited, and which could not be renewed."""

    path: str
    old: bytes
    command: str
    """What renews it, when it is run at the top of the repository."""
    why: Why
    packages: frozenset[str]
    """Those whose edits change its input."""

    def __repr__(self) -> str:
        return f"StaleLock({self.path!r}, {self.why!r})"


class NotRenewed(Enum):
    """Why a lock is stale, where that needs no more words."""

    TURNED_OFF = auto()
    OTHER_KIND = auto()
    UNKNOWN_COMMAND = auto()
    """Its header names no command that can be read, and the usual one does not give the same file."""
    OUT_OF_DATE = auto()
    """Even the unedited files give other versions. It may also be from an index that it does not name."""
    WOULD_RECORD_MACHINE = auto()


class ToolFailed(Fact, frozen=True):
    """The tool could not be fetched, ended with an error, or ran out of time. That may pass."""

    tool: str
    error: str


class BuildNeeded(Fact, frozen=True):
    """A package tells what it requires only when its code is run."""

    package: str


class UnknownOption(Fact, frozen=True):
    """The command in the lock's header has an option that driftbot does not hand on."""

    option: str


class UnknownLockVersion(Fact, frozen=True):
    """No release of the tool that driftbot can drive writes this version of its format."""

    version: str


class OutOfReach(Fact, frozen=True):
    """Under a repository's own config, a file has `text`, which could lead a lock tool elsewhere."""

    path: str
    text: str


class InputOutside(Fact, frozen=True):
    """The lock is made from something that is not in the repository."""

    path: str


class InputStale(Fact, frozen=True):
    """The lock is made from another, which is stale."""

    path: str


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


class FixNotLocked(Fact, frozen=True):
    """The release that meets the pin's condition is out, but the lock cannot move to it."""

    path: str
    fix: str


class Fix(NamedTuple):
    """Releases that a lift rests on. A lock that kept an older one would have what the cap was against."""

    package: str
    specifier: str
    is_needed: bool
    """If not, a trial only hopes for it, and CI decides."""


class EditedPin(NamedTuple):
    """Where a plan edits a package."""

    package: str
    path: str
    section: str
    is_lifted: bool
    """Whether the edit lets in newer releases, to which the lock should then move."""
    fixes: tuple[Fix, ...] = ()


class Renewal(Struct):
    """What becomes of the locks with one set of edits."""

    renewed: list[RenewedLock] = field(default_factory=list)
    stale: list[StaleLock] = field(default_factory=list)
    obstacle: UnsolvableLock | TooYoungToLock | FixNotLocked | None = None
    """Why the edits cannot be made at all."""


def changed_locks(locks: Iterable[RenewedLock]) -> list[FileChange]:
    return [lock.change for lock in locks if lock.has_changed]

"""What `bisect` finds: the releases that broke a command, or why none is to blame."""

from datetime import date, datetime
from enum import Enum, auto
from typing import NamedTuple

from packaging.version import Version

from driftbot._util.fact import Fact


class RunOutcome(Enum):
    """How one set of versions fared."""

    PASSES = auto()
    FAILS = auto()
    CANNOT_TELL = auto()
    """It does not resolve or install, or the command exits with 125."""


class Culprit(NamedTuple):
    """A package whose holding back mends the command."""

    package: str
    good: Version
    bad: Version
    released: date | None
    required_by: tuple[str, ...]
    untested: tuple[Version, ...] = ()
    """The releases between `good` and `bad` of which the command could not tell, the oldest first."""

    @property
    def first_shut_out(self) -> Version:
        return self.untested[0] if self.untested else self.bad

    @property
    def bound(self) -> str:
        return f"<{self.first_shut_out.public}"


class PassesAtBadEnd(Fact, frozen=True):
    time: datetime
    yanked: tuple[str, ...]
    """Newer releases that were out at that time, and have been withdrawn since."""


class FailsAtGoodEnd(Fact, frozen=True):
    time: datetime
    has_same_versions: bool


class NeverPasses(Fact, frozen=True):
    """Without `--good`, no earlier time was found at which the command passes."""

    oldest_failure: datetime


class EndUntestable(Fact, frozen=True):
    option: str
    time: datetime
    cause: str


class Flaky(Fact, frozen=True):
    """The same versions gave another outcome the second time."""

    time: datetime


class NoCapMends(Fact, frozen=True):
    """The command broke between two times, but no holding back could be shown to mend it."""

    passed: datetime
    failed: datetime
    moved: tuple[str, ...]


class Unproven(Fact, frozen=True):
    """With these caps, the command still does not pass at the bad end."""

    caps: tuple[str, ...]


class Blame(NamedTuple):
    """Either there are culprits, all proven, or there is a reason why not."""

    culprits: tuple[Culprit, ...]
    why_not: Fact | None
    runs: int
    error: tuple[str, ...]
    """What the command said at the bad end."""

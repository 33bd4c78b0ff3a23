"""Why a pull request that a plan wants is not opened, changed or marked ready."""

from datetime import date
from enum import Enum, auto

from driftbot._policy.verdict import Verdict
from driftbot._util.fact import Fact, Why


class Holdup(Enum):
    """The causes that need no fields."""

    TOO_MANY_NEW = auto()
    NO_WORKFLOWS_PERMISSION = auto()
    NO_ACTIONS_PERMISSION = auto()


class TooManyOpen(Fact, frozen=True):
    """The watch has as many pull requests open as it may."""

    max_open: int


class CannotBeTold(Fact, frozen=True):
    """Some packages or files of the open pull request could not be decided or read in this run."""

    names: tuple[str, ...]


class Refused(Fact, frozen=True):
    """People have turned down some of the edits."""

    details: tuple[tuple[str, Why], ...]
    """Each package, with its decision's detail."""


class OrphanedCommits(Fact, frozen=True):
    """The branch holds commits that a force push took out of the base."""

    branch: str
    is_open: bool


class ForeignCommit(Fact, frozen=True):
    """The branch holds a person's commit."""

    branch: str
    commit: str
    is_open: bool


class ForeignPull(Fact, frozen=True):
    """A pull request from the branch is a person's, or else that of another watch."""

    branch: str
    number: int
    watch: str | None = None


class Bounced(Fact, frozen=True):
    """Another bot keeps closing this very change."""

    times: int
    number: int


class NextTry(Fact, frozen=True):
    """When a trial runs again: on a day, after a release of a package, or when a job would test it."""

    day: date | None = None
    packages: tuple[str, ...] = ()


class DraftWaits(Fact, frozen=True):
    """A draft has not passed."""

    verdict: Verdict
    package: str
    next_try: NextTry | None = None


class TrialRests(Fact, frozen=True):
    """A trial's draft has been closed, by driftbot itself or, with no verdict, by another bot."""

    number: int
    package: str
    verdict: Verdict | None
    next_try: NextTry

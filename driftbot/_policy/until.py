"""A pin's `until` as the policy sees it: what was written, and what the conditions answered."""

from collections.abc import Iterable
from datetime import date
from enum import Enum, StrEnum, auto

from msgspec import Struct

from driftbot._config.schema import Until
from driftbot._pins.entry import Entry, Place
from driftbot._pins.history import Commit
from driftbot._pins.values import Value
from driftbot._util.fact import Fact, Why
from driftbot._util.names import PullRef


class Answer(StrEnum):
    """Whether a condition is met."""

    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


def overall_answer(answers: Iterable[Answer]) -> Answer:
    """No if any is no, yes if all are yes, and otherwise unknown."""
    given = set(answers)
    if Answer.NO in given:
        return Answer.NO
    if given == {Answer.YES}:
        return Answer.YES
    return Answer.UNKNOWN


class Unasked(Enum):
    """Why a condition could not be asked."""

    NO_TRACKED_BRANCH = auto()
    NO_TESTED_CELL = auto()
    NO_TESTED_PYTHON = auto()


class Doubt(Enum):
    """Why a condition that is met is not proof enough, so that the drop opens as a trial."""

    CHANNEL_MAY_LAG = auto()
    METADATA_WAS_WRONG = auto()


class NamelessUntil(Fact, frozen=True):
    """An `Until:` above a command that installs several packages does not say which it is for."""

    package: str


class DifferentCaps(Fact, frozen=True):
    """The config has one `until` for a package whose lists have different caps, and so different reasons."""

    package: str
    caps: tuple[tuple[str, Place], ...]


class NotAsked(Fact, frozen=True):
    """A scan could not ask a condition."""

    failure: str | None
    """It is None if the scan is offline."""


class TemporaryCap(Fact, frozen=True):
    """What makes `auto` take a cap for temporary: its comment, its history, or both."""

    comment: str
    commit: Commit | None
    release: "Release | None"
    """The first release that it shut out, if that was out on the day of the commit."""


class WrittenUntil(Struct, frozen=True, eq=False):
    """One `until` as it was written, in the config or in comments. `_evidence` makes sense of it."""

    entries: tuple[Entry, ...]
    """The lines that it governs."""
    configured: Until | None = None
    """If the config has one, it takes the place of the comments."""
    comments: tuple[str, ...] = ()
    """What follows `Until:` in each comment."""
    fault: Why | None = None
    """Why it cannot be told to be this pin's, if they cannot. The answer is then unknown."""
    inferred_from: TemporaryCap | None = None
    """Set if nobody wrote it, and `auto` has worked its comments out."""


class WantedTrial(Struct, frozen=True):
    """A drop that only the project's own CI can approve."""

    versions: tuple[tuple[str, str], ...]
    """Each package with its newest release: the pinned one first, then those that its comment names."""
    caps: tuple[Value, ...] = ()
    """What the pin's lines admit today. A release that one of them does not admit is shut out."""
    elsewhere: tuple[Entry, ...] = ()
    """The watch's other lines that have the same cap, and are lifted in the same trial."""
    news: tuple["Release", ...] = ()
    """The releases that make it worth a try now."""

    def __str__(self) -> str:
        return ", ".join(f"{package} {version}" for package, version in self.versions)


class Release(Struct, frozen=True):
    """A release that ends a pin's reason."""

    package: str
    version: str
    day: date | None = None
    """When it was uploaded, if the index tells."""
    allows: str | None = None
    """Under `supports`, what it requires of the other package: `numpy<2.4`, or the bare name."""

    def __str__(self) -> str:
        name = f"{self.package} {self.version}"
        return f"{name} (released {self.day})" if self.day else name


class Evidence(Struct, frozen=True):
    """One answer of one condition, and what it rests on."""

    answer: Answer
    why: Why
    branch: str | None = None
    """None for a condition that is the same on all branches, such as a date."""
    counts: bool = True
    """False for a source branch outside `until.branches`, which is asked only for the `waiting` rule."""
    trial: WantedTrial | None = None
    releases: tuple[Release, ...] = ()
    """What a yes rests on. There are several where the cells would install different ones."""
    met_by: str = ""
    """The versions of that package that would do as well, if the condition names them."""
    needs_trial: Doubt | None = None
    """Set on a yes that CI has to confirm."""
    is_held_elsewhere: bool = False
    """Whether a trial would prove nothing, since something else holds the version down."""


class UntilStatus(Struct, frozen=True):
    """How an `until` stands: the evidence of all its conditions."""

    evidence: tuple[Evidence, ...]
    fixes: tuple[PullRef, ...] = ()
    """The issues and pull requests that it names."""
    awaited: tuple[Why, ...] = ()
    """The conditions that it waits for, beside a fix on the branches."""
    asks_every_branch: bool = True
    comment: str | None = None
    """What the `Until:` line should say, if the config decides that and the line does not say it yet."""
    since: date | None = None
    """The day that the pin came. It is looked up for a pin that is to go or is on a dashboard."""
    trial: WantedTrial | None = None
    """Set when nothing but a trial is missing. The answer is then no."""

    @property
    def answer(self) -> Answer:
        return overall_answer(item.answer for item in self.evidence if item.counts)

    def by_branch(self, *, all_asked: bool = False) -> dict[str, Answer]:
        answers: dict[str, list[Answer]] = {}
        for item in self.evidence:
            if item.branch and (item.counts or all_asked):
                answers.setdefault(item.branch, []).append(item.answer)
        return {branch: overall_answer(given) for branch, given in answers.items()}

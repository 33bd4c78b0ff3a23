"""What a decision rests on, beyond its reason. `_report/sentences/decisions.py` has the words."""

from enum import Enum, auto

from driftbot._pins.comments import Origin
from driftbot._pins.entry import Place
from driftbot._pins.history import Commit
from driftbot._pins.line import Line
from driftbot._pins.values import Value
from driftbot._policy.highest import Highest
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import UntilStatus
from driftbot._util.fact import Fact, Why

Versions = tuple[str, ...]
"""Specifiers as `describe_values` spells them, each with its cells unless it holds in all."""


class Ground(Enum):
    """Why a pin is kept, where no field is needed."""

    NOT_HANDED_OVER = auto()
    IGNORED = auto()
    SOURCE_COMMENT_IS_PROSE = auto()
    READ_FAILED = auto()
    KEPT_BY_CONFIG = auto()
    AWAITS_ITS_CONDITION = auto()
    AWAITS_OTHER_CONDITIONS = auto()
    INSTALLABLE = auto()
    NO_SOURCE_LISTS_IT = auto()
    NO_SOURCE_TO_MIRROR = auto()
    COVERED_UPSTREAM = auto()
    NOTHING_IS_HIGHER = auto()
    PUBLISHED_FLOOR = auto()


class Obstacle(Enum):
    """What stands in the way of an edit, where no field is needed."""

    SCATTERED = auto()
    NO_HARMLESS_MARKER = auto()
    OTHER_LINES = auto()
    NEEDS_MORE_THAN_A_VERSION = auto()
    USED_AGAIN = auto()
    CANNOT_ADD_LINES = auto()
    IN_AN_INCLUDED_FILE = auto()
    RULED_OUT_BY_AN_INCLUDE = auto()
    CHOSEN_HERE = auto()


class Blocked(Fact, frozen=True):
    """An edit is wanted, and cannot be made."""

    wanted: Why
    obstacle: Why


class InstalledWith(Fact, frozen=True):
    """These lines of other lists go into the same environment, and would rule the edit out."""

    places: tuple[Place, ...]


class RefusedIn(Fact, frozen=True):
    """A person closed the pull request that offered this edit, or merged it and undid it."""

    number: int
    merged: bool


class ConfiguredReason(Fact, frozen=True):
    """The `reason` that a person wrote in the config."""

    text: str


class UntrackedSource(Fact, frozen=True):
    """The pin's `Source:` comment names a file that the watch does not track."""

    origin: Origin


class InGeneratedFile(Fact, frozen=True):
    """A program wrote the file, from these inputs."""

    path: str
    inputs: tuple[str, ...]


class LinesCarry(Fact, frozen=True):
    """The pin's lines have something that rules out an edit, such as a URL."""

    what: str
    source: TrackedFile | None = None
    """Set if it is the source's lines that have it."""
    wanted: tuple["SourceHas | Highest", ...] = ()
    """What a person could write by hand."""


class CannotWrite(Fact, frozen=True):
    """The file's format has no way to write this requirement."""

    line: Line


class InTheSource(Fact, frozen=True):
    """The lines to edit stand in the source itself, which the target includes."""

    path: str


class SourceHas(Fact, frozen=True):
    """The versions or lines that the sources have."""

    sources: tuple[TrackedFile, ...]
    versions: Versions = ()
    lines: tuple[Line, ...] = ()
    result: Versions = ()
    """What the pin becomes, if bounds that were chosen in the target make that something else."""


class SameAsSource(Fact, frozen=True):
    """The pin agrees with its source."""

    source: TrackedFile


class SourceUnpinned(Fact, frozen=True):
    """The source lists the package with no version."""

    source: TrackedFile


class SourceLacks(Fact, frozen=True):
    """A mirror's source does not list the package."""

    source: TrackedFile
    is_only_included: bool = False
    """Whether the mirror has the package only through a file that it includes."""


class SourceContradicts(Fact, frozen=True):
    """The source's own lines admit no version."""

    source: TrackedFile


class SourcesDiffer(Fact, frozen=True):
    """Two of the pin's sources, by their labels, have different versions in some cells."""

    labels: tuple[str, str]
    cells: str


class OwnBuild(Fact, frozen=True):
    """The pin has a local label, such as `+cpu`, that following would swap or lose."""

    source: TrackedFile
    ours: Value | None = None
    theirs: Value | None = None


class WaitingForBranch(Fact, frozen=True):
    """The source has the fix and has moved on, while another branch has neither."""

    source: TrackedFile
    versions: Versions
    unfixed: TrackedFile
    unfixed_pins_it: bool


class ChosenHere(Fact, frozen=True):
    """Following would go below versions that were chosen in the target."""

    chosen: Versions
    offer: SourceHas


class RaisedToHighest(Fact, frozen=True):
    """Other places have higher versions, and the pin is raised to them."""

    places: tuple[Highest, ...]
    result: Versions


class PassedOver(Fact, frozen=True):
    """A commit raised an exact pin or lifted a cap in other files, and left it here."""

    commit: Commit
    old: str
    new: str
    """It is empty where a cap was lifted."""
    raised_in: tuple[str, ...]


class ConditionsMet(Fact, frozen=True):
    """These conditions of the pin are met."""

    statuses: tuple[UntilStatus, ...]
    has_only_a_floor: bool = False
    """Whether there is no ceiling to lift, though the pin has versions."""


class ConditionsNeedATrial(Fact, frozen=True):
    """Nothing but a trial is missing for these conditions."""

    statuses: tuple[UntilStatus, ...]


class ConditionsUnknown(Fact, frozen=True):
    """It cannot be told whether these conditions are met."""

    statuses: tuple[UntilStatus, ...]

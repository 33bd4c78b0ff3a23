"""What the policy says of one pin. The actions and reasons are part of the JSON format."""

from enum import StrEnum

from msgspec import Struct

from driftbot._pins.cells import Matrix
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Place
from driftbot._pins.pin import Pin, values_of
from driftbot._pins.values import Values
from driftbot._policy.tracked import TrackedFile
from driftbot._util.fact import Why
from driftbot._util.records import replace


class Action(StrEnum):
    """What happens to a pin."""

    RESYNC = "resync"
    KEEP = "keep"
    DROP = "drop"
    CAP = "cap"


class Reason(StrEnum):
    """Why a pin gets its action. docs/reports.md has the table."""

    NOT_MANAGED = "not-managed"
    UNKNOWN = "unknown"
    UNSUPPORTED = "unsupported"
    CONDITION_MET = "condition-met"
    ALREADY_DROPPED = "already-dropped"
    KEPT_BY_POLICY = "kept-by-policy"
    REPAIRED = "repaired"
    INSTALLABLE = "installable"
    NO_REPAIR = "no-repair"
    NOT_UPSTREAM = "not-upstream"
    BRANCHES_DISAGREE = "branches-disagree"
    IN_SYNC = "in-sync"
    COVERED_UPSTREAM = "covered-upstream"
    WAITING = "waiting"
    WOULD_DOWNGRADE = "would-downgrade"
    UPSTREAM_UNPINNED = "upstream-unpinned"
    DRIFTED = "drifted"
    REFUSED = "refused"
    WOULD_BREAK = "would-break"
    GENERATED = "generated"
    UPSTREAM_ADDED = "upstream-added"
    UPSTREAM_REMOVED = "upstream-removed"
    ALIGNED = "aligned"
    ON_TRIAL = "on-trial"
    BROKE_CI = "broke-ci"
    LEFT_BEHIND = "left-behind"
    DELIBERATE = "deliberate"
    IGNORED = "ignored"


class Decision(Struct, frozen=True):
    """What is to be done with one pin, and why."""

    target: TrackedFile
    """The one of the snapshot's targets that holds the pin."""
    pin: Pin
    action: Action
    reason: Reason
    detail: Why
    edit: Edit | None = None
    sources: tuple[TrackedFile, ...] = ()
    """The branches that the edit rests on."""

    @property
    def package(self) -> str:
        return self.pin.package

    @property
    def file(self) -> str:
        """The file that an edit goes to."""
        return self._place.path

    @property
    def line(self) -> int | None:
        """Where the pin stands in that file. A package that is still to be added has no line."""
        return self._place.number

    @property
    def _place(self) -> Place:
        entry = self.edit.first_changed if self.edit else None
        return entry.place if entry else self.pin.place

    @property
    def before(self) -> list[str]:
        return [str(line) for line in self.pin.lines]

    @property
    def after(self) -> list[str]:
        return [str(line) for line in self.edit.lines] if self.edit else self.before

    def values_after(self, matrix: Matrix) -> Values:
        before = self.pin.values(matrix)
        after = values_of(self.edit.lines, matrix) if self.edit else before
        if self.edit and self.edit.is_mirrored:
            return after
        # A constraint's line may hold in cells where nothing asks for the package.
        return {cell: after[cell] for cell in before if cell in after}

    @property
    def lifts_a_pin_with_extras(self) -> bool:
        is_lift = self.edit is not None and self.action is Action.DROP
        return is_lift and any(line.extras for line in self.pin.lines)

    def held(self, reason: Reason, detail: Why) -> "Decision":
        """The decision with its edit held back."""
        return replace(self, action=Action.KEEP, reason=reason, detail=detail, edit=None, sources=())

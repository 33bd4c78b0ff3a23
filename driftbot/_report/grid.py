"""The page's grid: how each pin stands on each branch, cell by cell."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from driftbot._pins.cells import Cell
from driftbot._policy.decisions import Decision
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._report.columns import pin_on


class Comparison(StrEnum):
    """How a file's value compares with the target's, where no finding has more to say."""

    DIFFERS = "differs"
    SAME = "same"
    NONE = ""
    UNREADABLE = "cannot tell"
    NOT_LISTED = "not listed"


State = FindingKind | Comparison

_CSS_CLASSES: dict[State, str] = {
    FindingKind.CONFLICT: "bad",
    FindingKind.OVERRIDDEN: "bad",
    FindingKind.MARKER_OVERLAP: "bad",
    FindingKind.NO_WHEEL: "bad",
    FindingKind.REQUIRES_PYTHON: "bad",
    FindingKind.NO_RELEASE: "bad",
    FindingKind.UNRESOLVABLE: "bad",
    FindingKind.YANKED: "warn",
    Comparison.DIFFERS: "warn",
    Comparison.SAME: "good",
    Comparison.NONE: "plain",
    Comparison.UNREADABLE: "plain",
    Comparison.NOT_LISTED: "plain",
}
"""The states that a square can have, the gravest first."""


class Square(NamedTuple):
    """A package's state and values in one file."""

    state: State
    values: Sequence[str]

    @property
    def label(self) -> str:
        """It stands under the branch's pin, which is not the one that is overridden."""
        return "overrides ours" if self.state is FindingKind.OVERRIDDEN else self.state

    @property
    def css_class(self) -> str:
        return _CSS_CLASSES[self.state]


class Grid:
    """The squares of one plan."""

    def __init__(self, snapshot: Snapshot, findings: Sequence[Finding]) -> None:
        self._snapshot = snapshot
        self._kinds: dict[tuple[str, str, Cell], FindingKind] = {}
        for finding in findings:
            if finding.kind in _CSS_CLASSES:
                for cell in finding.cells:
                    self._kinds[finding.package, finding.where, cell] = finding.kind

    def cell(self, decision: Decision, file: Tracked, cell: Cell) -> Square:
        package, matrix = decision.package, self._snapshot.matrix
        value = file.listing.values(package, matrix).get(cell)
        if value is None:
            pin = file.listing.pins.get(package)
            is_unreadable = pin and pin.unreadable(matrix)
            return Square(Comparison.UNREADABLE if is_unreadable else Comparison.NOT_LISTED, ())
        if kind := self._kinds.get((package, file.where, cell)):
            return Square(kind, [str(value)])
        own = decision.target.listing.values(package, matrix).get(cell)
        if file is decision.target or own is None:
            return Square(Comparison.NONE, [str(value)])
        return Square(Comparison.SAME if value.same(own) else Comparison.DIFFERS, [str(value)])

    def pin(self, decision: Decision, file: Tracked) -> Square:
        """It has the gravest state of its cells."""
        states = {self.cell(decision, file, cell).state for cell in self._snapshot.matrix}
        gravest = next(state for state in _CSS_CLASSES if state in states)
        return Square(gravest, pin_on(file, decision.package, self._snapshot))

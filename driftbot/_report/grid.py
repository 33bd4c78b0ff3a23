"""The page's grid: how each pin stands on each branch, cell by cell."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from driftbot._pins.cells import Cell
from driftbot._policy.decisions import Decision
from driftbot._policy.findings import FindingKind
from driftbot._policy.severity import Rated, Severity
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._report.columns import pin_on


class Match(StrEnum):
    """How a file's value compares with the target's, where no finding has more to say."""

    DIFFERS = "differs"
    SAME = "same"
    NONE = ""
    UNREADABLE = "cannot tell"
    NOT_LISTED = "not listed"


_CSS_CLASSES = {
    Severity.ERROR: "error",
    Severity.WARNING: "warning",
    Match.DIFFERS: "differs",
    Match.SAME: "good",
    Match.NONE: "plain",
    Match.UNREADABLE: "plain",
    Match.NOT_LISTED: "plain",
}
"""The states that a square can have, the gravest first."""


class Square(NamedTuple):
    """A package's state and values in one file."""

    state: Severity | Match
    values: Sequence[str]
    kind: FindingKind | None = None

    @property
    def label(self) -> str:
        # The label stands under the branch's pin, which is not the one that is overridden.
        if self.kind is FindingKind.OVERRIDDEN:
            return "overrides ours"
        return self.kind or self.state

    @property
    def css_class(self) -> str:
        return _CSS_CLASSES[self.state]


class Grid:
    """The squares of one plan."""

    def __init__(self, snapshot: Snapshot, findings: Sequence[Rated]) -> None:
        self._snapshot = snapshot
        self._findings: dict[str, list[Rated]] = {}
        for rated in sorted(findings, key=lambda item: item.severity.rank):
            if rated.needs_a_person:
                self._findings.setdefault(rated.finding.package, []).append(rated)

    def _finding(self, decision: Decision, file: TrackedFile, cell: Cell) -> Rated | None:
        """The gravest finding in a square."""
        for rated in self._findings.get(decision.package, ()):
            finding = rated.finding
            is_here = finding.where == file.where and cell in finding.cells
            if is_here and finding.pin in (None, decision.pin):
                return rated
        return None

    def cell(self, decision: Decision, file: TrackedFile, cell: Cell) -> Square:
        package, matrix = decision.package, self._snapshot.matrix
        value = file.listing.values(package, matrix).get(cell)
        if value is None:
            pin = file.listing.pins.get(package)
            is_unreadable = pin and pin.unreadable(matrix)
            return Square(Match.UNREADABLE if is_unreadable else Match.NOT_LISTED, ())
        if rated := self._finding(decision, file, cell):
            return Square(rated.severity, [str(value)], rated.finding.kind)
        own = decision.target.listing.values(package, matrix).get(cell)
        if file is decision.target or own is None:
            return Square(Match.NONE, [str(value)])
        return Square(Match.SAME if value.same(own) else Match.DIFFERS, [str(value)])

    def pin(self, decision: Decision, file: TrackedFile) -> Square:
        """It has the gravest state of its cells."""
        squares = [self.cell(decision, file, cell) for cell in self._snapshot.matrix]
        gravest = min(squares, key=lambda square: list(_CSS_CLASSES).index(square.state))
        return gravest._replace(values=pin_on(file, decision.package, self._snapshot))

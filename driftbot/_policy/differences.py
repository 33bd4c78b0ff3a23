"""The findings that need no index: how the target and the tracked branches differ, and faulty markers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from driftbot._pins.cells import Cell, Matrix, grouped
from driftbot._pins.pin import Pin
from driftbot._pins.values import Value, Values
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Fact, Finding, FindingKind, stuck
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked, branch_list

_SENTENCES = {
    FindingKind.OVERRIDDEN: "{ours} has no effect: upstream's {theirs} is installed over it",
    FindingKind.CONFLICT: "{ours} here rules out upstream's {theirs}",
    FindingKind.LOOSE: "{ours} here, but {theirs} upstream",
}


@dataclass(frozen=True)
class Difference(Fact):
    """The target admits versions that a tracked branch does not."""

    kind: FindingKind
    ours: tuple[Value, ...]
    theirs: Value
    their_file: str | None
    """It is named only where the branch has several tracked files."""

    def describe(self) -> str:
        sentence = _SENTENCES[self.kind].format(ours=_either(self.ours), theirs=self.theirs)
        return f"{sentence} ({self.their_file})" if self.their_file else sentence


@dataclass(frozen=True)
class Disagreement(Fact):
    """Tracked branches differ among themselves."""

    sides: tuple[tuple[tuple[Value, ...], tuple[str, ...]], ...]
    """Each side's values, and the branches that have them."""

    def describe(self) -> str:
        return "; ".join(f"{_either(values)} on {branch_list(wheres)}" for values, wheres in self.sides)


@dataclass(frozen=True)
class MarkerOverlap(Fact):
    """A package's lines contradict each other in some cells."""

    value: Value

    def describe(self) -> str:
        return f"its lines ask for {self.value} at once"


@dataclass(frozen=True)
class MarkerGap(Fact):
    """A package's lines leave out a Python between others that they cover."""

    def describe(self) -> str:
        return "no line applies, though lines do for an older and a newer Python"


def _either(values: Iterable[Value]) -> str:
    return " / ".join(map(str, values))


def findings_of(snapshot: Snapshot, decisions: Iterable[Decision]) -> Iterator[Finding]:
    for decision in decisions:
        pin = decision.pin
        ours = decision.target.listing.values(pin.package, snapshot.matrix)
        for upstream in snapshot.upstreams:
            yield from _differences(snapshot, pin, ours, upstream)
        yield from _disagreement(snapshot, pin, ours)
        for file in (decision.target, *snapshot.upstreams):
            yield from _marker_faults(file, pin, snapshot.matrix)
        if decision.reason is Reason.UNKNOWN and not snapshot.errors:
            yield stuck(pin, snapshot.where, decision.detail)


def _differences(snapshot: Snapshot, pin: Pin, ours: Values, upstream: Tracked) -> Iterator[Finding]:
    theirs = upstream.listing.values(pin.package, snapshot.matrix)
    pairs = {cell: (value, theirs[cell]) for cell, value in ours.items() if cell in theirs}
    found: dict[Cell, tuple[FindingKind, Value]] = {}
    for (own, other), cells in grouped(pairs).items():
        if kind := _kind_of_difference(own, other, snapshot.watch.installed_before_upstream):
            found |= dict.fromkeys(cells, (kind, other))
    for (kind, other), cells in grouped(found).items():
        their_file = upstream.file if snapshot.shares_branch(upstream) else None
        fact = Difference(kind, tuple(dict.fromkeys(ours[cell] for cell in cells)), other, their_file)
        yield Finding(kind, pin.package, upstream.where, tuple(cells), fact, pin)


def _kind_of_difference(ours: Value, theirs: Value, installed_first: bool) -> FindingKind | None:
    if ours.within(theirs) or theirs.range.is_empty:
        return None
    if ours.excludes(theirs):
        return FindingKind.OVERRIDDEN if installed_first else FindingKind.CONFLICT
    return None if installed_first else FindingKind.LOOSE


def _disagreement(snapshot: Snapshot, pin: Pin, ours: Values) -> Iterator[Finding]:
    if len(snapshot.upstreams) < 2:
        return
    branches = [
        (snapshot.label(u), u.listing.values(pin.package, snapshot.matrix)) for u in snapshot.upstreams
    ]
    differing: list[Cell] = []
    involved: set[str] = set()
    for cell in ours:
        here = [(where, values[cell]) for where, values in branches if cell in values]
        for where, value in here[1:]:
            first_branch, first_value = here[0]
            if not value.same(first_value):
                involved |= {first_branch, where}
                differing.append(cell)
    if not differing:
        return
    sides: dict[tuple[Value, ...], tuple[str, ...]] = {}
    for where, values in branches:
        if where in involved:
            side = tuple(dict.fromkeys(values[cell] for cell in differing if cell in values))
            sides[side] = (*sides.get(side, ()), where)
    cells, fact = tuple(dict.fromkeys(differing)), Disagreement(tuple(sides.items()))
    yield Finding(FindingKind.DISAGREEMENT, pin.package, snapshot.where, cells, fact, pin)


def _marker_faults(file: Tracked, pin: Pin, matrix: Matrix) -> Iterator[Finding]:
    values = file.listing.values(pin.package, matrix)
    own = pin if file.listing.pins.get(pin.package) is pin else None
    for value, cells in grouped(values).items():
        if value.range.is_empty:
            fact = MarkerOverlap(value)
            yield Finding(FindingKind.MARKER_OVERLAP, pin.package, file.where, tuple(cells), fact, own)
    if gaps := _gaps(values, matrix):
        yield Finding(FindingKind.MARKER_GAP, pin.package, file.where, gaps, MarkerGap(), own)


def _gaps(values: Values, matrix: Matrix) -> tuple[Cell, ...]:
    """The cells with no value whose platform has one for an older and for a newer Python."""
    if not values:
        return ()
    gaps = []
    for index, cell in enumerate(matrix):
        if cell not in values:
            covered = {other for other in values if other.platform == cell.platform}
            if covered.intersection(matrix[:index]) and covered.intersection(matrix[index:]):
                gaps.append(cell)
    return tuple(gaps)

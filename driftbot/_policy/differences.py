"""The findings that need no index: how the target and the tracked branches differ, and faulty markers."""

from collections.abc import Iterable, Iterator

from driftbot._pins.cells import PYTHON, Cell, Matrix, grouped, python_order
from driftbot._pins.comments import Origin
from driftbot._pins.entry import Place
from driftbot._pins.marker_tree import tree_of
from driftbot._pins.pin import Pin
from driftbot._pins.values import Value, Values
from driftbot._policy.aligning import conflicts
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Finding, FindingKind, Unreadable, stuck
from driftbot._policy.highest import highest_by_package
from driftbot._policy.low_floors import low_floors
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.stray_comments import stray_comments
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.unquoted import unquoted
from driftbot._policy.unused import unused_comments
from driftbot._util.fact import Fact


class Difference(Fact, frozen=True):
    """The target admits versions that a tracked branch does not."""

    kind: FindingKind
    ours: tuple[Value, ...]
    theirs: Value
    their_file: str | None
    """It is named only where the branch has several tracked files."""


class Disagreement(Fact, frozen=True):
    """Tracked branches differ among themselves."""

    sides: tuple[tuple[tuple[Value, ...], tuple[str, ...]], ...]
    """Each side's values, and the branches that have them."""


class MarkerOverlap(Fact, frozen=True):
    """A package's lines contradict each other in some cells."""

    value: Value


class MarkerGap(Fact, frozen=True):
    """A package's lines leave out a tested Python, in a way that looks like an oversight."""

    stops_at: str | None = None
    """The Python that the last line is for, if the gap is above it and not between two lines."""


class NotFollowed(Fact, frozen=True):
    """The target includes a file by its URL."""

    url: str


class GoneUpstream(Fact, frozen=True):
    """The source listed the package at the commit in the `Source:` line, and lists it no longer."""

    origin: Origin


def findings_of(snapshot: Snapshot, decisions: Iterable[Decision]) -> Iterator[Finding]:
    """Give it the snapshot with its baselines, which tell whether upstream has removed a package."""
    seen: set[str] = set()
    highest = highest_by_package(snapshot)
    for decision in decisions:
        pin = decision.pin
        ours = decision.target.listing.values(pin.package, snapshot.matrix)
        if decision.reason is not Reason.DELIBERATE:
            for upstream in snapshot.upstreams:
                yield from _differences(snapshot, decision, ours, upstream)
        yield from _disagreement(snapshot, pin, ours)
        yield from conflicts(snapshot, pin, highest.get(pin.package, {}))
        yield from _gone_upstream(snapshot, decision)
        yield from unquoted(decision, snapshot.where)
        yield from _held_elsewhere(snapshot, decision)
        # A package may have many places, and upstream's markers are looked at once.
        for file in (decision.target, *(() if pin.package in seen else snapshot.upstreams)):
            yield from _marker_faults(file, pin, snapshot.matrix)
        seen.add(pin.package)
        if decision.reason is Reason.UNKNOWN and not snapshot.errors:
            yield stuck(pin, snapshot.where, decision.detail)
    yield from _what_was_not_read(snapshot)
    yield from stray_comments(snapshot)
    yield from unused_comments(snapshot)
    if snapshot.watch.auto:
        yield from low_floors(snapshot)


def _what_was_not_read(snapshot: Snapshot) -> Iterator[Finding]:
    includes = (include for target in snapshot.targets for include in target.listing.whole.unread)
    for place, url in dict.fromkeys(includes):
        yield Finding(FindingKind.UNREAD_INCLUDE, "", snapshot.where, (), NotFollowed(url), place=place)
    commented = {comment.place.path for comment in snapshot.idle_comments}
    for path, cause in snapshot.unreadable.items():
        fact = Unreadable(cause, has_comments=path in commented)
        yield Finding(FindingKind.UNREADABLE, "", snapshot.where, (), fact, place=Place(path, None))


def _gone_upstream(snapshot: Snapshot, decision: Decision) -> Iterator[Finding]:
    package, rule = decision.package, snapshot.rules[decision.pin]
    if decision.reason is not Reason.NOT_UPSTREAM or rule.copied_from is None or not rule.sources:
        return
    baseline = snapshot.baselines.get(rule.copied_from)
    if baseline and package in baseline.pins and not any(package in s.listing.pins for s in rule.sources):
        fact = GoneUpstream(rule.copied_from)
        yield Finding(FindingKind.UPSTREAM_REMOVED, package, rule.sources[0].where, (), fact, decision.pin)


def _differences(
    snapshot: Snapshot, decision: Decision, ours: Values, upstream: TrackedFile
) -> Iterator[Finding]:
    pin = decision.pin
    theirs = upstream.listing.values(pin.package, snapshot.matrix)
    pairs = {cell: (value, theirs[cell]) for cell, value in ours.items() if cell in theirs}
    found: dict[Cell, tuple[FindingKind, Value]] = {}
    for (own, other), cells in grouped(pairs).items():
        if kind := _kind_of_difference(own, other, snapshot.watch.installed_before_upstream):
            found |= dict.fromkeys(cells, (kind, other))
    for (kind, other), cells in grouped(found).items():
        their_file = upstream.file if snapshot.shares_branch(upstream) else None
        fact = Difference(kind, tuple(dict.fromkeys(ours[cell] for cell in cells)), other, their_file)
        is_mended = _is_ended_by(decision, kind, other, cells, snapshot)
        yield Finding(kind, pin.package, upstream.where, tuple(cells), fact, pin, is_mended=is_mended)


def _is_ended_by(
    decision: Decision, kind: FindingKind, theirs: Value, cells: Iterable[Cell], snapshot: Snapshot
) -> bool:
    if decision.edit is None or decision.reason is Reason.ON_TRIAL:
        return False
    after = decision.values_after(snapshot.matrix)
    values = {after[cell] for cell in cells if cell in after}
    installed_first = snapshot.watch.installed_before_upstream
    return all(_kind_of_difference(value, theirs, installed_first) is not kind for value in values)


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


def _marker_faults(file: TrackedFile, ours: Pin, matrix: Matrix) -> Iterator[Finding]:
    pin = file.listing.pins.get(ours.package)
    if pin is None or pin.opaque:
        return
    values = pin.values(matrix)
    own = pin if pin is ours else None
    for value, cells in grouped(values).items():
        if value.range.is_empty:
            fact = MarkerOverlap(value)
            yield Finding(FindingKind.MARKER_OVERLAP, pin.package, file.where, tuple(cells), fact, own)
    for gap, cells in grouped(_gaps(pin, matrix)).items():
        yield Finding(FindingKind.MARKER_GAP, pin.package, file.where, tuple(cells), gap, own)


def _gaps(pin: Pin, matrix: Matrix) -> dict[Cell, MarkerGap]:
    if len(pin.values(matrix)) == len(matrix):
        return {}
    listed = pin.values(matrix).keys() | pin.unsettled(matrix)
    last = _last_of_a_series(pin)
    gaps = {}
    for index, cell in enumerate(matrix):
        if cell in listed:
            continue
        covered = {other for other in listed if other.platform == cell.platform}
        if covered.intersection(matrix[:index]) and covered.intersection(matrix[index:]):
            gaps[cell] = MarkerGap()
        elif last and python_order(cell.version) > python_order(last) and _holds_for(pin, last, cell):
            gaps[cell] = MarkerGap(last)
    return gaps


def _last_of_a_series(pin: Pin) -> str | None:
    """The newest Python that the pin's lines name, if there are several lines and that one says `==`."""
    named: dict[str, set[str]] = {}
    for line in pin.lines:
        for test in tree_of(line.marker).comparisons():
            if test.variable == "python_version" and PYTHON.fullmatch(test.literal):
                named.setdefault(test.literal, set()).add(test.operator)
    if len({line.marker for line in pin.lines}) < 2 or not named:
        return None
    last = max(named, key=python_order)
    return last if "==" in named[last] else None


def _holds_for(pin: Pin, python: str, cell: Cell) -> bool:
    """Whether the package is listed for that Python on the cell's platform."""
    return bool(pin.values((Cell(python, cell.platform),)))


def _held_elsewhere(snapshot: Snapshot, decision: Decision) -> Iterator[Finding]:
    """The note for a cap whose trial would prove nothing."""
    status = snapshot.status(decision.pin)
    for item in status.evidence if status else ():
        if item.is_held_elsewhere and isinstance(item.why, Fact):
            yield Finding(
                FindingKind.HELD_ELSEWHERE, decision.package, snapshot.where, (), item.why, decision.pin
            )

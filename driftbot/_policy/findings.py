"""The findings that need no index. They describe the files as they were read."""

from collections.abc import Iterable, Iterator

from driftbot._policy.results import Decision, Finding, finding
from driftbot._policy.snapshot import Snapshot, Tracked, branch_list
from driftbot._requirements.cells import Cell, Matrix, grouped
from driftbot._requirements.listing import Pin
from driftbot._requirements.values import Value, Values

_DETAILS = {
    "overridden": "{} has no effect: upstream's {} is installed over it",
    "conflict": "{} here rules out upstream's {}",
    "loose": "{} here, but {} upstream",
}


def findings_of(snapshot: Snapshot, decisions: Iterable[Decision]) -> Iterator[Finding]:
    if snapshot.target is None:
        return
    for decision in decisions:
        pin = decision.pin
        ours = snapshot.target.listing.values(pin.package, snapshot.matrix)
        for upstream in snapshot.upstreams:
            yield from _against(snapshot, pin, ours, upstream)
        yield from _disagreement(snapshot, pin, ours)
        for file in snapshot.files:
            yield from _marker_faults(file, pin, snapshot.matrix)
        if decision.reason == "unknown" and not snapshot.errors:
            yield finding("stuck", pin.package, snapshot.where, [], decision.detail, pin)


def _against(snapshot: Snapshot, pin: Pin, ours: Values, upstream: Tracked) -> Iterator[Finding]:
    theirs = upstream.listing.values(pin.package, snapshot.matrix)
    first = snapshot.watch.installed_before_upstream
    kinds: dict[Cell, tuple[str, Value]] = {}
    for (own, other), cells in grouped({c: (v, theirs[c]) for c, v in ours.items() if c in theirs}).items():
        if own.within(other) or other.range.is_empty:
            continue
        if own.excludes(other):
            kinds |= dict.fromkeys(cells, ("overridden" if first else "conflict", other))
        elif not first:
            kinds |= dict.fromkeys(cells, ("loose", other))
    for (kind, other), cells in grouped(kinds).items():
        said = " / ".join(dict.fromkeys(str(ours[cell]) for cell in cells))
        which = f" ({upstream.file})" if snapshot.shares_branch(upstream) else ""
        yield finding(
            kind, pin.package, upstream.where, cells, _DETAILS[kind].format(said, other) + which, pin
        )


def _disagreement(snapshot: Snapshot, pin: Pin, ours: Values) -> Iterator[Finding]:
    listed = [(snapshot.label(u), u.listing.values(pin.package, snapshot.matrix)) for u in snapshot.upstreams]
    if len(listed) < 2:
        return
    differing: list[Cell] = []
    odd: dict[str, None] = {}
    for cell in ours:
        here = [(where, values[cell]) for where, values in listed if cell in values]
        if others := [where for where, value in here if not value.same(here[0][1])]:
            differing.append(cell)
            odd |= dict.fromkeys([here[0][0], *others])
    if differing:
        sides: dict[str, list[str]] = {}
        for where, values in listed:
            if where in odd:
                said = dict.fromkeys(str(values[cell]) for cell in differing if cell in values)
                sides.setdefault(" / ".join(said), []).append(where)
        detail = "; ".join(f"{said} on {branch_list(wheres)}" for said, wheres in sides.items())
        yield finding("disagreement", pin.package, snapshot.where, differing, detail, pin)


def _marker_faults(file: Tracked, pin: Pin, matrix: Matrix) -> Iterator[Finding]:
    values = file.listing.values(pin.package, matrix)
    own = pin if file.listing.pins.get(pin.package) is pin else None
    for value, cells in grouped(values).items():
        if value.range.is_empty:
            yield finding(
                "marker-overlap", pin.package, file.where, cells, f"its lines ask for {value} at once", own
            )
    if 0 < len(values) < len(matrix):
        gaps = [
            cell
            for index, cell in enumerate(matrix)
            if cell not in values
            and all(
                any(other.platform == cell.platform and other in values for other in side)
                for side in (matrix[:index], matrix[index:])
            )
        ]
        if gaps:
            detail = "no line applies, though lines do for an older and a newer Python"
            yield finding("marker-gap", pin.package, file.where, gaps, detail, own)

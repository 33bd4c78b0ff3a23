"""Where some findings hold, in few words: their places, cells and branches."""

from collections.abc import Sequence

from driftbot._pins.cells import Cell, Matrix, describe
from driftbot._policy.differences import Difference
from driftbot._policy.findings import Finding
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._report.names import some_of
from driftbot._report.next_steps import is_in_a_source

_MOST_PLACES = 3


def scope_of(findings: Sequence[Finding], snapshot: Snapshot, *, whole_pythons: bool = False) -> str:
    """Such as `req.txt:3; Python 3.13-3.14; all branches`. With `whole_pythons`, no platform is named."""
    cells = {cell for finding in findings for cell in finding.cells}
    if whole_pythons:
        pythons = {cell.python for cell in cells}
        cells = {cell for cell in snapshot.matrix if cell.python in pythons}
    parts = [
        _places(findings, snapshot),
        _cells(cells, snapshot.matrix),
        _branches(findings, snapshot),
        _next_door(findings, snapshot),
    ]
    return "; ".join(filter(None, parts))


def _places(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    places = []
    for finding in findings:
        if finding.file == snapshot.watch.file and finding.line:
            places.append(f"line {finding.line}")
        elif finding.file:
            places.append(f"{finding.file}:{finding.line}" if finding.line else finding.file)
    return some_of(places, _MOST_PLACES)


def _cells(cells: set[Cell], matrix: Matrix) -> str:
    """Cells are named only if some are not concerned."""
    others = set(matrix) - cells
    if not cells or not others:
        return ""
    return min(f"Python {describe(cells, matrix)}", f"all but Python {describe(others, matrix)}", key=len)


def _branches(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    wheres = [finding.where for finding in findings if finding.where != snapshot.where]
    names = {source.where: source.name for source in snapshot.upstreams if not source.next_door}
    if len(names) > 1 and set(names).issubset(wheres):
        return "all branches"
    return branch_list(names.get(where, where) for where in wheres)


def _next_door(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    """A source in the target's own repository has the target's branch, so its path is what tells it."""
    packages = {
        finding.package
        for finding in findings
        if finding.where == snapshot.where
        and (isinstance(finding.fact, Difference) or is_in_a_source(finding))
    }
    sources = [source for source in snapshot.upstreams if source.next_door]
    paths = [source.file for source in sources if not packages.isdisjoint(source.listing.pins)]
    return f"source {some_of(paths, _MOST_PLACES)}" if paths else ""

"""Where some findings hold, in few words: their places, cells and branches."""

from collections.abc import Sequence

from driftbot._pins.cells import Cell, Matrix, describe
from driftbot._pins.entry import Place
from driftbot._policy.differences import Difference
from driftbot._policy.exclusions import is_excluded
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._report.next_steps import is_in_a_source
from driftbot._util.words import some_of

_MOST_PLACES = 3


def scope_of(findings: Sequence[Finding], snapshot: Snapshot, *, whole_pythons: bool = False) -> str:
    """Such as `req.txt:3; Python 3.13-3.14; all branches`. With `whole_pythons`, no platform is named."""
    cells = {cell for finding in findings for cell in finding.cells}
    if whole_pythons:
        pythons = {cell.python for cell in cells}
        cells = {cell for cell in snapshot.matrix if cell.python in pythons}
    parts = [
        _places(findings, snapshot),
        _cells(cells, snapshot.matrix) if _checked(findings, snapshot) - cells else "",
        branches_of(findings, snapshot),
        _same_repo_sources(findings, snapshot),
    ]
    return "; ".join(filter(None, parts))


def _places(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    """The words of a clash name its place already."""
    placed = [finding for finding in findings if finding.file and finding.kind is not FindingKind.CLASH]
    if placed and all(finding.file == snapshot.watch.file and finding.line for finding in placed):
        lines = sorted({finding.line for finding in placed if finding.line})
        return f"{'line' if len(lines) == 1 else 'lines'} {some_of(map(str, lines), _MOST_PLACES)}"
    return some_of([str(Place(finding.file or "", finding.line)) for finding in placed], _MOST_PLACES)


def _checked(findings: Sequence[Finding], snapshot: Snapshot) -> set[Cell]:
    """The cells that the findings could hold in. An excluded one is not worth naming as an exception."""
    check, wheres = snapshot.watch.install_check, {finding.where for finding in findings}
    files = [file for file in snapshot.upstreams if file.where in wheres]
    if check is None or not files or not all(map(is_in_a_source, findings)):
        return set(snapshot.matrix)
    return {cell for cell in snapshot.matrix for file in files if not is_excluded(check, file, cell)}


def _cells(cells: set[Cell], matrix: Matrix) -> str:
    """Cells are named only if some are not concerned."""
    others = set(matrix) - cells
    if not cells or not others:
        return ""
    return min(f"Python {describe(cells, matrix)}", f"all but Python {describe(others, matrix)}", key=len)


def branches_of(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    wheres = [finding.where for finding in findings if finding.where != snapshot.where]
    names = {source.where: source.name for source in snapshot.upstreams if not source.same_repo}
    if len(names) > 1 and set(names).issubset(wheres):
        return "all branches"
    return branch_list(names.get(where, where) for where in wheres)


def _same_repo_sources(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    """A source in the target's own repository has the target's branch, so its path is what tells it."""
    packages = {
        finding.package
        for finding in findings
        if finding.where == snapshot.where
        and (isinstance(finding.fact, Difference) or is_in_a_source(finding))
    }
    sources = [source for source in snapshot.upstreams if source.same_repo]
    paths = [source.file for source in sources if not packages.isdisjoint(source.listing.pins)]
    return f"source {some_of(paths, _MOST_PLACES)}" if paths else ""

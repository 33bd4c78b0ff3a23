"""The evidence for one edit: its values cell by cell, its sources, and its condition."""

from collections.abc import Iterator, Sequence

from driftbot._pins.cells import EVERYWHERE, Matrix, describe, grouped, python_order
from driftbot._pins.pin import values_of
from driftbot._pins.values import Value
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked, branch_list
from driftbot._policy.until import Answer
from driftbot._report.columns import upstream_columns
from driftbot._report.markup import code, file_url, link, prose, table
from driftbot._report.proposal.conditions import evidence_table, what_is_awaited
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._report.proposal.verbs import verb_of
from driftbot._util.words import listed


def details(snapshot: Snapshot, decision: Decision, server_url: str) -> str:
    package = decision.package
    parts = [f"### {verb_of(decision).capitalize()} {code(package)} in {code(decision.file)}"]
    parts.append(_before_and_after(decision, snapshot.matrix))
    parts += _untested(decision, snapshot.matrix)
    sources = () if decision.reason is Reason.CONDITION_MET else decision.sources
    for source in sources:
        file = link(code(source.listing.pins[package].parts[0][0].path), file_url(source, package))
        parts.append(f"Taken from {file} on {code(source.where)}, at commit {code(source.commit)}.")
    parts += _other_branches(snapshot, package, sources)
    if status := snapshot.status(decision.pin):
        if status.answer is not Answer.YES:
            parts.append(
                f"driftbot will propose to drop this pin once {what_is_awaited(status, server_url)}."
            )
        if evidence := evidence_table(status):
            parts.append(evidence)
    return "\n\n".join(parts)


def _before_and_after(decision: Decision, matrix: Matrix) -> str:
    after = decision.values_after(matrix)
    pairs = {cell: (value, after.get(cell)) for cell, value in decision.pin.values(matrix).items()}
    rows = []
    for (old, new), cells in grouped(pairs).items():
        outcome = "unchanged" if new and old.same(new) else f"**{_value(new)}**"
        rows.append((describe(cells, matrix), _value(old), outcome))
    return table(("Python", "Before", "After"), rows)


def _value(value: Value | None) -> str:
    if value is None:
        return "removed"
    return code(value.text) or "unpinned"


def _untested(decision: Decision, matrix: Matrix) -> Iterator[str]:
    """What the edit does to environments that are not tested."""
    assert decision.edit
    if decision.action is Action.RESYNC:
        new_lines = [line for line in decision.edit.lines if line not in decision.pin.lines]
        if copied := [code(str(line)) for line in new_lines if not line.cells(matrix)]:
            yield f"Copied along, for environments that are not tested here: {listed(copied[:MOST_ITEMS])}."
    if lost := _no_longer_listed(decision, matrix):
        yield f"Like upstream's, the new lines leave out what is not tested here: {listed(lost)}."


def _no_longer_listed(decision: Decision, matrix: Matrix) -> list[str]:
    """The untested platforms, and neighbouring Pythons, where the package was installed and will not be."""
    assert decision.edit
    lines = decision.edit.lines
    if not any(line.marker for line in lines):
        return []
    versions = {cell.version for cell in matrix}
    platforms = {cell.platform for cell in matrix}
    minors = [python_order(version)[1] for version in versions]
    neighbours = {f"3.{min(minors) - 1}": "older Pythons", f"3.{max(minors) + 1}": "newer Pythons"}
    lost = set()
    for cell in values_of(decision.pin.lines, EVERYWHERE).keys() - values_of(lines, EVERYWHERE).keys():
        if cell.version in versions:
            lost.add(cell.platform)
        elif cell.python in neighbours and cell.platform in platforms:
            lost.add(neighbours[cell.python])
    return sorted(lost)


def _other_branches(snapshot: Snapshot, package: str, sources: Sequence[Tracked]) -> Iterator[str]:
    items = []
    for column in upstream_columns(snapshot, [package]):
        wheres = [snapshot.label(branch) for branch in column.branches if branch not in sources]
        if wheres:
            values = prose(", ".join(column.rows[0])) or "not listed"
            items.append(f"{code(branch_list(wheres))}: {values}")
    if not items:
        return
    intro = "On the other tracked branches" if sources else "On the tracked branches"
    if snapshot.watch.installed_before_upstream:
        intro += " (CI installs their file after this one, so where they pin it, their pin wins)"
    yield f"{intro}:"
    yield bullets(items)

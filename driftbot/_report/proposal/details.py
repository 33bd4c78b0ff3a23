"""The evidence for one package's edits: its values place by place, its sources, and its condition."""

from collections.abc import Iterator, Sequence

from driftbot._pins.cells import Matrix, describe
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile, branch_list
from driftbot._policy.until import Answer
from driftbot._report.columns import upstream_columns
from driftbot._report.markup import code, file_url, link, place_url, prose, table
from driftbot._report.names import place_of
from driftbot._report.proposal.conditions import evidence_table, what_is_awaited
from driftbot._report.proposal.edits import shown, steps
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._report.proposal.verbs import verb_of
from driftbot._util.words import listed


def details(snapshot: Snapshot, group: Sequence[Decision], server_url: str) -> str:
    first = group[0]
    parts = [f"### {verb_of(first).capitalize()} {code(first.package)}", _places(group, snapshot.matrix)]
    parts += _copied_along(group, snapshot.matrix)
    sources = () if first.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL) else first.sources
    for source in sources:
        if source.is_release:
            parts.append(f"Taken from the requirements of {code(source.name)}.")
        elif pin := source.listing.pins.get(first.package):
            lines = link(code(str(pin.place)), file_url(source, first.package))
            yours = "in this repository" if source.same_repo else f"of {code(source.name)}"
            parts.append(f"Taken from {lines} {yours}.")
    parts += _other_branches(snapshot, first.package, sources)
    if status := snapshot.status(first.pin):
        awaited = what_is_awaited(status, server_url)
        if awaited and status.answer is not Answer.YES and first.reason is not Reason.ON_TRIAL:
            parts.append(f"driftbot will propose to drop this pin once {awaited}.")
        if evidence := evidence_table(status):
            parts.append(evidence)
    return "\n\n".join(parts)


def _places(group: Sequence[Decision], matrix: Matrix) -> str:
    rows = []
    for decision in group:
        place = link(code(place_of(decision)), place_url(decision))
        own = [
            (
                describe(step.cells, matrix),
                shown(step.before),
                f"**{shown(step.after)}**" if step.changes else "unchanged",
            )
            for step in steps(decision, matrix)
        ]
        # Where the tested cells show no change, it lies in a marker, an extra or a comment.
        for row in own or [("not tested", _lines(decision.before), f"**{_lines(decision.after)}**")]:
            rows.append((place, *row))
            place = ""
    return table(("Place", "Python", "Before", "After"), rows)


def _lines(lines: Sequence[str]) -> str:
    return "<br>".join(map(code, lines[:MOST_ITEMS])) or "not listed"


def _copied_along(group: Sequence[Decision], matrix: Matrix) -> Iterator[str]:
    copied = []
    for decision in group:
        if decision.edit and decision.action is Action.RESYNC:
            new_lines = [line for line in decision.edit.lines if line not in decision.pin.lines]
            copied += [code(str(line)) for line in new_lines if not line.cells(matrix)]
    if copied := list(dict.fromkeys(copied)):
        yield f"New lines for environments that are not tested here: {listed(copied[:MOST_ITEMS])}."


def _other_branches(snapshot: Snapshot, package: str, sources: Sequence[TrackedFile]) -> Iterator[str]:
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

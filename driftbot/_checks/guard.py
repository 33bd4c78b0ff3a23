"""The guard on edits: one that would break an install is held back."""

from collections.abc import Mapping, Sequence

from driftbot._checks.checked_lists import CheckedLists
from driftbot._checks.faults import Problem
from driftbot._checks.new_faults import NewFault, new_faults
from driftbot._checks.results import Clash, EditWouldBreak
from driftbot._pins.cells import Cell, grouped
from driftbot._pins.pin import Pin
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.snapshot import Snapshot


def guarded(checked: CheckedLists, decisions: Sequence[Decision]) -> list[Decision]:
    """Hold back the edits that would break something which installs today."""
    edits = []
    trials: dict[str, list[Decision]] = {}
    for decision in decisions:
        if decision.reason is Reason.ON_TRIAL:
            trials.setdefault(decision.package, []).append(decision)
        elif decision.edit:
            edits.append(decision)
    held = _held_back(checked, edits)
    # A trial has a pull request of its own, which holds no other edit.
    for drops in trials.values():
        held |= _held_back(checked, drops)
    return [held.get(decision.pin, decision) for decision in decisions]


def _held_back(checked: CheckedLists, edits: Sequence[Decision]) -> dict[Pin, Decision]:
    held: dict[Pin, Decision] = {}
    # The edits that are left may have needed one that was held back, so they are checked again.
    while edits and (found := new_faults(checked, edits)):
        causes: dict[Pin, dict[Cell, Problem | Clash]] = {}
        for fault in found:
            for decision in _to_blame(checked, edits, fault):
                causes.setdefault(decision.pin, {}).setdefault(fault.cell, fault.cause)
        for decision in edits:
            if decision.pin in causes:
                held[decision.pin] = held_for(checked.snapshot, decision, causes[decision.pin])
        edits = [decision for decision in edits if decision.pin not in held]
    return held


def held_for(snapshot: Snapshot, decision: Decision, causes: Mapping[Cell, Problem | Clash]) -> Decision:
    cause, cells = next(iter(grouped(causes).items()))
    fact = EditWouldBreak(decision.action, tuple(cells), snapshot.matrix, cause)
    return decision.held(Reason.WOULD_BREAK, fact)


def _to_blame(checked: CheckedLists, edits: Sequence[Decision], fault: NewFault) -> Sequence[Decision]:
    changing = [decision for decision in edits if _changes(checked, decision, fault)]
    if named := [decision for decision in changing if decision.package in fault.cause.pins]:
        return named
    # An edit narrowed some other package's versions, so each is tried alone.
    breaking_alone = []
    for decision in changing:
        broken = {(found.target, found.cell) for found in new_faults(checked, [decision])}
        if (fault.target, fault.cell) in broken:
            breaking_alone.append(decision)
    return breaking_alone or changing or edits


def _changes(checked: CheckedLists, decision: Decision, fault: NewFault) -> bool:
    """Whether the edit changes any line that is installed in the broken cell."""
    assert decision.edit
    lists = [checked.lists[fault.target]]
    if isinstance(fault.cause, Clash):
        lists += checked.installed_with
    if not any(pins.after([decision.edit]) is not pins for pins in lists):
        return False
    matrix, cell = checked.snapshot.matrix, fault.cell
    before = {(line.value, line.extras) for line in decision.pin.lines if cell in line.cells(matrix)}
    after = {(line.value, line.extras) for line in decision.edit.lines if cell in line.cells(matrix)}
    return before != after

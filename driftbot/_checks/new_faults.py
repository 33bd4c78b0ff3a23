"""What some edits would break that installs today."""

from collections.abc import Sequence
from typing import NamedTuple

from driftbot._checks.checked_lists import CheckedLists
from driftbot._checks.faults import Problem, Unlisted, new_or_worse
from driftbot._checks.results import Clash
from driftbot._pins.cells import Cell
from driftbot._policy.decisions import Decision
from driftbot._policy.tracked import TrackedFile


class NewFault(NamedTuple):
    """A problem or a clash that one target would newly have in one cell."""

    target: TrackedFile
    cell: Cell
    cause: Problem | Clash


def new_faults(checked: CheckedLists, edits: Sequence[Decision]) -> list[NewFault]:
    after = checked.after(edits)
    return [*_new_problems(checked, after), *_new_clashes(checked, after)]


def _new_problems(before: CheckedLists, after: CheckedLists) -> list[NewFault]:
    """Only the lists that the edits change are looked at, since a repository may have hundreds."""
    changed = [
        target for target in before.snapshot.targets if after.lists[target] is not before.lists[target]
    ]
    before, after = before.only(changed), after.only(changed)
    found = []
    for target in changed:
        for cell in before.tested(target):
            for problem in new_or_worse(before.problems[target, cell], after.problems[target, cell]):
                # A pin that leaves the index is in doubt. A new package may well be on the file's own.
                is_added = problem.package not in before.lists[target].pins
                if not (is_added and isinstance(problem.fault, Unlisted)):
                    found.append(NewFault(target, cell, problem))
    return found


def _new_clashes(before: CheckedLists, after: CheckedLists) -> list[NewFault]:
    """A clash is the same for as long as it is between the same packages."""
    known = {(pairing.target, pairing.cell, clash.upstream, clash.pins) for pairing, clash in before.clashes}
    found = []
    for pairing, clash in after.clashes:
        if (pairing.target, pairing.cell, clash.upstream, clash.pins) not in known:
            found.append(NewFault(pairing.target, pairing.cell, clash))
    return found

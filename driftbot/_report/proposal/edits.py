"""A plan's edits as a reviewer sees them: package by package, from one value to another."""

from collections.abc import Sequence
from typing import NamedTuple

from driftbot._pins.cells import Cell, Matrix, grouped
from driftbot._pins.values import Value
from driftbot._policy.decisions import Decision, Reason
from driftbot._report import sentences
from driftbot._report.markup import code
from driftbot._report.proposal.verbs import verb_of


class VersionStep(NamedTuple):
    """A pin's value in some cells, before and after an edit. None means that it is not listed there."""

    before: Value | None
    after: Value | None
    cells: Sequence[Cell]

    @property
    def changes(self) -> bool:
        return self.before is None or self.after is None or not self.before.same(self.after)


def steps(decision: Decision, matrix: Matrix) -> list[VersionStep]:
    before, after = decision.pin.values(matrix), decision.values_after(matrix)
    pairs = {cell: (before.get(cell), after.get(cell)) for cell in matrix if cell in before or cell in after}
    return [VersionStep(old, new, cells) for (old, new), cells in grouped(pairs).items()]


def shown(value: Value | None) -> str:
    if value is None:
        return "not listed"
    return code(value.text) or "unpinned"


def by_package(edited: Sequence[Decision]) -> list[list[Decision]]:
    """A package's places go together where the same is done to them, for the same cause."""
    groups: dict[object, list[Decision]] = {}
    for decision in edited:
        proof = sentences.describe(decision.detail) if _has_own_proof(decision) else ""
        key = (decision.package, verb_of(decision), decision.reason, decision.sources, proof)
        groups.setdefault(key, []).append(decision)
    return list(groups.values())


def _has_own_proof(decision: Decision) -> bool:
    """Each of a package's places may have a condition of its own, or a commit that passed it over."""
    return bool(decision.pin.annotations.until) or decision.reason is Reason.LEFT_BEHIND

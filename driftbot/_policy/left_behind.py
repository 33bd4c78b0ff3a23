"""The decision table's row for a place that a commit passed over when it raised a pin or lifted a cap."""

from driftbot._pins.bounds import with_label_of
from driftbot._pins.edit import Edit
from driftbot._pins.values import value_of
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import PassedOver
from driftbot._policy.lifting import Decide, lift_of
from driftbot._policy.until import WrittenUntil


def left_behind(case: Case, decide: Decide) -> Decision | None:
    behind = case.rule.left_behind
    if behind is None:
        return None
    detail = PassedOver(behind.commit, behind.old, behind.new, behind.raised_in)
    if not behind.new:
        lift = lift_of(case, WrittenUntil(behind.places), decide)
        return case.drop(Reason.LEFT_BEHIND, detail, lift) if lift else None
    slots = {}
    for entry in behind.places:
        value = with_label_of(entry.line.value, value_of(behind.new))
        if value is None:
            return None
        slots[entry] = (entry.line.with_value(value),)
    return case.resync(Reason.LEFT_BEHIND, detail, Edit(case.pin, dict(slots)))

"""The one word for what an edit does."""

from enum import StrEnum

from driftbot._pins.bounds import has_ceiling
from driftbot._pins.drop import only_constrains
from driftbot._pins.new_cap import cap_note
from driftbot._policy.decisions import Action, Decision, Reason


class Verb(StrEnum):
    """Each can stand before a package's name."""

    PIN = "pin"
    RESYNC = "re-sync"
    REPAIR = "repair"
    ADD = "add"
    ALIGN = "align"
    RAISE = "raise"
    CAP = "cap"
    UNCAP = "uncap"
    LOOSEN = "loosen"
    UNPIN = "unpin"
    REMOVE = "remove"
    STOP_TRACKING = "stop tracking"


_BY_REASON = {
    Reason.REPAIRED: Verb.REPAIR,
    Reason.UPSTREAM_ADDED: Verb.ADD,
    Reason.BROKE_CI: Verb.CAP,
    Reason.ALIGNED: Verb.ALIGN,
}


def verb_of(decision: Decision) -> Verb:
    assert decision.edit
    if decision.action is Action.DROP and any(map(cap_note, decision.pin.entries)):
        return Verb.UNCAP
    # A constraint that goes takes no package away.
    if decision.action is Action.DROP and all(map(only_constrains, decision.pin.entries)):
        return _verb_of_drop(decision)
    if not decision.edit.lines or decision.reason is Reason.UPSTREAM_REMOVED:
        return Verb.REMOVE
    if decision.reason in _BY_REASON:
        return _BY_REASON[decision.reason]
    if decision.action is Action.DROP:
        return _verb_of_drop(decision)
    if decision.reason is Reason.LEFT_BEHIND:
        return Verb.RAISE
    was_bare = all(line.value.bare for line in decision.pin.lines)
    is_bare = all(line.value.bare for line in decision.edit.lines)
    return Verb.PIN if was_bare and not is_bare else Verb.RESYNC


def _verb_of_drop(decision: Decision) -> Verb:
    edit = decision.edit
    assert edit
    changed = [entry for entry in decision.pin.entries if edit.changes(entry)]
    before = [entry.line.value for entry in changed if not entry.line.value.bare]
    if not before:
        return Verb.STOP_TRACKING
    keeps_a_version = any(not line.value.bare for entry in changed for line in edit.slot(entry))
    loses_its_floor = any(value.floor for value in before) and not keeps_a_version
    if any(map(has_ceiling, before)) and not loses_its_floor:
        return Verb.UNCAP
    return Verb.LOOSEN if keeps_a_version else Verb.UNPIN

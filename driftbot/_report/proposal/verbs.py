"""The one word for what an edit does."""

from enum import StrEnum

from driftbot._policy.decisions import Action, Decision, Reason


class Verb(StrEnum):
    """Each can stand before a package's name."""

    PIN = "pin"
    RESYNC = "re-sync"
    REPAIR = "repair"
    UNPIN = "unpin"
    REMOVE = "remove"
    STOP_TRACKING = "stop tracking"


def verb_of(decision: Decision) -> Verb:
    assert decision.edit
    if not decision.edit.lines:
        return Verb.REMOVE
    if decision.reason is Reason.REPAIRED:
        return Verb.REPAIR
    was_bare = all(line.value.bare for line in decision.pin.lines)
    if decision.action is Action.DROP:
        return Verb.STOP_TRACKING if was_bare else Verb.UNPIN
    return Verb.PIN if was_bare else Verb.RESYNC

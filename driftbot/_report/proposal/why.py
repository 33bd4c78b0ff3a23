"""The opening of a pull request: what changes, and why."""

from driftbot._pins.cells import describe
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._report.markup import code, prose
from driftbot._report.proposal.conditions import what_happened
from driftbot._report.proposal.verbs import Verb, verb_of
from driftbot._util.words import listed


def why(snapshot: Snapshot, decision: Decision, server_url: str) -> str:
    sentence = _cause(snapshot, decision, server_url)
    reason = snapshot.rules[decision.pin].reason
    if not reason:
        return sentence
    lead = "It was pinned for this reason" if decision.action is Action.DROP else "Reason for the pin"
    return f"{sentence} {lead}: {prose(reason.rstrip('.'))}."


def _cause(snapshot: Snapshot, decision: Decision, server_url: str) -> str:
    name = code(decision.package)
    sources = listed([code(source.where) for source in decision.sources])
    if decision.reason is Reason.CONDITION_MET:
        status = snapshot.status(decision.pin)
        assert status
        return f"{name} no longer needs its pin: {what_happened(status, server_url)}."
    if decision.reason is Reason.UPSTREAM_UNPINNED:
        return f"{name} follows {sources}, which no longer pins it."
    if decision.reason is Reason.REPAIRED:
        return f"{name}: {prose(decision.detail)}."
    if verb_of(decision) is Verb.PIN:
        return f"{name} is unpinned here, so any new release can break the tests. {sources} pins it."
    before, after = decision.pin.values(snapshot.matrix), decision.values_after(snapshot.matrix)
    cells = [cell for cell in before if not before[cell].same(after[cell])]
    return f"{name} follows {sources}, and the two now differ for Python {describe(cells, snapshot.matrix)}."

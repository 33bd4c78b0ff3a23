"""Asks the conditions of every `until` in a snapshot."""

from driftbot._conditions import registry
from driftbot._conditions.interface import Condition, Inquiry, Outside, Words
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import Answer, Evidence, Status, Terms
from driftbot._util.safe_text import shorten


def statuses_of(snapshot: Snapshot, outside: Outside) -> dict[Terms, Status]:
    statuses = {}
    for target in snapshot.targets:
        for pin in target.listing.pins.values():
            rule = snapshot.rules[pin]
            for terms in rule.until:
                statuses[terms] = _status(Inquiry(outside, snapshot, target, rule, terms))
    return statuses


def _status(inquiry: Inquiry) -> Status:
    terms = inquiry.terms
    conditions, evidence = _conditions_in(terms)
    for condition in conditions:
        evidence += condition.evidence(inquiry)
    # What holds everywhere comes first, and then each branch in its turn.
    order = [None, *(upstream.where for upstream in inquiry.snapshot.upstreams)]
    evidence.sort(key=lambda item: order.index(item.branch))
    words = [condition.words() for condition in conditions]
    return Status(
        tuple(evidence),
        fixes=tuple(item.fix for item in words if item.fix),
        awaited=tuple(item.awaited for item in words if item.awaited),
        asks_every_branch=not (terms.configured and terms.configured.branches),
        comment=new_comment(terms, words),
    )


def _conditions_in(terms: Terms) -> tuple[list[Condition], list[Evidence]]:
    """The conditions, and an unknown answer for each comment that states none."""
    if terms.configured:
        return registry.from_config(terms.configured), []
    conditions, doubts = [], []
    for text in terms.comments:
        if condition := registry.from_comment(text):
            conditions.append(condition)
        else:
            forms = " or ".join(form.description for form in registry.comment_forms())
            doubts.append(Evidence(Answer.UNKNOWN, f"`Until: {shorten(text, 80)}` is not {forms}"))
    return conditions, doubts


def new_comment(terms: Terms, words: list[Words]) -> str | None:
    """What the config has the `Until:` line say. A line that says so already keeps its remarks."""
    if not terms.configured:
        return None
    wanted = next((item.comment for item in words if item.comment), None)
    written = [registry.from_comment(text) for text in terms.comments]
    if len(written) == 1 and written[0] and written[0].words().comment == wanted:
        return None
    return wanted

"""Asks the conditions of every `until` in a snapshot."""

from dataclasses import replace
from datetime import date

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
                statuses[terms] = status_of(Inquiry(outside, snapshot, target, rule, terms, pin.package))
    return statuses


def status_of(inquiry: Inquiry) -> Status:
    """How one `until` stands. A failed read raises `ReadError`."""
    terms = inquiry.terms
    conditions, evidence = _conditions_in(terms)
    awaited = []
    for condition in conditions:
        answers = list(condition.evidence(replace(inquiry, earlier=tuple(evidence))))
        evidence += answers
        if (clause := condition.words().awaited) and not any(item.branch for item in answers):
            awaited.append(clause)
    # What holds everywhere comes first, and then each branch in its turn.
    order = [None, *(upstream.where for upstream in inquiry.snapshot.upstreams)]
    evidence.sort(key=lambda item: order.index(item.branch))
    words = [condition.words() for condition in conditions]
    status = Status(
        tuple(evidence),
        fixes=tuple(item.fix for item in words if item.fix),
        awaited=tuple(awaited),
        asks_every_branch=not inquiry.named_branches,
        comment=new_comment(terms, words),
        trial=next((item.trial for item in evidence if item.trial), None),
    )
    is_to_go = status.answer is Answer.YES or status.trial
    # An age costs a search of the history, so it is looked up only where a person will read it.
    if is_to_go or inquiry.snapshot.watch.name in inquiry.outside.on_dashboard:
        return replace(status, since=_since(inquiry))
    return status


def _since(inquiry: Inquiry) -> date | None:
    outside, entries, patterns = inquiry.outside, inquiry.terms.entries, inquiry.snapshot.watch.pattern
    if outside.local_history:
        return outside.local_history.since(entries, patterns)
    return outside.remote_history.since(inquiry.target, entries, patterns)


def _conditions_in(terms: Terms) -> tuple[list[Condition], list[Evidence]]:
    """The conditions, and an unknown answer for each comment that states none."""
    if terms.configured:
        return registry.from_config(terms.configured), []
    if terms.fault:
        return [], [Evidence(Answer.UNKNOWN, terms.fault)]
    unreadable = [text for text in terms.comments if not registry.from_comment(text)]
    doubts = [Evidence(Answer.UNKNOWN, _why_unreadable(text)) for text in unreadable]
    return registry.from_comments(terms.comments), doubts


def _why_unreadable(text: str) -> str:
    comment = f"`Until: {shorten(text, 80)}`"
    if registry.joins_conditions(text):
        return f"{comment} joins two conditions; give each its own `Until:` line, and all must be met"
    examples = ", ".join(f"`{form.example}`" for form in registry.comment_forms())
    return f"{comment} is not written like any of {examples}"


def new_comment(terms: Terms, words: list[Words]) -> str | None:
    """What the config has the `Until:` line say. A line that says so already keeps its remarks."""
    if not terms.configured:
        return None
    wanted = next((item.comment for item in words if item.comment), None)
    written = [registry.from_comment(text) for text in terms.comments]
    if len(written) == 1 and written[0] and written[0].words().comment == wanted:
        return None
    return wanted

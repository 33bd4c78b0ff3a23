"""Asks the conditions of every `until` in a snapshot."""

from driftbot._evidence.conditions.interface import Condition, PinContext, Services, Words
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import Answer, Evidence, NotAsked, UntilStatus, WrittenUntil
from driftbot._session import Offline
from driftbot._util.errors import ReadError
from driftbot._util.fact import Fact
from driftbot._util.records import replace
from driftbot._util.safe_text import explain


class NoCondition(Fact, frozen=True):
    """An `Until:` comment does not state exactly one condition."""

    text: str
    joins_two: bool


def statuses_of(
    snapshot: Snapshot, services: Services, *, goes_on: bool = False
) -> dict[WrittenUntil, UntilStatus]:
    """A failed read raises `ReadError`, unless it `goes_on`. Then that one answer is unknown."""
    contexts = []
    for target in snapshot.targets:
        for pin in target.listing.pins.values():
            rule = snapshot.rules[pin]
            for terms in rule.until:
                context = PinContext(services, snapshot, target, rule, terms, pin.package)
                context.history.expect(terms.entries)
                contexts.append(context)
    ask = _status_or_unknown if goes_on else status_of
    return {context.terms: ask(context) for context in contexts}


def _status_or_unknown(context: PinContext) -> UntilStatus:
    try:
        return status_of(context)
    except ReadError as error:
        failure = None if isinstance(error, Offline) else explain(error)
        return UntilStatus((Evidence(Answer.UNKNOWN, NotAsked(failure)),))


def status_of(context: PinContext) -> UntilStatus:
    """How one `until` stands. A failed read raises `ReadError`."""
    from driftbot._evidence.conditions.trial import CiPasses

    terms = context.terms
    conditions, evidence = _conditions_in(terms)
    awaited = []
    for condition in dict.fromkeys(conditions):
        answers = list(condition.evidence(replace(context, earlier=tuple(evidence))))
        evidence += answers
        if (clause := condition.words().awaited) and not any(item.branch for item in answers):
            awaited.append(clause)
    if any(item.needs_trial for item in evidence) and CiPasses() not in conditions:
        evidence += CiPasses().evidence(replace(context, earlier=tuple(evidence)))
    # What holds everywhere comes first, and then each branch in its turn.
    order = [None, *(upstream.where for upstream in context.snapshot.upstreams)]
    evidence.sort(key=lambda item: order.index(item.branch))
    words = [condition.words() for condition in conditions]
    status = UntilStatus(
        tuple(evidence),
        fixes=tuple(item.fix for item in words if item.fix),
        awaited=tuple(awaited),
        asks_every_branch=not context.named_branches,
        comment=new_comment(terms, words),
        trial=next((item.trial for item in evidence if item.trial), None),
    )
    is_to_go = status.answer is Answer.YES or status.trial
    # An age costs a search of the history, so it is looked up only where a person will read it.
    if is_to_go or context.snapshot.watch.name in context.services.on_dashboard:
        return replace(status, since=context.history.since(terms.entries))
    return status


def _conditions_in(terms: WrittenUntil) -> tuple[list[Condition], list[Evidence]]:
    """The conditions, and an unknown answer for each comment that states none."""
    from driftbot._evidence.conditions import registry

    if terms.fault:
        return [], [Evidence(Answer.UNKNOWN, terms.fault)]
    if terms.configured:
        return registry.from_config(terms.configured), []
    unreadable = [text for text in terms.comments if not registry.from_comment(text)]
    doubts = [
        Evidence(Answer.UNKNOWN, NoCondition(text, registry.joins_conditions(text))) for text in unreadable
    ]
    return registry.from_comments(terms.comments), doubts


def new_comment(terms: WrittenUntil, words: list[Words]) -> str | None:
    """What the config has the `Until:` line say. A line that says so already keeps its remarks."""
    from driftbot._evidence.conditions import registry

    if not terms.configured:
        return None
    wanted = next((item.comment for item in words if item.comment), None)
    written = [registry.from_comment(text) for text in terms.comments]
    if len(written) == 1 and written[0] and written[0].words().comment == wanted:
        return None
    return wanted

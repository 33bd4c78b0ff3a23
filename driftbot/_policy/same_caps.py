"""One trial for all the places that have the same cap."""

from collections.abc import Callable

from driftbot._config.schema import Until
from driftbot._pins.bounds import is_capped
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import WrittenUntil
from driftbot._util.records import replace


def lines_with_the_same_cap(
    snapshot: Snapshot, terms: WrittenUntil, asks_only_for_a_trial: Callable[[WrittenUntil], bool]
) -> tuple[Entry, ...]:
    """The watch's other lines that a trial of these lifts too.

    A line stays if it is there to differ, is looked after in another way, or waits for something else.
    """
    caps = [entry.line.value.ceiling for entry in terms.entries if is_capped(entry.line.value)]
    found = []
    for pin in snapshot.pins_of(terms.entries[0].line.package):
        rule = snapshot.rules[pin]
        if not _may_share_a_trial(snapshot, pin):
            continue
        waiting = [e for other in rule.until if not asks_only_for_a_trial(other) for e in other.entries]
        for entry in pin.entries:
            has_the_same_cap = is_capped(entry.line.value) and entry.line.value.ceiling in caps
            if has_the_same_cap and entry not in (*terms.entries, *waiting):
                found.append(entry)
    return tuple(found)


def _may_share_a_trial(snapshot: Snapshot, pin: Pin) -> bool:
    rule = snapshot.rules[pin]
    if pin.stands_apart or pin.generated or pin in snapshot.auto.elsewhere:
        return False
    if rule.until:
        return True
    comments = map(snapshot.auto.comment, pin.entries)
    has_own_reason = rule.unfollowed_source or any(said.is_lasting or said.is_copy for said in comments)
    return rule.policy in ("report", "align") and not has_own_reason


def with_shared_trials(snapshot: Snapshot) -> Snapshot:
    """The snapshot in which each trial's other places are on trial too, with the same evidence."""
    rules, statuses = dict(snapshot.rules), dict(snapshot.statuses)
    for status in snapshot.statuses.values():
        if status.trial is None or not status.trial.elsewhere:
            continue
        shared, elsewhere = replace(status, comment=None), set(status.trial.elsewhere)
        for pin in snapshot.pins_of(status.trial.elsewhere[0].line.package):
            for terms in rules[pin].until:
                if elsewhere.issuperset(terms.entries) and not statuses[terms].trial:
                    statuses[terms] = shared
            if entries := [entry for entry in _ungoverned(pin, rules[pin]) if entry in elsewhere]:
                terms = WrittenUntil(tuple(entries), Until(trial=True))
                statuses[terms] = shared
                rules[pin] = _with_until(rules[pin], terms)
    return replace(snapshot, rules=rules, statuses=statuses)


def _ungoverned(pin: Pin, rule: Rule) -> list[Entry]:
    governed = {entry for terms in rule.until for entry in terms.entries}
    return [entry for entry in pin.entries if entry not in governed]


def _with_until(rule: Rule, terms: WrittenUntil) -> Rule:
    if rule.policy == "report":
        return Rule("keep", until=(terms,))
    return replace(rule, until=(*rule.until, terms))

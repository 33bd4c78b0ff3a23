"""Which pins a report speaks of, and how it sums up the others."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._policy.until import Answer, UntilStatus
from driftbot._report import sentences
from driftbot._util.words import counted, listed

ROUTINE = (
    Reason.NOT_MANAGED,
    Reason.IN_SYNC,
    Reason.INSTALLABLE,
    Reason.ALREADY_DROPPED,
    Reason.KEPT_BY_POLICY,
    Reason.NOT_UPSTREAM,
    Reason.COVERED_UPSTREAM,
    Reason.GENERATED,
    Reason.DELIBERATE,
    Reason.IGNORED,
)
"""The reasons to keep a pin that hold no news."""


class Temporary(NamedTuple):
    """A pin that has an `until`."""

    decision: Decision
    status: UntilStatus

    @property
    def waits(self) -> str:
        """What it waits for, in words that can follow "it waits"."""
        if self.status.answer is Answer.YES:
            return "no longer: its condition is met"
        if self.status.answer is Answer.UNKNOWN:
            return "for a person: its condition cannot be told"
        if self.status.trial:
            return "for a trial in CI"
        needs = [sentences.describe(condition) for condition in self.status.awaited]
        if branches := self.status.by_branch():
            fix = listed([str(pull) for pull in self.status.fixes]) or "the fix"
            where = "every tracked branch" if self.status.asks_every_branch else branch_list(branches)
            needs.insert(0, f"{fix} is on {where}")
        return f"until {listed(needs)}"


def newsworthy(decisions: Sequence[Decision], snapshot: Snapshot) -> list[Decision]:
    """The edits, then the pins that are held back or wait for something."""
    found = []
    for decision in decisions:
        if decision.reason is Reason.UNKNOWN:
            continue  # An error or a `stuck` finding says the same.
        if decision.edit or decision.reason not in ROUTINE or snapshot.status(decision.pin):
            found.append(decision)
    return sorted(found, key=lambda decision: (not decision.edit, decision.reason in ROUTINE))


def alike(decisions: Sequence[Decision]) -> list[list[Decision]]:
    """One package's places, put together where they are decided in the same words."""
    groups: dict[object, list[Decision]] = {}
    for decision in decisions:
        key = decision.package, decision.reason, sentences.describe(decision.detail)
        groups.setdefault(key, []).append(decision)
    return list(groups.values())


def the_rest(decisions: Sequence[Decision], told: Sequence[Decision]) -> str:
    """A sentence that counts the pins which are not told of; it is empty if there are none."""
    told_pins = {decision.pin for decision in told}
    numbers = Counter(decision.reason for decision in decisions if decision.pin not in told_pins)
    if not numbers:
        return ""
    pins = counted(numbers.total(), "other pin" if told else "pin")
    return f"{pins}: {', '.join(f'{number} {reason}' for reason, number in numbers.most_common())}."


def temporary_pins(decisions: Sequence[Decision], snapshot: Snapshot) -> list[Temporary]:
    """The oldest come first, and last those whose age is not known."""
    found = []
    for decision in decisions:
        status = snapshot.status(decision.pin)
        if status and decision.reason is not Reason.ALREADY_DROPPED:
            found.append(Temporary(decision, status))
    return sorted(found, key=lambda temporary: temporary.status.since or date.max)

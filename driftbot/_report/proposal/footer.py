"""The end of a pull request: how to say no, later and never."""

from collections.abc import Sequence
from datetime import date

from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._report import steering
from driftbot._report.markup import code
from driftbot._report.steering import Advice

_MOST_STEPS = 3


def footer(plan: Plan, today: date) -> list[str]:
    never = _steps([steering.never(decision) for decision in plan.edited])
    return ways_out("these changes", _later(plan, today), never)


def ways_out(offer: str, later: str, never: str) -> list[str]:
    handing_over = (
        f"<sub>Close this pull request, and driftbot will not offer {offer} again. "
        "Push a commit to it, and driftbot leaves it to you. Otherwise updates rewrite the title and this "
        "text, so put notes in a comment.</sub>"
    )
    return ["---", handing_over, f"- **Later:** {later}\n- **Never:** {never}"]


def _later(plan: Plan, today: date) -> str:
    lifts = list(filter(steering.can_be_put_off, plan.edited))
    if not lifts:
        return (
            f"close this, and label it {code(RETRY_LABEL)} when you want it back. "
            f"({code('# Until: DATE')} above the pin would lift the pin on that day.)"
        )
    return _steps([steering.later(lift, plan.snapshot.rules[lift.pin], today) for lift in lifts])


def _steps(advice: Sequence[Advice]) -> str:
    """One piece of advice is given for each pin, and mostly they are all the same."""
    distinct = list(dict.fromkeys(advice))
    steps = []
    for each in distinct[:_MOST_STEPS]:
        steps.append(each.in_words("the pin" if advice.count(each) == 1 else "each pin", code))
    if len(distinct) > _MOST_STEPS:
        steps.append("and likewise for the others")
    return "; ".join(steps) + "."

"""The end of a pull request: how to say no, later and never."""

from collections.abc import Sequence
from datetime import date

from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._report import steering
from driftbot._report.markup import code

_HANDING_OVER = (
    "<sub>Close this pull request, and driftbot will not offer these changes again. "
    "Push a commit to it, and driftbot leaves it to you. Otherwise updates rewrite the title and this "
    "text, so put notes in a comment.</sub>"
)


def footer(plan: Plan, today: date) -> list[str]:
    never = f"write {code(steering.NEVER)} above {_the_pins(plan.edited)}."
    return ["---", _HANDING_OVER, f"- **Later:** {_later(plan, today)}\n- **Never:** {never}"]


def _later(plan: Plan, today: date) -> str:
    lifts = [d for d in plan.edited if d.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL)]
    if not lifts:
        return (
            f"close this, and label it {code(RETRY_LABEL)} when you want it back. "
            f"({code('# Until: DATE')} above the pin would lift the pin on that day.)"
        )
    pin, rule = lifts[0].pin, plan.snapshot.rules[lifts[0].pin]
    line = code(steering.later(lifts[0], rule, today))
    if steering.is_configured(rule):
        return f"set {line} for {code(pin.package)} under {code('pins')} in the config."
    return f"write {line} above {_the_pins(lifts)}."


def _the_pins(decisions: Sequence[Decision]) -> str:
    return "the pin" if len(decisions) == 1 else "each pin"

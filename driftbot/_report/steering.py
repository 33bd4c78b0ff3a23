"""The lines that tell driftbot "later" and "never" about a pin."""

from datetime import date, timedelta

from driftbot._pins.comments import TRIAL, Label, written
from driftbot._pins.pin import Pin
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.rule import Rule

NEVER = "# driftbot: ignore"
_A_WHILE = timedelta(days=90)


def is_configured(rule: Rule) -> bool:
    """Whether the config holds the pin's condition, so that a comment would not count."""
    return any(terms.configured for terms in rule.until)


def later(decision: Decision, rule: Rule, today: date) -> str:
    """The line that puts the lifting of this pin off. It is for the config if `is_configured`."""
    day = today + _A_WHILE
    if is_configured(rule):
        return f"until.date = {day}"
    # A date alone would lift the pin on that day, untried.
    condition = f"{TRIAL} after {day}" if decision.reason is Reason.ON_TRIAL else str(day)
    return until_line(decision.pin, condition)


def until_line(pin: Pin, condition: str) -> str:
    """The comment to write above the pin. It names the package where the line has several."""
    is_shared = any(entry.shares_comments for entry in pin.entries)
    return written(Label.UNTIL, condition, pin.package if is_shared else None)

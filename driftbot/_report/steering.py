"""What to write, and where, to tell driftbot "later" or "never" about a pin."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from driftbot._formats.interface import LocatedEntry, located
from driftbot._pins.comments import TRIAL, Label, written
from driftbot._pins.entry import Place
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.rule import Rule

_NEVER = "# driftbot: ignore"
_A_WHILE = timedelta(days=90)


class Advice(NamedTuple):
    """One line for a person to write."""

    line: str
    above: Place | None = None
    """Where it goes, if a comment directly above the pin would break a command or not be read."""
    config_entry: str | None = None
    """The package under `pins`, if the line is for the config."""
    is_for_each_line: bool = False
    """Whether the pin's lines have conditions of their own, so that one comment would not hold them all."""

    def in_words(self, pin: str, code: Callable[[str], str] = "`{}`".format) -> str:
        """`pin` is what the sentence calls it."""
        if self.config_entry:
            return f"set {code(self.line)} for {code(self.config_entry)} under {code('pins')} in the config"
        if self.is_for_each_line:
            return f"write {code(self.line)} above each of the package's lines"
        return f"write {code(self.line)} above {code(str(self.above)) if self.above else pin}"


def never(decision: Decision) -> Advice:
    return _comment(decision, _NEVER) or Advice('policy = "report"', config_entry=decision.package)


def can_be_put_off(decision: Decision) -> bool:
    """A pin that follows another place goes on doing so, whatever `Until:` it has."""
    is_its_own = decision.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL, Reason.LEFT_BEHIND)
    return is_its_own and decision.action is Action.DROP


def later(decision: Decision, rule: Rule, today: date) -> Advice:
    """How to put off the lifting of this pin."""
    day = today + _A_WHILE
    if any(terms.configured for terms in rule.until):
        # A comment would not count.
        return Advice(f"until.date = {day}", config_entry=decision.package)
    # A date alone would lift the pin on that day, untried.
    condition, keys = str(day), f'policy = "keep", until.date = {day}'
    if decision.reason is Reason.ON_TRIAL:
        condition, keys = f"{TRIAL} after {day}", f"{keys}, until.trial = true"
    if comment := until(decision, condition):
        return comment._replace(is_for_each_line=len(rule.until) > 1 and not comment.above)
    return Advice(f"{{ {keys} }}", config_entry=decision.package)


def until(decision: Decision, condition: str) -> Advice | None:
    """The comment names the package where others stand under it too. None where none can be written."""
    entry = _entry(decision)
    is_shared = entry is not None and entry.shares_comments
    return _comment(decision, written(Label.UNTIL, condition, decision.package if is_shared else None))


def _comment(decision: Decision, comment: str) -> Advice | None:
    entry = _entry(decision)
    if entry is None or entry.comment_position is None:
        return None
    row, indent, mark = entry.comment_position
    # In a script's metadata, the indent holds a comment sign of its own.
    line = " ".join([*indent.split(), mark + comment.removeprefix("#")])
    return Advice(line, None if row + 1 == entry.number else Place(entry.path, row + 1))


def _entry(decision: Decision) -> LocatedEntry | None:
    """The one on the line that the decision names."""
    for entry in decision.pin.entries:
        if (entry.path, entry.number) == (decision.file, decision.line):
            return located(entry)
    return None

"""Every kind of condition, and how an `until` as it was written becomes some of them."""

import re

from driftbot._conditions.date import DayHasCome
from driftbot._conditions.interface import CommentForm, Condition
from driftbot._conditions.probe import ProbePasses
from driftbot._conditions.pull_request import FixHasArrived
from driftbot._conditions.released import Released
from driftbot._config.schema import Until

CONDITIONS: dict[str, type[Condition]] = {
    "pr": FixHasArrived,
    "probe": ProbePasses,
    "date": DayHasCome,
    "released": Released,
}
"""A config's `Until:` comment says the first of its conditions that a comment can say."""


def comment_forms() -> list[CommentForm]:
    return [kind.form for kind in CONDITIONS.values() if kind.form]


def from_config(until: Until) -> list[Condition]:
    return [condition for kind in CONDITIONS.values() if (condition := kind.from_config(until))]


def from_comment(text: str) -> Condition | None:
    """The one condition that the text after `Until:` states, or None if it states none or several."""
    # Prose may follow, but a second condition must not be passed over in silence.
    if sum(len(re.findall(form.mark, text)) for form in comment_forms()) > 1:
        return None
    for kind in CONDITIONS.values():
        if condition := kind.from_comment(text):
            return condition
    return None

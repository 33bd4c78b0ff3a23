"""Every kind of condition, and how an `until` as it was written becomes some of them."""

import re

from driftbot._config.schema import Until
from driftbot._evidence.conditions.date import DayHasCome
from driftbot._evidence.conditions.interface import CommentForm, Condition
from driftbot._evidence.conditions.probe import ProbePasses
from driftbot._evidence.conditions.python import PythonsAre
from driftbot._evidence.conditions.reference import FixHasArrived, IssueIsFixed
from driftbot._evidence.conditions.released import Released
from driftbot._evidence.conditions.supports import PackageSupports
from driftbot._evidence.conditions.trial import CiPasses

CONDITIONS: dict[str, type[Condition]] = {
    "pr": FixHasArrived,
    "issue": IssueIsFixed,
    "probe": ProbePasses,
    "date": DayHasCome,
    "python": PythonsAre,
    "released": Released,
    "supports": PackageSupports,
    "trial": CiPasses,
}
"""They are asked in this order, so the trial, which waits for the others, stays last.

A comment is of the first kind that can read it.
"""

_JOINER = r"(\b(and|or|plus|as well as)\b|&|\|\|)"
_DATE_OR_PULL = r"\w#\d|/pull/\d|\d{4}-\d\d-\d\d"
_REMARK = rf"\((?!\s*{_JOINER})[^()]*\)|\b(see|because)\b[^,;]*"
_FATE = r"merged|land(s|ed)|fixed|closed|resolved|released|shipped|ships|published|backported|is (in|out)"
# What becomes of a reference is no second condition: "is merged and released".
_ITS_FATE = rf"^(\W*((and|or)\s+)?((is|has|been|gets|it)\s+)*({_FATE})\b)*"
_AFTERTHOUGHT = (
    r"^\W*(or (so|later|thereabouts)|and no (later|longer)"
    r"|and (then )?(remove|drop|unpin|revisit)( (it|this|the)( pin| cap)?)?)(?!\s*\w)"
)
_LEAD_IN = r"[\s,]*((also|then|once|when|until|after|if)\s+)*"


def comment_forms() -> list[CommentForm]:
    return [kind.form for kind in CONDITIONS.values() if kind.form]


def from_config(until: Until) -> list[Condition]:
    return _in_order([kind.from_config(until) for kind in CONDITIONS.values()])


def from_comments(texts: tuple[str, ...]) -> list[Condition]:
    """The conditions of those comments that state one."""
    return _in_order([from_comment(text) for text in texts])


def from_comment(text: str) -> Condition | None:
    """The one condition that the text after `Until:` states, or None if it states none or several."""
    if joins_conditions(text):
        return None
    for kind in CONDITIONS.values():
        if condition := kind.from_comment(text):
            return condition
    return None


def joins_conditions(text: str) -> bool:
    """Whether a second condition is joined on. Other prose may follow the first, and may cite an issue."""
    mark = "|".join(f"(?:{form.mark})" for form in comment_forms())
    first = re.match(mark, text, re.IGNORECASE)
    if first is None:
        return False
    rest = text[first.end() :]
    if re.search(_DATE_OR_PULL, rest):
        return True
    rest = re.sub(_REMARK, "", rest, flags=re.IGNORECASE)
    if FixHasArrived.from_comment(text):
        rest = re.sub(_ITS_FATE, "", rest, flags=re.IGNORECASE)
    rest = re.sub(_AFTERTHOUGHT, "", rest, flags=re.IGNORECASE)
    joined = (
        # Whatever is joined on directly is a condition, even one that only a person could judge.
        rf"^\W*{_JOINER}",
        rf"{_JOINER}{_LEAD_IN}({mark})",
        rf"^[\s,;/|+]+({mark})\W*$",
    )
    return any(re.search(pattern, rest, re.IGNORECASE) for pattern in joined)


def _in_order(conditions: list[Condition | None]) -> list[Condition]:
    return [found for kind in CONDITIONS.values() for found in conditions if found and type(found) is kind]

"""`until.date`: the pin goes on a given day."""

import re
from collections.abc import Iterator
from datetime import date
from typing import ClassVar, Self

from driftbot._config.schema import Until
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._policy.until import Answer, Evidence
from driftbot._util.fact import Fact


class DayChecked(Fact, frozen=True):
    """Whether the awaited day has come."""

    day: date
    has_come: bool


class DayHasCome(Fact, frozen=True):
    """It is met from this day on, in UTC."""

    form: ClassVar[CommentForm | None] = CommentForm("2027-03-01", r"\d{4}-\d\d-\d\d")

    day: date

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls(until.date) if until.date else None

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        found = re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?![\w-])", text)
        try:
            return cls(date.fromisoformat(found[0])) if found else None
        except ValueError:
            return None

    def words(self) -> Words:
        return Words(comment=str(self.day), awaited=self)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        has_come = context.services.today >= self.day
        yield Evidence(Answer.YES if has_come else Answer.NO, DayChecked(self.day, has_come))

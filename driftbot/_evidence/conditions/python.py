"""`until.python`: the pin goes when the project no longer tests the Pythons that need it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from driftbot._config.schema import Until
from driftbot._evidence.conditions.installed import tested_cells
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR, versioned
from driftbot._pins.values import Value, value_of
from driftbot._policy.until import Answer, Evidence
from driftbot._util.words import listed


@dataclass(frozen=True)
class PythonsAre:
    """It is met when every tested Python is in the range."""

    form: ClassVar[CommentForm | None] = CommentForm("python>=3.11", rf"python{OPERATOR}")

    wanted: Value

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls(value_of(until.python)) if until.python else None

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        line = versioned(text)
        return cls(line.value) if line and line.package == "python" else None

    def words(self) -> Words:
        return Words(awaited=f"every tested Python is `{self.wanted}`")

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        # As in a marker's `python_version`, 3.10 is not `>3.10`, whichever patch release CI has.
        tested = list(dict.fromkeys(cell.version for cell in tested_cells(context)))
        outside = [version for version in tested if not self.wanted.specifiers.contains(version)]
        pythons = context.snapshot.auto.pythons
        if pythons and pythons.is_a_guess and not outside:
            yield Evidence(
                Answer.UNKNOWN, "nothing says which Pythons are tested; write `python` in the config"
            )
        elif not tested:
            yield Evidence(Answer.UNKNOWN, "no Python is tested")
        elif outside:
            yield Evidence(Answer.NO, f"the tests still run on Python {listed(outside)}")
        else:
            yield Evidence(Answer.YES, f"every tested Python ({', '.join(tested)}) is `{self.wanted}`")

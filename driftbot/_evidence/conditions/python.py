"""`until.python`: the pin goes when the project no longer tests the Pythons that need it."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Self

from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.installed import CannotRead
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR, versioned
from driftbot._pins.values import Value, value_of
from driftbot._policy.until import Answer, Evidence, Unasked
from driftbot._util.fact import Fact


class PythonsOutside(Fact, frozen=True):
    """These Pythons are not in the range."""

    pythons: tuple[str, ...]
    stated_in: str | None = None
    """The file that says that the project supports them. None stands for the tested ones."""


class PythonsInside(Fact, frozen=True):
    """The tested Pythons are in the range, or where none is tested, the oldest that the project supports."""

    wanted: Value
    pythons: tuple[str, ...]
    stated_in: str | None = None


class PythonsAre(Fact, frozen=True):
    """It is met when every tested Python is in the range, and the nearest project supports no older one."""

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
        return Words(awaited=self)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        project = context.environments.project(context.target)
        tested = [cell.version for cell in context.environments.cells(context.target)]
        found = context.snapshot.auto.pythons
        is_a_guess = found is not None and found.is_a_guess
        floor = self.wanted.floor
        older = [python for python in project.pythons if floor and Version(python) <= floor]
        if project.fault:
            yield Evidence(Answer.UNKNOWN, CannotRead(project.fault))
        elif outside := self._outside(older):
            yield Evidence(Answer.NO, PythonsOutside(outside[:1], project.pythons_stated_in))
        elif outside := self._outside(tested):
            yield Evidence(Answer.NO, PythonsOutside(outside))
        elif tested and not is_a_guess:
            yield Evidence(Answer.YES, PythonsInside(self.wanted, tuple(dict.fromkeys(tested))))
        elif project.pythons and not self._outside(project.pythons):
            yield Evidence(
                Answer.YES, PythonsInside(self.wanted, project.pythons[:1], project.pythons_stated_in)
            )
        else:
            yield Evidence(Answer.UNKNOWN, Unasked.NO_TESTED_PYTHON)

    def _outside(self, pythons: Iterable[str]) -> tuple[str, ...]:
        # As in a marker's `python_version`, 3.10 is not `>3.10`, whichever patch release CI has.
        return tuple(python for python in dict.fromkeys(pythons) if python not in self.wanted.specifiers)

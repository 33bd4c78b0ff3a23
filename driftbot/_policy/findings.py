"""Findings: what a person should know about the files as they were read. They change nothing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from driftbot._config.finding_kinds import FindingKind as FindingKind
from driftbot._pins.cells import Cell
from driftbot._pins.pin import Pin, Place


class Fact(ABC):
    """What was found, as fields. Each sort is a frozen dataclass beside the code that finds it."""

    @abstractmethod
    def describe(self) -> str:
        """The fact in words. Only reports call this, and nothing parses the result."""

    def summary(self) -> str:
        """The words without what `advice` repeats."""
        return self.describe()

    def advice(self) -> str | None:
        """What to do, as an imperative clause in lower case, if the fields say more than the kind."""
        return None

    @property
    def fails_install(self) -> bool:
        """Whether an install fails outright, where the kind alone does not say."""
        return False

    @property
    def parties(self) -> frozenset[str]:
        """For a conflict among one list's pins, their packages. Each has a finding with this fact."""
        return frozenset()

    @property
    def starts_with_package(self) -> bool:
        """Whether the words begin with the package's name, so that a report need not repeat it."""
        return False


@dataclass(frozen=True)
class Stuck(Fact):
    """A managed pin cannot move without a person."""

    why: str
    way_out: str | None = None

    def describe(self) -> str:
        return self.why

    def advice(self) -> str | None:
        return self.way_out


@dataclass(frozen=True)
class Finding:
    """One fact, with the package, branch, cells and place that it concerns."""

    kind: FindingKind
    package: str
    where: str
    cells: tuple[Cell, ...]
    fact: Fact
    pin: Pin | None = None
    """The target's pin, if one has a part in this."""
    place: Place | None = None
    """Its place in the target, if that is not the pin's."""
    is_mended: bool = False
    """Whether the plan's own edit ends it, so that there is nothing else to do."""

    @property
    def detail(self) -> str:
        return self.fact.describe()

    @property
    def file(self) -> str | None:
        """The place in the target that it is about, if there is one."""
        return self._place.path if self._place else None

    @property
    def line(self) -> int | None:
        return self._place.number if self._place else None

    @property
    def _place(self) -> Place | None:
        if self.place or self.pin is None:
            return self.place
        return self.pin.place


@dataclass(frozen=True)
class Unreadable(Fact):
    """A file that may hold pins could not be parsed."""

    cause: str

    def describe(self) -> str:
        return self.cause


def unreadable(path: str, cause: str, where: str) -> Finding:
    return Finding(FindingKind.UNREADABLE, "", where, (), Unreadable(cause), place=Place(path, None))


def stuck(pin: Pin | None, where: str, why: str, advice: str | None = None) -> Finding:
    return Finding(FindingKind.STUCK, pin.package if pin else "", where, (), Stuck(why, advice), pin)

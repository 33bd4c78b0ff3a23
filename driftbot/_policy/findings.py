"""Findings: what a person should know about the files as they were read. They change nothing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum

from driftbot._pins.cells import Cell
from driftbot._pins.pin import Pin


class FindingKind(StrEnum):
    """The kinds are part of the JSON format, and `--fail-on` takes them."""

    CONFLICT = "conflict"
    OVERRIDDEN = "overridden"
    LOOSE = "loose"
    DISAGREEMENT = "disagreement"
    MARKER_GAP = "marker-gap"
    MARKER_OVERLAP = "marker-overlap"
    STUCK = "stuck"
    NO_WHEEL = "no-wheel"
    REQUIRES_PYTHON = "requires-python"
    YANKED = "yanked"
    NO_RELEASE = "no-release"
    UNRESOLVABLE = "unresolvable"
    INSTALLABLE_AGAIN = "installable-again"
    INDEX_OPTION = "index-option"


class Fact(ABC):
    """What was found, as fields. Each sort is a frozen dataclass beside the code that finds it."""

    @abstractmethod
    def describe(self) -> str:
        """The fact in words. Only reports call this, and nothing parses the result."""

    @property
    def starts_with_package(self) -> bool:
        """Whether the words begin with the package's name, so that a report need not repeat it."""
        return False


@dataclass(frozen=True)
class Stuck(Fact):
    """A managed pin cannot move without a person."""

    why: str

    def describe(self) -> str:
        return self.why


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

    @property
    def detail(self) -> str:
        return self.fact.describe()

    @property
    def file(self) -> str | None:
        """The place in the target that it is about, if there is one."""
        return self.pin.parts[0][0].path if self.pin else None

    @property
    def line(self) -> int | None:
        return self.pin.parts[0][0].number if self.pin else None


def stuck(pin: Pin | None, where: str, why: str) -> Finding:
    return Finding(FindingKind.STUCK, pin.package if pin else "", where, (), Stuck(why), pin)

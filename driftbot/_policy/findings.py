"""Findings: what a person should know about the files as they were read. They change nothing."""

from msgspec import Struct

from driftbot._config.finding_kinds import FindingKind as FindingKind
from driftbot._pins.cells import Cell
from driftbot._pins.entry import Place
from driftbot._pins.pin import Pin
from driftbot._util.fact import Fact, Why


class Stuck(Fact, frozen=True):
    """A managed pin cannot move without a person."""

    why: Why


class Finding(Struct, frozen=True):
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


class Unreadable(Fact, frozen=True):
    """A file that may hold pins could not be parsed."""

    cause: str
    has_comments: bool = False
    """Whether it holds an `Until:`, `Source:` or `Mirror:` comment, on which someone relies."""


def stuck(pin: Pin | None, where: str, why: Why) -> Finding:
    return Finding(FindingKind.STUCK, pin.package if pin else "", where, (), Stuck(why), pin)

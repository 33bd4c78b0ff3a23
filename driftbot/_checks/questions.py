"""What the install check asks: can these pins be installed together in this cell?"""

from collections.abc import Mapping
from typing import NamedTuple

from driftbot._formats.listing import Listing
from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.pin import Pin
from driftbot._pins.values import Value


class Need(NamedTuple):
    """One pin in one cell."""

    package: str
    value: Value
    extras: tuple[str, ...] = ()
    constraint: bool = False
    """It only limits the package's versions, and does not ask for the package."""
    opaque: bool = False
    """It comes from a URL or hides behind a variable, so the index has no say."""

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return f"{self.package}{extras}{self.value.text}"


class Question(NamedTuple):
    """All that one list needs in one cell. Equal questions are answered once."""

    cell: Cell
    needs: tuple[Need, ...]

    def with_values(self, values: Mapping[str, Value | None]) -> "Question":
        """The question with other values for some packages. None takes a package out."""
        needs = []
        for need in self.needs:
            value = values.get(need.package, need.value)
            if value is not None:
                needs.append(need._replace(value=value))
        return Question(self.cell, tuple(needs))


def question_of(listing: Listing, cell: Cell, matrix: Matrix) -> Question:
    needs = []
    for package, pin in sorted(listing.pins.items()):
        if pin.unreadable(matrix):
            needs.append(Need(package, Value(""), opaque=True))
        elif value := pin.values(matrix).get(cell):
            needs.append(Need(package, value, _extras(pin, cell, matrix), pin.constraint))
    return Question(cell, tuple(needs))


def _extras(pin: Pin, cell: Cell, matrix: Matrix) -> tuple[str, ...]:
    extras: set[str] = set()
    for line in pin.lines:
        if line.extras and cell in line.cells(matrix):
            extras |= line.extras
    return tuple(sorted(extras))

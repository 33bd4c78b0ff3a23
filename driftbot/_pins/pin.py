"""A pin: all the lines of one package."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.comments import Annotations, read_annotations
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.markers import cells_where
from driftbot._pins.values import Values, value_of


def values_of(lines: Iterable[Line], matrix: Matrix) -> Values:
    """The lines' intersection in each cell where any of them holds."""
    specifiers: dict[Cell, tuple[str, ...]] = dict.fromkeys(matrix, ())
    for line in lines:
        for cell in line.cells(matrix):
            specifiers[cell] += (line.specifier,)
    return {cell: value_of(*found) for cell, found in specifiers.items() if found}


@dataclass(frozen=True, eq=False)
class Pin:
    """All the lines of one package."""

    package: str
    entries: tuple[Entry, ...]
    _values: dict[Matrix, Values] = field(default_factory=dict, repr=False)

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(entry.line for entry in self.entries)

    @property
    def constraint(self) -> bool:
        """Whether the package is only constrained, and not asked for."""
        return all(entry.constraint for entry in self.entries)

    @cached_property
    def parts(self) -> tuple[tuple[Entry, ...], ...]:
        """The entries by the file or array that they stand in, the one that an edit goes to first."""
        parts: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            parts.setdefault((entry.path, entry.section), []).append(entry)
        return tuple(
            sorted(
                map(tuple, parts.values()),
                key=lambda part: (
                    not any(entry.line.value.exact for entry in part),
                    not _versioned(part),
                    not read_annotations(part[0].comments),
                ),
            )
        )

    @cached_property
    def annotations(self) -> Annotations:
        return read_annotations(comment for part in reversed(self.parts) for comment in part[0].comments)

    def values(self, matrix: Matrix) -> Values:
        """Its value in each cell that lists it. Means nothing if the pin is `unreadable`."""
        if (values := self._values.get(matrix)) is None:
            values = values_of(self.lines, matrix)
            if not self.constraint and any(entry.constraint for entry in self.entries):
                asked = values_of((entry.line for entry in self.entries if not entry.constraint), matrix)
                values = {cell: values[cell] for cell in asked}
            self._values[matrix] = values
        return values

    @property
    def opaque(self) -> str | None:
        """What hides its version, if anything does: "a URL" or "a variable"."""
        return next((line.opaque for line in self.lines if line.opaque), None)

    def unreadable(self, matrix: Matrix) -> str | None:
        """What keeps its values from being known."""
        for line in self.lines:
            if line.opaque:
                return line.opaque
            if line.marker and cells_where(line.marker, matrix) is None:
                return f"a marker that a Python version and a platform do not settle ({line.marker})"
        return None

    @property
    def scattered(self) -> bool:
        """Whether more than one file or group limits its versions."""
        return sum(map(_versioned, self.parts)) > 1

    def uneditable(self, matrix: Matrix) -> str | None:
        """What keeps it from being edited."""
        for entry in self.entries:
            if entry.obstacle:
                return entry.obstacle
        return self.unreadable(matrix)


def _versioned(entries: Iterable[Entry]) -> bool:
    return any(not entry.line.value.bare for entry in entries)

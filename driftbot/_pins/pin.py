"""A pin: all the lines of one package."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct, field

from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.comments import Annotations
from driftbot._pins.deliberate import Deliberate
from driftbot._pins.entry import Entry, Place
from driftbot._pins.line import Line
from driftbot._pins.markers import reach_of
from driftbot._pins.values import Values, value_of


class Generator(Struct, frozen=True):
    """What a generated file's header says of its making."""

    inputs: tuple[str, ...]
    """The files to edit in its place."""


def values_of(lines: Iterable[Line], matrix: Matrix) -> Values:
    """The lines' intersection in each cell where any of them holds, and none leaves that in doubt."""
    specifiers: dict[Cell, tuple[str, ...]] = dict.fromkeys(matrix, ())
    unsettled: set[Cell] = set()
    for line in lines:
        reach = reach_of(line.marker, matrix)
        unsettled |= reach.unsettled
        for cell in reach.holds:
            specifiers[cell] += (line.specifier,)
    return {cell: value_of(*found) for cell, found in specifiers.items() if found and cell not in unsettled}


class Pin(Struct, frozen=True, eq=False, dict=True):
    """All the lines of one package in a list and in what it includes."""

    package: str
    entries: tuple[Entry, ...]
    """There are none for a package that a mirror is still to add."""
    generators: Mapping[str, Generator] = field(default_factory=dict)
    """Those of the list's files that a program wrote."""
    home: str = ""
    """For a pin with no entries, the file that it would be added to."""

    @cached_property
    def _values(self) -> dict[Matrix, Values]:
        return {}

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        return tuple(entry.line for entry in self.entries)

    @property
    def constraint(self) -> bool:
        """Whether the package is only constrained, and not asked for."""
        return bool(self.entries) and all(entry.constraint for entry in self.entries)

    @cached_property
    def parts(self) -> tuple[tuple[Entry, ...], ...]:
        """The entries by the file or section that they stand in, the one that an edit goes to first."""
        parts: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            parts.setdefault((entry.path, entry.section), []).append(entry)
        return tuple(sorted(map(tuple, parts.values()), key=_claim_to_edits, reverse=True))

    @cached_property
    def place(self) -> Place:
        """Where an edit goes."""
        if not self.entries:
            return Place(self.home, None)
        return self.parts[0][0].place

    @property
    def generated(self) -> Generator | None:
        """Set if a program wrote the file that an edit would go to."""
        return self.generators.get(self.place.path)

    @property
    def deliberate(self) -> Deliberate | None:
        """Why the lines that an edit would go to are there to differ, if they are."""
        entries = self.parts[0] if self.entries else ()
        return next((entry.deliberate for entry in entries if entry.deliberate), None)

    @cached_property
    def is_ignored(self) -> bool:
        return any(entry.is_ignored for entry in self.entries)

    @property
    def stands_apart(self) -> bool:
        """Whether its version says nothing of what the package's other places should have."""
        return self.is_ignored or self.deliberate is not None

    @cached_property
    def annotations(self) -> Annotations:
        """The `Source:` above its first line, and every `Until:` that governs any of its lines."""
        sources = (part[0].annotations.source for part in self.parts)
        until: list[str] = []
        for entry in self.entries:
            until += entry.annotations.until
            if entry.inline_until:
                until.append(entry.inline_until.text)
        return Annotations(next(filter(None, sources), None), tuple(until))

    def values(self, matrix: Matrix) -> Values:
        """Its value in each settled cell that lists it. It means nothing if the pin is `opaque`."""
        if matrix not in self._values:
            values = values_of(self.lines, matrix)
            if not self.constraint and any(entry.constraint for entry in self.entries):
                asked = values_of((entry.line for entry in self.entries if not entry.constraint), matrix)
                values = {cell: value for cell, value in values.items() if cell in asked}
            self._values[matrix] = values
        return self._values[matrix]

    def unsettled(self, matrix: Matrix) -> frozenset[Cell]:
        """The cells that say too little to tell whether one of its markers holds."""
        return frozenset().union(*(reach_of(line.marker, matrix).unsettled for line in self.lines))

    @cached_property
    def opaque(self) -> str | None:
        """What hides its version, if anything does: "a URL" or "a variable"."""
        return next((line.opaque for line in self.lines if line.opaque), None)

    def unreadable(self, matrix: Matrix) -> str | None:
        """What keeps its value from being known in some cell."""
        if self.opaque:
            return self.opaque
        for line in self.lines:
            if reach_of(line.marker, matrix).unsettled:
                return f"a marker that a Python version and a platform do not settle ({line.marker})"
        return None

    @property
    def scattered(self) -> bool:
        """Whether more than one file or group limits its versions."""
        return len([part for part in self.parts if _is_versioned(part)]) > 1

    @property
    def obstacle(self) -> str | None:
        """What its lines carry that stands in an edit's way: hashes, a URL or a variable."""
        return next((entry.obstacle for entry in self.entries if entry.obstacle), self.opaque)


def _is_versioned(entries: Iterable[Entry]) -> bool:
    return any(not entry.line.value.bare for entry in entries)


def _claim_to_edits(part: tuple[Entry, ...]) -> tuple[bool, bool, bool]:
    """An exact pin counts most, then any version, then a comment of driftbot's."""
    is_exact = any(entry.line.value.exact for entry in part)
    return is_exact, _is_versioned(part), bool(part[0].annotations)

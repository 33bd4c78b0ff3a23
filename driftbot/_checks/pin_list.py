"""A list of pins as the install check sees it: with all that it includes, and with or without some edits."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

from driftbot._checks.questions import Need, Question, passed_over
from driftbot._formats.listing import Listing
from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.drop import only_constrains
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line, parse_line
from driftbot._pins.pin import Pin


class PinList:
    """The pins that one `pip install` is given, and the question that they make in each cell."""

    def __init__(
        self,
        pins: Mapping[str, Pin],
        matrix: Matrix,
        listing: Listing | None = None,
        stand_ins: Collection[str] = (),
    ) -> None:
        """`listing` is what the pins were read from, if they stand in a file. See `with_stand_ins`."""
        self.pins = pins
        self.stand_ins = stand_ins
        self._matrix = matrix
        self._listing = listing
        self._documents = listing.whole.documents if listing else {}
        self._questions: dict[Cell, Question] = {}

    @classmethod
    def of_listing(cls, listing: Listing, matrix: Matrix) -> Self:
        return cls(listing.whole.pins, matrix, listing)

    @classmethod
    def of_companion(cls, listing: Listing, matrix: Matrix) -> Self:
        """A list in `installed_with`. One that is named as a constraints file asks for no package."""
        pins = {}
        for package, pin in listing.whole.pins.items():
            entries = (replace(entry, constraint=only_constrains(entry)) for entry in pin.entries)
            pins[package] = Pin(package, tuple(entries))
        return cls(pins, matrix, listing)

    @classmethod
    def of_requirement(cls, text: str, matrix: Matrix) -> Self:
        """A requirement in the config, whose place is its key."""
        line = parse_line(text)
        return cls({line.package: Pin(line.package, (_unplaced(line, "installed_with"),))}, matrix)

    @cached_property
    def with_stand_ins(self) -> "PinList":
        """The list in which the index's release stands in for each pin that comes from elsewhere.

        Another index or conda has its own wheels, but mostly with the same needs, which is what clashes.
        """
        moved = {}
        for package, pin in self.pins.items():
            if not all(entry.on_index for entry in pin.entries):
                moved[package] = Pin(package, tuple(replace(entry, on_index=True) for entry in pin.entries))
        return PinList({**self.pins, **moved}, self._matrix, self._listing, set(moved)) if moved else self

    def question(self, cell: Cell) -> Question:
        if cell not in self._questions:
            needs = (_need(self.pins[package], cell, self._matrix) for package in sorted(self.pins))
            names_an_index = any(document.index_options for document in self._documents.values())
            has_own_index = names_an_index or bool(self.stand_ins)
            self._questions[cell] = Question(cell, tuple(filter(None, needs)), has_own_index)
        return self._questions[cell]

    def after(self, edits: Iterable[Edit]) -> "PinList":
        """The list after the edits, which may come from any list that shares a file with it."""
        changed: dict[str, Pin] = {}
        for edit in edits:
            package = edit.pin.package
            pin = changed.get(package) or self.pins.get(package) or Pin(package, ())
            entries = _entries_after(pin, edit)
            if edit.addition and edit.pin.home in self._documents:
                entries += tuple(_unplaced(line, edit.pin.home) for line in edit.addition.lines)
            if entries != pin.entries:
                changed[package] = Pin(package, entries)
        if not changed:
            return self
        pins = {package: pin for package, pin in {**self.pins, **changed}.items() if pin.entries}
        return PinList(pins, self._matrix, self._listing)


def _unplaced(line: Line, path: str) -> Entry:
    """An entry that has no line number."""
    return Entry(line=line, path=path, first=-1, last=-1)


def _need(pin: Pin, cell: Cell, matrix: Matrix) -> Need | None:
    is_on_index = all(entry.on_index for entry in pin.entries)
    if pin.opaque or not is_on_index or cell in pin.unsettled(matrix):
        return passed_over(pin.package)
    value = pin.values(matrix).get(cell)
    if value is None:
        return None
    extras: set[str] = set()
    for line in pin.lines:
        if line.extras and cell in line.cells(matrix):
            extras |= line.extras
    return Need(pin.package, value, tuple(sorted(extras)), pin.constraint)


def _entries_after(pin: Pin, edit: Edit) -> tuple[Entry, ...]:
    slots = {place_of(entry): lines for entry, lines in edit.slots.items()}
    entries = []
    for entry in pin.entries:
        for line in slots.get(place_of(entry), [entry.line]):
            entries.append(replace(entry, line=line))
    return tuple(entries)


def place_of(entry: Entry) -> object:
    """Tells a requirement in a file from all others, whichever list it was read for."""
    return entry.path, entry.section, entry.first, entry.line

"""Some lists that are installed together, from which each cell's environment is made."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from driftbot._pins.cells import Cell
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.environment import (
    USUAL_SETTINGS,
    Environment,
    InstallSettings,
    Requirement,
    may_hold,
    passed_over,
)
from driftbot._pins.line import Line, parse_line
from driftbot._pins.markers import reach_of
from driftbot._pins.pin import Pin
from driftbot._pins.values import value_of
from driftbot._util.records import replace


class PinSet(Struct, frozen=True, eq=False, dict=True):
    """The pins that one install is given, by package."""

    pins: Mapping[str, Pin]
    settings: InstallSettings = USUAL_SETTINGS
    paths: Collection[str] = ()
    """The files that they were read from."""
    stand_ins: Collection[str] = ()
    """See `with_stand_ins`."""

    @cached_property
    def _environments(self) -> dict[Cell, Environment]:
        return {}

    @classmethod
    def of_entries(
        cls, entries: Iterable[Entry], settings: InstallSettings, paths: Collection[str] = ()
    ) -> "PinSet":
        """A line that comes twice, as from a file that two lists include, counts once."""
        by_package: dict[str, dict[object, Entry]] = {}
        for entry in entries:
            own = by_package.setdefault(entry.line.package, {})
            if identity_of(entry) not in own or not entry.constraint:
                own[identity_of(entry)] = entry
        pins = {package: Pin(package, tuple(own.values())) for package, own in by_package.items()}
        return cls(pins, settings, paths)

    @classmethod
    def of_requirement(cls, text: str) -> "PinSet":
        """A requirement in the config, whose place is its key."""
        return cls.of_entries([unplaced(parse_line(text), "installed_with")], InstallSettings())

    @property
    def entries(self) -> list[Entry]:
        return [entry for pin in self.pins.values() for entry in pin.entries]

    def entries_of(self, package: str) -> tuple[Entry, ...]:
        return self.pins[package].entries if package in self.pins else ()

    def joined(self, others: Sequence["PinSet"]) -> "PinSet":
        """These and the others in one install. A package that any of them takes from elsewhere stays so."""
        if not others:
            return self
        entries, settings, paths = self.entries, self.settings, set(self.paths)
        for other in others:
            entries += other.entries
            settings = settings.joined(other.settings, other.pins)
            paths.update(other.paths)
        return PinSet.of_entries(entries, settings, paths)

    @cached_property
    def with_stand_ins(self) -> "PinSet":
        """The set where the index's release stands in for each pin from conda or an extra index.

        Those have wheels of their own, but mostly with the same requirements, which is what clashes.
        """
        moved = {}
        for package, pin in self.pins.items():
            if any(entry.is_conda or entry.index_options for entry in pin.entries):
                moved[package] = Pin(package, tuple(replace(entry, on_index=True) for entry in pin.entries))
        if not moved:
            return self
        settings = self.settings._replace(has_extra_index=True)
        return PinSet({**self.pins, **moved}, settings, self.paths, set(moved))

    def lines_for(self, package: str, cell: Cell) -> list[Entry]:
        """The package's lines that may hold in the cell. An override leaves only constraints beside it."""
        entries = self.entries_of(package)
        holding = [entry for entry in entries if may_hold(entry.line, cell)]
        if any(entry.is_override for entry in holding):
            return [entry for entry in holding if entry.constraint]
        return holding

    def environment(self, cell: Cell) -> Environment:
        if cell not in self._environments:
            requirements = (self._requirement(pin, cell) for pin in self.pins.values())
            self._environments[cell] = Environment(cell, tuple(filter(None, requirements)), self.settings)
        return self._environments[cell]

    def after(self, edits: Iterable[Edit]) -> "PinSet":
        """The set after the edits, which may come from any list that shares a file with it."""
        result = self
        for edit in edits:
            added: list[Entry] = []
            if edit.addition and edit.pin.home in self.paths:
                added = [unplaced(line, edit.pin.home) for line in edit.addition.lines]
            result = result.with_lines(edit.pin.package, edit.slots, added)
        return result

    def with_lines(
        self, package: str, lines: Mapping[Entry, Sequence[Line]], added: Sequence[Entry] = ()
    ) -> "PinSet":
        """The set with other lines in the places of some of the package's; itself if nothing changes."""
        old = self.entries_of(package)
        by_place = {identity_of(entry): new for entry, new in lines.items()}
        entries = []
        for entry in old:
            entries += [replace(entry, line=line) for line in by_place.get(identity_of(entry), [entry.line])]
        if (*entries, *added) == old:
            return self
        pins = {**self.pins, package: Pin(package, (*entries, *added))}
        return PinSet({name: pin for name, pin in pins.items() if pin.entries}, self.settings, self.paths)

    def is_on_an_index(self, entry: Entry) -> bool:
        """Whether the line is installed from an index, be it the usual one or one in the settings."""
        if entry.on_index or entry.is_conda:
            return entry.on_index
        has_source = any(package == entry.line.package for package, _ in self.settings.sources)
        return has_source or (bool(entry.index_options) and self.settings.main_index is not None)

    def _requirement(self, pin: Pin, cell: Cell) -> Requirement | None:
        is_on_an_index = all(map(self.is_on_an_index, pin.entries))
        is_unsettled = any(reach_of(line.marker, (cell,)).unsettled for line in pin.lines)
        if pin.opaque or not is_on_an_index or is_unsettled:
            return passed_over(pin.package)
        holding = [entry for entry in pin.entries if may_hold(entry.line, cell)]
        if not holding:
            return None
        return Requirement(
            pin.package,
            value_of(*(entry.line.specifier for entry in self.lines_for(pin.package, cell))),
            tuple(sorted({extra for entry in holding for extra in entry.line.extras})),
            constraint=all(entry.constraint for entry in holding),
            override=any(entry.is_override for entry in holding),
        )


def unplaced(line: Line, path: str) -> Entry:
    """An entry that has no line number."""
    return Entry(line=line, path=path, first=-1, last=-1)


def identity_of(entry: Entry) -> object:
    """Tells a requirement in a file from all others, whichever list it was read for."""
    return entry.path, entry.section, entry.first, entry.line

"""Which lines a pin should have: versions change, the cells and extras do not."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from driftbot._pins.cells import EVERYWHERE, Cell, Matrix, grouped, on_every_platform, python_order
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.markers import narrowed, only_python
from driftbot._pins.pin import values_of
from driftbot._pins.values import Values, same_values, value_of

Rewrite = tuple[tuple[Line, ...], ...]
"""For each of the pin's entries, the lines that take its place."""


def with_values(
    entries: Sequence[Entry], wanted: Values, matrix: Matrix, source: Sequence[Line] = ()
) -> Rewrite:
    """Give the cells in `wanted` those values, with the source's own lines where that comes out right."""
    lines = [entry.line for entry in entries]
    had = values_of(lines, matrix)
    changes = {cell: value for cell, value in wanted.items() if cell not in had or not value.same(had[cell])}
    if source and not any(entry.attachment for entry in entries):
        copied = _copied(lines, changes, matrix, source)
        if copied and same_values(values_of(flatten(copied), matrix), {**had, **changes}):
            return copied
    slots = [_split(line, changes, matrix) for line in lines]
    if spared := _clashes(lines, flatten(tuple(slots)), matrix):
        wider = tuple(sorted((*matrix, *spared), key=lambda cell: python_order(cell.python)))
        slots = [_split(line, changes, wider) for line in lines]
    # Another file asks for the package in these cells, and this one holds its versions.
    for value, cells in grouped({cell: value for cell, value in changes.items() if cell not in had}).items():
        if not value.bare:
            slots[-1] += (
                Line(lines[0].package, lines[0].package, value.text).with_marker(narrowed("", cells, matrix)),
            )
    return _without_repeats(slots)


def unpinned(entries: Sequence[Entry], matrix: Matrix) -> Rewrite:
    """The bare name, for the same cells."""
    lines = [entry.line.with_value(value_of()) for entry in entries]
    alike = len({(entry.line.extras, entry.attachment) for entry in entries}) == 1
    # One marker on every line, such as `platform_machine != "s390x"`, is not there to choose a version.
    deliberate = len({line.marker for line in lines}) == 1 and not only_python(lines[0].marker)
    deliberate = deliberate or _widens(lines, [lines[0].with_marker("")], matrix)
    if alike and not deliberate and len(values_of(lines, matrix)) == len(matrix):
        return ((lines[0].with_marker(""),), *(() for _ in lines[1:]))
    return _without_repeats([(line,) for line in lines])


def flatten(rewrite: Rewrite) -> list[Line]:
    return [line for slot in rewrite for line in slot]


def _split(line: Line, changes: Values, matrix: Matrix, without: Collection[Cell] = ()) -> tuple[Line, ...]:
    """The line with its new value, as several lines if its cells no longer agree."""
    holds = line.cells(matrix)
    among = tuple(cell for cell in matrix if cell in holds)
    if not among:
        return (line,)
    groups = grouped({cell: changes.get(cell, line.value) for cell in among if cell not in without})
    return tuple(
        line.with_value(value).with_marker(narrowed(line.marker, cells, among))
        if len(cells) < len(among)
        else line.with_value(value)
        for value, cells in groups.items()
    )


def _clashes(old: Sequence[Line], new: Sequence[Line], matrix: Matrix) -> list[Cell]:
    """Untested cells where the new lines contradict each other and the old did not, the nearest only."""
    if len(old) < 2:
        return []
    before, after = values_of(old, EVERYWHERE), values_of(new, EVERYWHERE)
    tested = {Cell(cell.version, cell.platform) for cell in matrix}
    cells = [
        cell
        for cell, value in after.items()
        if cell not in tested and value.range.is_empty and cell in before and not before[cell].range.is_empty
    ]
    near = {part for cell in tested for part in cell}
    return [cell for cell in cells if not near.isdisjoint(cell)] or cells


def _copied(lines: list[Line], changes: Values, matrix: Matrix, source: Sequence[Line]) -> Rewrite | None:
    """The source's lines, beside what is left of the target's for the cells that they do not cover."""
    if len({line.extras for line in lines}) > 1:
        return None
    own = lines[0]
    pinned = values_of((line for line in source if not line.value.bare), EVERYWHERE)
    copies = [
        line if line.extras == own.extras else replace(line, head=own.head, extras=own.extras)
        for line in source
        if not (line.value.bare and line.cells(EVERYWHERE) <= pinned.keys())
    ]
    if _widens(lines, copies, matrix):
        return None
    covered = values_of(copies, matrix).keys()
    offered = values_of(copies, EVERYWHERE)
    reach = offered.keys()
    slots: list[tuple[Line, ...]] = []
    for line in lines:
        superseded = not line.cells(matrix) and not line.cells(EVERYWHERE).isdisjoint(reach)
        if superseded and any(
            offered[c].admits_less_than(line.value) for c in reach & line.cells(EVERYWHERE)
        ):
            return None
        slots.append(() if superseded else _split(line, changes, matrix, without=covered))
    if any(
        not line.value.bare and not line.cells(EVERYWHERE).isdisjoint(reach) for line in flatten(tuple(slots))
    ):
        return None
    # Each copy goes where the line for its cells stood, so that comments between the lines still fit.
    places = [index for index, line in enumerate(lines) if slots[index] != (line,)] or [len(lines) - 1]
    place = places[0]
    for number, copy in enumerate(copies):
        fitting = (i for i in places if i >= place and lines[i].cells(EVERYWHERE) & copy.cells(EVERYWHERE))
        place = next(fitting, place) if number else place
        slots[place] += (copy,)
    return _without_repeats(slots)


def _widens(old: Sequence[Line], new: Sequence[Line], matrix: Matrix) -> bool:
    """Whether the new lines install the package on a platform, tested or not, that the old leave out."""
    wider = on_every_platform(matrix)
    return not values_of(new, wider).keys() <= values_of(old, wider).keys()


def _without_repeats(slots: Sequence[tuple[Line, ...]]) -> Rewrite:
    first: dict[object, tuple[int, Line]] = {}
    for index, slot in enumerate(slots):
        for line in slot:
            first.setdefault((line.value, line.marker, line.extras), (index, line))
    return tuple(tuple(line for at, line in first.values() if at == index) for index in range(len(slots)))

"""A re-sync: a pin's versions change, and the environments that install it do not."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from driftbot._pins.cells import EVERYWHERE, Cell, Matrix, grouped
from driftbot._pins.edit import Edit, Rewrite, flatten
from driftbot._pins.entry import Entry
from driftbot._pins.harm import Harm, Lines, harms, holds_only_on_untested_platforms
from driftbot._pins.line import Line
from driftbot._pins.marker_tree import tree_of
from driftbot._pins.markers import all_of, any_of, narrowed
from driftbot._pins.pin import Pin, values_of
from driftbot._pins.values import Values, same_values
from driftbot._util.records import replace


def resync(
    pin: Pin, wanted: Values, matrix: Matrix, source: Sequence[Line] = (), beside: Sequence[Entry] = ()
) -> Edit | None:
    """Give the cells in `wanted` those values, with the source's own lines where that comes out right.

    `beside` has the package's lines in other lists that are installed with the pin's. The result is None if
    every way of writing it would harm some environment.
    """
    entries = pin.parts[0]
    lines = [entry.line for entry in entries]
    had = values_of(lines, matrix)
    changes = {cell: value for cell, value in wanted.items() if cell not in had or not value.same(had[cell])}
    if source and _may_be_replaced(entries, matrix):
        allowed = set() if entries[0].published else {Harm.OLD_PYTHONS_LOSS}
        for copied in _copies(lines, changes, matrix, source):
            edit = Edit(pin, dict(zip(entries, copied, strict=True)))
            is_right = same_values(values_of(flatten(copied), matrix), {**had, **changes})
            # Another file may ask for the package, but would not limit it where these lines stop holding.
            loses_a_limit = Harm.LOSS in harms(Lines(lines), Lines(flatten(copied)), matrix)
            if is_right and not loses_a_limit and harms_of(edit, matrix, beside) <= allowed:
                return edit
    # The other lists' lines for tested cells may move too, so they are judged once all are decided.
    guards = [entry for entry in beside if not entry.line.cells(matrix)]
    edit = Edit(pin, dict(zip(entries, _in_place(pin, changes, matrix, guards), strict=True)))
    return None if harms_of(edit, matrix, guards) else edit


def harms_of(edit: Edit, matrix: Matrix, beside: Sequence[Entry] = ()) -> set[Harm]:
    """What the edit does to any environment, across all the files that the package stands in."""
    entries = (*edit.pin.entries, *beside)
    before = {entry: (entry.line,) for entry in entries}
    return harms(lines_by_role(before), lines_by_role({e: edit.slot(e) for e in entries}), matrix)


def lines_by_role(slots: Mapping[Entry, Sequence[Line]]) -> Lines:
    asking: list[Line] = []
    constraining: list[Line] = []
    for entry, lines in slots.items():
        (constraining if entry.constraint else asking).extend(lines)
    return Lines(asking, constraining)


def without_repeats(slots: Sequence[tuple[Line, ...]]) -> Rewrite:
    """Of lines that say the same, only the first stays."""
    seen = set()
    result = []
    for slot in slots:
        kept = []
        for line in slot:
            if (line.value, line.marker, line.extras) not in seen:
                seen.add((line.value, line.marker, line.extras))
                kept.append(line)
        result.append(tuple(kept))
    return tuple(result)


def _may_be_replaced(entries: Sequence[Entry], matrix: Matrix) -> bool:
    """Whether nothing ties the package's lines to their places."""
    if any(entry.attachment or not entry.can_split for entry in entries):
        return False
    # The project's users install a published line for an untested Python, which may have no newer release.
    if any(entry.published and not entry.line.cells(matrix) for entry in entries):
        return False
    return len({entry.line.extras for entry in entries}) == 1 and not _has_own_conditions(entries)


def _has_own_conditions(entries: Sequence[Entry]) -> bool:
    """Whether an `Until:` governs only some of the lines, which must then stay apart."""
    return any(entry.inline_until for entry in entries) or any(e.annotations.until for e in entries[1:])


def _in_place(pin: Pin, changes: Values, matrix: Matrix, beside: Sequence[Entry]) -> Rewrite:
    """Each line keeps its marker, and is split only where its environments no longer agree."""
    entries = pin.parts[0]
    untested = [entry for entry in (*pin.entries, *beside) if not entry.line.cells(matrix)]
    versioned = values_of((entry.line for entry in entries if not entry.line.value.bare), matrix)
    slots = []
    for entry in entries:
        # A bare name stays bare where other lines hold the versions.
        is_spared = entry.line.value.bare and changes.keys() & entry.line.cells(matrix) <= versioned.keys()
        pieces = (entry.line,) if is_spared else _split(entry.line, changes, matrix)
        slots.append(tuple(line for piece in pieces for line in _spared(piece, entry.line, untested, matrix)))
    slots[-1] += _asked_for_elsewhere(pin, changes, matrix)
    if _has_own_conditions(entries) or not all(entry.can_split for entry in entries):
        return tuple(slots)
    return without_repeats(slots)


def _split(line: Line, changes: Values, matrix: Matrix, without: Collection[Cell] = ()) -> tuple[Line, ...]:
    """The line with its new value, as several lines if its cells no longer agree."""
    holds = line.cells(matrix)
    among = tuple(cell for cell in matrix if cell in holds)
    if not among:
        return (line,)
    values = {cell: changes.get(cell, line.value) for cell in among if cell not in without}
    pieces = []
    for value, cells in grouped(values).items():
        piece = line.with_value(value)
        if len(cells) < len(among):
            piece = piece.with_marker(narrowed(line.marker, cells, among))
        pieces.append(piece)
    return tuple(pieces)


def _spared(new: Line, old: Line, untested: Sequence[Entry], matrix: Matrix) -> Iterator[Line]:
    """The new line, narrowed to leave alone the untested environments whose own lines it would contradict."""
    guards = []
    for entry in untested:
        if Harm.CONTRADICTION in harms(Lines([old, entry.line]), Lines([new, entry.line]), matrix):
            guards.append(entry)
    there = any_of(*(guard.line.marker for guard in guards))
    elsewhere = tree_of(there).negated() if guards else None
    if elsewhere is None:
        yield new
        return
    yield new.with_marker(all_of(new.marker, str(elsewhere)))
    if not all(_stands_in_for(guard, old) for guard in guards):
        yield old.with_marker(all_of(new.marker, there))


def _stands_in_for(guard: Entry, line: Line) -> bool:
    """Whether the line adds nothing where the guard holds."""
    return not guard.constraint and line.extras <= guard.line.extras and guard.line.value.within(line.value)


def _asked_for_elsewhere(pin: Pin, changes: Values, matrix: Matrix) -> tuple[Line, ...]:
    """Lines for the cells where another file asks for the package, while this one holds its versions."""
    entries = pin.parts[0]
    own = values_of((entry.line for entry in entries), matrix)
    missing = {cell: value for cell, value in changes.items() if cell not in own and not value.bare}
    if not missing:
        return ()
    asking = [entry.line.marker for entry in pin.entries if entry not in entries and not entry.constraint]
    lines = []
    for value, cells in grouped(missing).items():
        marker = narrowed("", cells, matrix)
        if not entries[0].constraint and all(asking):
            marker = all_of(marker, any_of(*asking))
        lines.append(Line(pin.package, pin.package, value.text).with_marker(marker))
    return tuple(lines)


def _copies(lines: list[Line], changes: Values, matrix: Matrix, source: Sequence[Line]) -> Iterator[Rewrite]:
    """Ways to use the source's lines: all of them, or failing that, those for the tested cells."""
    own = lines[0]
    pinned = values_of((line for line in source if not line.value.bare), EVERYWHERE)
    copies = []
    for line in source:
        if line.value.bare and line.cells(EVERYWHERE) <= pinned.keys():
            continue
        copies.append(line if line.extras == own.extras else replace(line, head=own.head, extras=own.extras))
    tested = [line for line in copies if line.cells(matrix)]
    for chosen in dict.fromkeys((tuple(copies), tuple(tested))):
        slots = _room_for(chosen, lines, changes, matrix)
        if slots is not None:
            yield without_repeats(_placed(chosen, lines, slots))


def _room_for(
    copies: Sequence[Line], lines: list[Line], changes: Values, matrix: Matrix
) -> list[tuple[Line, ...]] | None:
    """What is left of the target's lines beside the copies, or None if the two cannot stand together."""
    covered = values_of(copies, matrix).keys()
    offered = values_of(copies, EVERYWHERE)
    slots: list[tuple[Line, ...]] = []
    for line in lines:
        shared = offered.keys() & line.cells(EVERYWHERE)
        if line.cells(matrix) or not shared or holds_only_on_untested_platforms(line, matrix):
            slots.append(_split(line, changes, matrix, without=covered))
        elif any(offered[cell].admits_less_than(line.value) for cell in shared):
            return None
        else:
            # The source has a line for this untested Python too, and it is no lower.
            slots.append(())
    for left in flatten(tuple(slots)):
        if not left.value.bare and offered.keys() & left.cells(EVERYWHERE):
            return None
    return slots


def _placed(
    copies: Sequence[Line], lines: list[Line], slots: list[tuple[Line, ...]]
) -> list[tuple[Line, ...]]:
    """Each copy goes where the line for its cells stood, so that comments between the lines still fit."""
    places = [index for index, line in enumerate(lines) if slots[index] != (line,)] or [len(lines) - 1]
    place = places[0]
    for number, copy in enumerate(copies):
        if number > 0:
            reach = copy.cells(EVERYWHERE)
            later = (index for index in places if index >= place and lines[index].cells(EVERYWHERE) & reach)
            place = next(later, place)
        slots[place] += (copy,)
    return slots

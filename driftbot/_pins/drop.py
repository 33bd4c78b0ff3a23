"""A drop: some of a pin's lines lose their ceiling, their versions or their place."""

import posixpath
from collections.abc import Collection, Mapping, Sequence

from driftbot._pins.bounds import has_ceiling, uncapped, without_exclusions
from driftbot._pins.cells import Matrix
from driftbot._pins.comments import Label, is_directive, is_trailing, label_of, words_of
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.harm import Harm
from driftbot._pins.line import Line
from driftbot._pins.markers import canonical_marker, only_python
from driftbot._pins.pin import Pin
from driftbot._pins.resync import harms_of
from driftbot._pins.values import Value, value_of

PIN_LABELS = (Label.SOURCE, Label.UNTIL, Label.PORTED)
NewValues = Mapping[Entry, Value | None]
"""The new value of some entries. None takes the line out."""


def without_ceilings(entries: Sequence[Entry]) -> NewValues:
    """It is empty if the lines have no ceiling."""
    return {entry: uncapped(entry.line.value) for entry in entries if has_ceiling(entry.line.value)}


def without_what_else_limits(entries: Sequence[Entry]) -> NewValues:
    """With no ceiling, a condition can only have been about the exclusions, or failing those, the floor."""
    values = {entry: without_exclusions(entry.line.value) for entry in entries}
    if any(value != entry.line.value for entry, value in values.items()):
        return values
    return without_versions(entries)


def without_versions(entries: Sequence[Entry]) -> NewValues:
    return {entry: value_of() for entry in entries if not entry.line.value.bare}


def only_constrains(entry: Entry) -> bool:
    """Whether the line means nothing without a version."""
    return entry.constraint or (is_named_constraints(entry.path) and not entry.is_required)


def is_named_constraints(path: str) -> bool:
    return "constraint" in posixpath.basename(path).lower()


def drop(pin: Pin, values: NewValues, matrix: Matrix, anchored: Collection[Entry] = ()) -> Edit:
    """Give the entries their new values, and take out the lines that then say nothing.

    An `anchored` entry has a comment that is to stay, so it keeps its line in any case.
    """
    slots: dict[Entry, tuple[Line, ...]] = {}
    for entry, value in values.items():
        line = entry.line.with_value(value or value_of())
        # Without an override, other packages' bounds would count again, and could send the package down.
        is_idle = line.value.bare and only_constrains(entry) and entry.can_split and not entry.is_override
        goes = (value is None or is_idle) and entry not in anchored
        slots[entry] = () if goes else (line,)
    for part in pin.parts:
        if any(entry in values for entry in part) and all(entry.can_split for entry in part):
            if not any(entry.inline_until or entry != part[0] for entry in part if entry in anchored):
                slots |= _merged(Edit(pin, slots), part, matrix)
            movable = [e for e in part if e not in anchored and (e in values or _is_lone_name(e))]
            slots |= _without_needless_names(Edit(pin, slots), part, movable)
    return Edit(pin, slots)


def _is_lone_name(entry: Entry) -> bool:
    return entry.line.value.bare and not entry.comments and not entry.inline


def _merged(edit: Edit, part: Sequence[Entry], matrix: Matrix) -> dict[Entry, tuple[Line, ...]]:
    """Lines that were split only to choose a version become one, once they say the same."""
    lines = [line for entry in part for line in edit.slot(entry)]
    if len(lines) < len(part) or len({entry.attachment for entry in part}) > 1:
        return {}
    if len({line.marker for line in lines}) < 2 or len({(line.value, line.extras) for line in lines}) > 1:
        return {}
    merged: dict[Entry, tuple[Line, ...]] = dict.fromkeys(part, ())
    merged[part[0]] = (lines[0].with_marker(""),)
    is_split_by_python = all(only_python(line.marker) for line in lines)
    allowed = {Harm.OLD_PYTHONS_GAIN} if is_split_by_python and not part[0].published else set()
    return merged if harms_of(Edit(edit.pin, {**edit.slots, **merged}), matrix) <= allowed else {}


def _without_needless_names(
    edit: Edit, part: Sequence[Entry], movable: Sequence[Entry]
) -> dict[Entry, tuple[Line, ...]]:
    """A line that is left with the bare name goes if another asks for as much under the same marker."""
    left = {entry: line for entry in part for line in edit.slot(entry)}
    needless: dict[Entry, tuple[Line, ...]] = {}
    for entry in reversed(movable):
        line = left.get(entry)
        if line is None or not line.value.bare or entry.attachment or prose_of(entry):
            continue
        others = (other for place, other in left.items() if place != entry and place not in needless)
        if any(_asks_as_much(other, line) for other in others):
            needless[entry] = ()
    return needless


def _asks_as_much(other: Line, line: Line) -> bool:
    return line.extras <= other.extras and canonical_marker(other.marker) == canonical_marker(line.marker)


def prose_of(entry: Entry) -> list[str]:
    """The comments above the entry that people wrote, unless they may be a neighbour's."""
    prose = [line for line in entry.comments if label_of(line) is None and not is_directive(line)]
    return [] if entry.shares_comments or any(map(is_trailing, prose)) else prose


def has_a_remark(entry: Entry) -> bool:
    """Whether people wrote something at the end of its line."""
    return bool(words_of([entry.inline])) and not (entry.inline_until or is_directive(entry.inline))

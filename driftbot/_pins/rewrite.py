"""A re-sync of some entries by themselves."""

from collections.abc import Mapping, Sequence

from driftbot._pins.cells import Matrix
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.pin import Pin
from driftbot._pins.resync import resync
from driftbot._pins.values import Values


def with_values(entries: Sequence[Entry], wanted: Values, matrix: Matrix) -> Mapping[Entry, tuple[Line, ...]]:
    edit = resync(Pin(entries[0].line.package, tuple(entries)), wanted, matrix)
    return edit.slots if edit else {}

"""`scan --write`: the suggested `Until:` lines as changes of files."""

from collections.abc import Sequence

from driftbot._discover.inventory import ScannedPin
from driftbot._formats.changes import FileChange, apply_edits
from driftbot._pins.edit import Edit
from driftbot._pins.pin import Pin


def writable(pins: Sequence[ScannedPin]) -> list[ScannedPin]:
    """The pins whose suggestion can be written so that it governs no other versions than theirs.

    A comment above a line governs the package's later lines too, as far as the next `Until:` block.
    """
    chosen = []
    next_line_has_a_block: dict[Pin, bool] = {}
    for pin in reversed(pins):
        is_chosen = (
            bool(pin.suggestion) and pin.entry.can_annotate and next_line_has_a_block.get(pin.pin, True)
        )
        if is_chosen:
            chosen.append(pin)
        next_line_has_a_block[pin.pin] = is_chosen or bool(pin.entry.annotations.until)
    return chosen[::-1]


def with_until_lines(pins: Sequence[ScannedPin]) -> tuple[FileChange, ...]:
    edits = []
    for scanned in pins:
        assert scanned.suggestion
        line_alone = Pin(scanned.package, (scanned.entry,))
        edits.append((scanned.listing, Edit(line_alone, until=scanned.suggestion.comment)))
    return apply_edits(edits)

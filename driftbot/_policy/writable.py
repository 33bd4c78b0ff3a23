"""Whether an edit can be written where the pin stands."""

from collections.abc import Sequence

from driftbot._pins.edit import Edit
from driftbot._pins.line import Line
from driftbot._policy.snapshot import Snapshot


def why_unwritable(edit: Edit) -> str | None:
    """What the pin's format cannot do, as a clause that can follow "but"."""
    for entry, slot in edit.slots.items():
        if slot == (entry.line,):
            continue
        if entry.path in edit.pin.generators:
            return f"{entry.path} is a generated file"
        if not entry.can_split and not _changes_only_versions(entry.line, slot):
            return "only its version can be changed here, and this needs other lines or markers"
        if not all(map(entry.can_hold, slot)):
            return f"`{slot[0]}` cannot be written here"
    return None


def _changes_only_versions(line: Line, slot: Sequence[Line]) -> bool:
    return len(slot) == 1 and slot[0].marker == line.marker and slot[0].extras == line.extras


def why_not_here(snapshot: Snapshot, edit: Edit) -> str | None:
    """As `why_unwritable`, and a source next door is never edited, even where the target includes it."""
    for source in snapshot.upstreams:
        theirs = source.listing.pins.get(edit.pin.package) if source.same_repo else None
        spots = {entry.spot for entry in theirs.entries if entry.path == source.file} if theirs else set()
        if any(entry.spot in spots for part in edit.parts for entry in part.entries):
            return f"its lines stand in the source itself, {source.file}"
    return why_unwritable(edit)

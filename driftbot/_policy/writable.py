"""Whether an edit can be written where the pin stands."""

from collections.abc import Sequence

from driftbot._pins.edit import Edit
from driftbot._pins.line import Line
from driftbot._policy.grounds import CannotWrite, InGeneratedFile, InTheSource, Obstacle
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Why


def why_unwritable(edit: Edit) -> Why | None:
    """What the pin's format cannot do, if anything."""
    for entry, slot in edit.slots.items():
        if slot == (entry.line,):
            continue
        if entry.path in edit.pin.generators:
            return InGeneratedFile(entry.path, edit.pin.generators[entry.path].inputs)
        if not entry.can_split and not _changes_only_versions(entry.line, slot):
            return Obstacle.NEEDS_MORE_THAN_A_VERSION
        if not all(map(entry.can_hold, slot)):
            return Obstacle.USED_AGAIN if entry.is_used_again else CannotWrite(slot[0])
    return None


def _changes_only_versions(line: Line, slot: Sequence[Line]) -> bool:
    return len(slot) == 1 and slot[0].marker == line.marker and slot[0].extras == line.extras


def why_not_here(snapshot: Snapshot, edit: Edit) -> Why | None:
    """As `why_unwritable`, and a source is never edited, even where the target includes it."""
    for source in snapshot.upstreams:
        theirs = source.listing.pins.get(edit.pin.package) if source.same_repo else None
        spots = {entry.spot for entry in theirs.entries if entry.path == source.file} if theirs else set()
        if any(entry.spot in spots for part in edit.parts for entry in part.entries):
            return InTheSource(source.file)
    return why_unwritable(edit)

"""Whether an edit can be written where the pin stands."""

from collections.abc import Iterator, Sequence

from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.harm import Harm, harms
from driftbot._pins.line import Line
from driftbot._pins.resync import lines_by_role
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.snapshot import Snapshot

_Spot = tuple[str, str, int]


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
        theirs = source.listing.pins.get(edit.pin.package) if source.next_door else None
        spots = {_spot(entry) for entry in theirs.entries if entry.path == source.file} if theirs else set()
        if any(_spot(entry) in spots for part in edit.parts for entry in part.entries):
            return f"its lines stand in the source itself, {source.file}"
    return why_unwritable(edit)


def without_contradictions(snapshot: Snapshot, decisions: Sequence[Decision]) -> list[Decision]:
    """Hold back the edits that would set a file against one that it includes.

    Under `files`, each of the two is decided by itself, and only one of them may move.
    """
    result = list(decisions)
    while held := set(_contradicting(snapshot, result)):
        for index in held:
            detail = f"{result[index].detail}, but a file that is installed with this one would rule that out"
            result[index] = result[index].held(Reason.UNSUPPORTED, detail)
    return result


def _contradicting(snapshot: Snapshot, decisions: Sequence[Decision]) -> Iterator[int]:
    edited: dict[_Spot, tuple[int, tuple[Line, ...]]] = {}
    for index, decision in enumerate(decisions):
        for entry, slot in decision.edit.slots.items() if decision.edit else ():
            edited[_spot(entry)] = index, slot
    for target in snapshot.targets if edited else ():
        for pin in target.listing.with_includes.pins.values() if target.listing.with_includes else ():
            touched = {entry: edited[_spot(entry)] for entry in pin.entries if _spot(entry) in edited}
            if len(pin.parts) < 2 or not touched:
                continue
            before: dict[Entry, tuple[Line, ...]] = {entry: (entry.line,) for entry in pin.entries}
            after = before | {entry: slot for entry, (_, slot) in touched.items()}
            if Harm.CONTRADICTION in harms(lines_by_role(before), lines_by_role(after), snapshot.matrix):
                yield from (index for index, _ in touched.values())


def _spot(entry: Entry) -> _Spot:
    """What is the same each time that a line is read."""
    return entry.path, entry.line.package, entry.first

"""A line with `--hash` options moves only to one release, and takes the index's hashes for it."""

from collections.abc import Iterator

from driftbot._pins.edit import Edit
from driftbot._pins.hashes import HASHES, WantedHashes
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import Blocked, LinesCarry
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact, Why
from driftbot._util.records import replace


class NoHashes(Fact, frozen=True):
    """The hashes that an edit needs are not known."""

    wanted: WantedHashes
    was_looked_up: bool


class UnlistedRequirements(Fact, frozen=True):
    """The new release requires packages that have no line, and pip wants hashes for those too."""

    packages: tuple[str, ...]


def with_its_hashes(snapshot: Snapshot, decision: Decision) -> Decision:
    """The decision with the hashes that its edit needs, or held back for the lack of them."""
    if decision.edit is None or not any(entry.has_hashes for entry in decision.edit.slots):
        return decision

    def held(reason: Reason, obstacle: Why) -> Decision:
        return decision.held(reason, Blocked(decision.detail, obstacle))

    hashes = {}
    for wanted in _wanted_by(decision.edit):
        if not wanted.new.value.exact:
            return held(Reason.UNSUPPORTED, LinesCarry(HASHES))
        release = snapshot.hashes.get(wanted)
        if release is None or not release.hashes:
            return held(Reason.UNSUPPORTED, NoHashes(wanted, was_looked_up=release is not None))
        if unlisted := sorted(release.newly_required - decision.target.listing.pins.keys()):
            return held(Reason.WOULD_BREAK, UnlistedRequirements(tuple(unlisted)))
        hashes[wanted.new.value] = release.hashes
    return replace(decision, edit=replace(decision.edit, hashes=hashes))


def hashes_lacked_by(decision: Decision) -> WantedHashes | None:
    match decision.detail:
        case Blocked(obstacle=NoHashes(wanted=wanted, was_looked_up=False)):
            return wanted
    return None


def _wanted_by(edit: Edit) -> Iterator[WantedHashes]:
    for entry, lines in edit.slots.items():
        for line in lines:
            if entry.has_hashes and line.value != entry.line.value:
                yield WantedHashes(entry.path, entry.line, line)

"""A version that is a repository's revision moves only to a tag that exists."""

from driftbot._pins.edit import Edit
from driftbot._pins.tags import WantedTag
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import Blocked
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact
from driftbot._util.records import replace


class NoTag(Fact, frozen=True):
    """The tag that an edit needs is not known to exist."""

    wanted: WantedTag
    was_looked_up: bool


def with_its_tag(snapshot: Snapshot, decision: Decision) -> Decision:
    """The decision with the tag that its edit needs, or held back for the lack of it."""
    wanted = _wanted_by(decision.edit) if decision.edit else None
    if decision.edit is None or wanted is None:
        return decision
    if tag := snapshot.tags.get(wanted):
        return replace(decision, edit=replace(decision.edit, tag=tag))
    return decision.held(Reason.UNSUPPORTED, Blocked(decision.detail, NoTag(wanted, wanted in snapshot.tags)))


def tag_lacked_by(decision: Decision) -> WantedTag | None:
    match decision.detail:
        case Blocked(obstacle=NoTag(wanted=wanted)):
            return wanted
    return None


def _wanted_by(edit: Edit) -> WantedTag | None:
    for entry, lines in edit.slots.items():
        if lines and lines[0] != entry.line and (wanted := entry.wanted_tag(lines[0])):
            return wanted
    return None

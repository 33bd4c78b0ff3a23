"""Where a report says that a pin stands."""

from collections.abc import Sequence

from driftbot._pins.entry import Place
from driftbot._policy.decisions import Decision
from driftbot._policy.snapshot import Snapshot
from driftbot._util.words import some_of

_MOST_PLACES = 3


def place_of(decision: Decision) -> str:
    return str(Place(decision.file, decision.line))


def places_of(decisions: Sequence[Decision], snapshot: Snapshot) -> str:
    """Where the pins stand. It is empty if that is the watch's one file, which every report names."""
    if all(decision.file == snapshot.watch.file for decision in decisions):
        return ""
    return some_of([place_of(decision) for decision in decisions], _MOST_PLACES)

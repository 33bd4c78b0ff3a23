"""Short names for people: of lists, branches and places."""

import re
from collections.abc import Iterable, Sequence

from driftbot._pins.pin import Place
from driftbot._policy.decisions import Decision
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._util.words import listed

SHORT_COMMIT = 12


def some_of(names: Iterable[str], most: int) -> str:
    """`a, b and 7 more`. No name is repeated."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= most + 1:
        return listed(distinct)
    return listed([*distinct[:most], f"{len(distinct) - most} more"])


def source_name(source: Tracked) -> str:
    """The repository and revision, or the path of a file next door."""
    if source.next_door:
        return source.file
    is_commit = re.fullmatch("[0-9a-f]{40}", source.branch)
    return f"{source.repo}@{source.branch[:SHORT_COMMIT]}" if is_commit else source.where


def place_of(decision: Decision) -> str:
    return str(Place(decision.file, decision.line))


def places_of(decisions: Sequence[Decision], snapshot: Snapshot, most: int = 3) -> str:
    """Where the pins stand. It is empty if that is the watch's one file, which every report names."""
    if all(decision.file == snapshot.watch.file for decision in decisions):
        return ""
    return some_of([place_of(decision) for decision in decisions], most)

"""Matches recent raises with the requirements that still have the old value."""

from collections.abc import Callable, Sequence

from driftbot._evidence.history.file_versions import limit_of
from driftbot._evidence.history.origins import Trace
from driftbot._evidence.history.raises import Raise, RecentCommits, is_higher_pin
from driftbot._pins.bounds import is_capped
from driftbot._pins.entry import Entry
from driftbot._pins.history import LeftBehind
from driftbot._pins.line import Line
from driftbot._pins.values import value_of


def find_left_behind(
    recent: RecentCommits, entries: Sequence[Entry], trace: Callable[[Sequence[Entry]], list[Trace]]
) -> list[LeftBehind]:
    by_package: dict[str, list[Entry]] = {}
    for entry in entries:
        by_package.setdefault(entry.line.package, []).append(entry)
    groups: dict[tuple[str, str, str, str, str], list[Raise]] = {}
    for one in recent.raises:
        groups.setdefault((one.commit.id, one.package, one.marker, one.old, one.new), []).append(one)

    candidates = []
    for raises in groups.values():
        same = [entry for entry in by_package.get(raises[0].package, ()) if _has_old_value(entry, raises[0])]
        if same:
            candidates.append((raises, same))
    asked = [entry for _, same in candidates for entry in same]
    landed = {entry.spot: found.landed for entry, found in zip(asked, trace(asked), strict=True)}
    ages = {commit: position for position, commit in enumerate(recent.times)}

    found = []
    for raises, same in candidates:
        first = raises[0]
        places = [entry for entry in same if _came_before(landed[entry.spot], first.commit.id, ages)]
        paths = dict.fromkeys(one.path for one in raises)
        others = [entry for entry in by_package[first.package] if entry not in places]
        new = _value_today(first, [entry for entry in others if entry.path in paths], others)
        if places and new is not None:
            found.append(LeftBehind(first.commit, first.package, first.old, new, tuple(paths), tuple(places)))
    return found


def _has_old_value(entry: Entry, one: Raise) -> bool:
    """A line that was raised for some environments says nothing of a line for others."""
    line = entry.line
    if line.opaque or (one.marker and _plain(one.marker) != _plain(line.marker)):
        return False
    if one.new:
        return line.value.exact and line.value.same(value_of(one.old))
    return is_capped(line.value) and limit_of(line) == limit_of(Line(one.package, one.package, one.old))


def _plain(marker: str) -> str:
    return "".join(marker.split()).replace('"', "'")


def _came_before(landed: str | None, commit: str, ages: dict[str, int]) -> bool:
    """`ages` counts the recent commits from the tip. Any other commit is older than they are."""
    return landed is not None and ages.get(landed, len(ages)) > ages[commit]


def _value_today(one: Raise, in_raised_files: Sequence[Entry], others: Sequence[Entry]) -> str | None:
    """What the raised places have now, which is empty for a lift. None if the commit has been undone."""
    values = {
        entry.line.value for entry in in_raised_files if _plain(entry.line.marker) == _plain(one.marker)
    }
    if not one.new:
        return None if any(value.ceiling is not None for value in values) else ""
    old, new = value_of(one.old), value_of(one.new)
    if not in_raised_files:  # The file may have moved since.
        values = {entry.line.value for entry in others if entry.line.value.same(new)}
    if any(value.same(new) for value in values):
        return one.new
    if len(values) == 1 and is_higher_pin(today := values.pop(), old):
        return today.text
    return None

"""Lists that are decided each by itself, as under `files`, and yet are installed together."""

from collections.abc import Iterator, Mapping, Sequence

from driftbot._pins.entry import Entry, Place, Spot
from driftbot._pins.harm import Harm, harms
from driftbot._pins.line import Line
from driftbot._pins.pin import Pin
from driftbot._pins.resync import lines_by_role
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.environments import Environments
from driftbot._policy.grounds import Blocked, InstalledWith
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._util.records import replace

Group = tuple[Entry, ...]
"""One package's lines in several lists that go into one environment."""


def groups_by_package(snapshot: Snapshot) -> dict[str, list[Group]]:
    groups: dict[str, list[Group]] = {}
    environments = Environments.of(snapshot)
    for target in snapshot.targets:
        for package, pin in environments.always(target).pins.items():
            own = target.listing.pins.get(package)
            is_in_other_lists = own is None or len(pin.entries) > len(own.entries)
            # An override replaces the other lines, so it contradicts none.
            if is_in_other_lists and len(pin.parts) > 1 and not any(e.is_override for e in pin.entries):
                groups.setdefault(package, []).append(pin.entries)
    return groups


def lines_beside(target: TrackedFile, pin: Pin, groups: Sequence[Group]) -> list[Entry]:
    """The other lists' lines that are installed with the pin's.

    The pin may be installed without a list that it does not include, so such a list only constrains.
    """
    own = {entry.spot for entry in pin.entries}
    included = {entry.spot for entry in target.listing.whole.pins[pin.package].entries}
    found: dict[Spot, Entry] = {}
    for group in groups:
        if any(entry.spot in own for entry in group):
            found |= {entry.spot: entry for entry in group if entry.spot not in own}
    return [entry if spot in included else replace(entry, constraint=True) for spot, entry in found.items()]


def without_contradictions(
    snapshot: Snapshot, groups: Mapping[str, Sequence[Group]], decisions: Sequence[Decision]
) -> list[Decision]:
    """Hold back the edits that, taken together, would set a list against one that is installed with it."""
    result = list(decisions)
    while held := dict(_contradicting(snapshot, groups, result)):
        for index, others in held.items():
            detail = Blocked(result[index].detail, InstalledWith(others))
            result[index] = result[index].held(Reason.UNSUPPORTED, detail)
    return result


def _contradicting(
    snapshot: Snapshot, groups: Mapping[str, Sequence[Group]], decisions: Sequence[Decision]
) -> Iterator[tuple[int, tuple[Place, ...]]]:
    """The index of each such decision, with the places of the lines beside it."""
    slots: dict[Spot, tuple[Line, ...]] = {}
    deciders: dict[Spot, int] = {}
    for index, decision in enumerate(decisions):
        for entry, slot in decision.edit.slots.items() if decision.edit else ():
            slots[entry.spot] = slot
            deciders[entry.spot] = index
    for package in dict.fromkeys(decisions[index].package for index in deciders.values()):
        for group in groups.get(package, ()):
            before = lines_by_role({entry: (entry.line,) for entry in group})
            after = lines_by_role({entry: slots.get(entry.spot, (entry.line,)) for entry in group})
            if before == after or Harm.CONTRADICTION not in harms(before, after, snapshot.matrix):
                continue
            for index in {deciders[entry.spot] for entry in group if entry.spot in deciders}:
                others = [entry for entry in group if deciders.get(entry.spot) != index]
                yield index, tuple(entry.place for entry in others)

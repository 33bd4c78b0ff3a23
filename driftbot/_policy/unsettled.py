"""The `follow` policy for markers that some cells cannot settle, such as `python_full_version <= '3.11'`.

Cells cannot say which line is which there, so lines are paired by their markers.
"""

from collections.abc import Iterable

from driftbot._pins.bounds import local_label, with_label_of
from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.markers import canonical_marker, reach_of
from driftbot._pins.resync import harms_of
from driftbot._pins.values import Value, value_of
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import Blocked, Ground, LinesCarry, Obstacle, SameAsSource, SourceHas
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer


def line_by_line(case: Case) -> Decision | None:
    """It has nothing to say where every cell that matters is settled on both sides."""
    cause = _unsettled(case)
    if cause is None:
        return None
    unsupported = case.keep(Reason.UNSUPPORTED, cause)
    offers = {source: _offer(case, source) for source in case.rule.sources}
    offers = {source: offer for source, offer in offers.items() if offer}
    if not offers:
        return case.keep(Reason.NOT_UPSTREAM, Ground.NO_SOURCE_LISTS_IT)
    source, offer = next(iter(offers.items()))
    if any(other != offer for other in offers.values()):
        return unsupported
    # Whether to wait for a branch that lacks the fix cannot be judged without cells.
    if any(Answer.YES in status.by_branch(all_asked=True).values() for status in case.statuses.values()):
        return unsupported
    pairs = _pairs(case, source, offer)
    decision = _decision(case, source, pairs) if pairs else None
    if decision is None or (decision.reason is Reason.IN_SYNC and _leaves_a_doubt(case, offer, pairs)):
        return unsupported
    return decision


def _unsettled(case: Case) -> LinesCarry | None:
    if cause := case.pin.unreadable(case.matrix):
        return LinesCarry(cause)
    for source in case.rule.sources:
        pin = source.listing.pins.get(case.pin.package)
        if pin and pin.unsettled(case.matrix) & case.values.keys():
            return LinesCarry(pin.unreadable(case.matrix) or "", source)
    return None


def _offer(case: Case, source: TrackedFile) -> dict[str, Value]:
    """The source's values by marker, for the lines that may hold where one of the target's may."""
    pin = source.listing.pins.get(case.pin.package)
    ours = _may_hold((line.marker for line in case.pin.lines), case.matrix)
    offer = _by_marker(pin.lines) if pin else {}
    return {marker: value for marker, value in offer.items() if _may_hold([marker], case.matrix) & ours}


def _may_hold(markers: Iterable[str], matrix: Matrix) -> set[Cell]:
    return {cell for marker in markers for cells in reach_of(marker, matrix) for cell in cells}


def _by_marker(lines: Iterable[Line]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for line in lines:
        marker = canonical_marker(line.marker)
        values[marker] = value_of(values.get(marker, value_of()).text, line.specifier)
    return values


def _pairs(case: Case, source: TrackedFile, offer: dict[str, Value]) -> dict[Entry, Value]:
    """The source's value for each line that has one. There are none unless some marker is on both sides."""
    entries = {canonical_marker(entry.line.marker): entry for entry in case.pin.parts[0]}
    if len(entries) < len(case.pin.parts[0]) or case.pin.scattered or entries.keys().isdisjoint(offer):
        return {}
    theirs = source.listing.values(case.pin.package, case.matrix)
    unpaired = _may_hold(offer.keys() - entries.keys(), case.matrix)
    pairs = {}
    for marker, entry in entries.items():
        reach = reach_of(marker, case.matrix)
        is_alone = reach.holds.isdisjoint(_may_hold(entries.keys() - {marker}, case.matrix))
        if marker in offer and (reach.unsettled or reach.holds.isdisjoint(unpaired)):
            pairs[entry] = offer[marker]
        elif is_alone and not reach.unsettled and reach.holds <= theirs.keys():
            values = {theirs[cell] for cell in reach.holds}
            if len(values) == 1:
                pairs[entry] = values.pop()
    return pairs


def _leaves_a_doubt(case: Case, offer: dict[str, Value], pairs: dict[Entry, Value]) -> bool:
    """Whether a line that found no partner may hold where one of the source's does."""
    left = (entry.line.marker for entry in case.pin.parts[0] if entry not in pairs)
    return not _may_hold(left, case.matrix).isdisjoint(_may_hold(offer, case.matrix))


def _decision(case: Case, source: TrackedFile, offer: dict[Entry, Value]) -> Decision | None:
    """None means that the pairs cannot be followed safely."""
    differs, slots = False, {}
    for entry, offered in offer.items():
        ours = entry.line.value
        theirs = with_label_of(ours, offered)
        if theirs is None or theirs.range.is_empty:
            return None
        differs = differs or not theirs.same(ours)
        new = case.follow(ours, theirs, _baseline_of(case, entry.line))
        if local_label(new) != local_label(ours):
            return None
        if not new.same(ours):
            slots[entry] = (entry.line.with_value(new),)
    if not differs:
        return case.keep(Reason.IN_SYNC, SameAsSource(source))
    detail = SourceHas((source,), tuple(dict.fromkeys(map(str, offer.values()))))
    if not slots or any(line.value.range.is_empty for (line,) in slots.values()):
        return case.keep(Reason.WOULD_DOWNGRADE, Blocked(detail, Obstacle.CHOSEN_HERE))
    edit = Edit(case.pin, slots)
    if harms_of(edit, case.matrix):
        return None
    return case.resync(Reason.DRIFTED, detail, case.annotated(edit, source), source)


def _baseline_of(case: Case, line: Line) -> Value | None:
    """What the source had for the line at the `Source:` commit: under its marker, or else in its cells."""
    if case.baseline is None:
        return None
    if (paired := _by_marker(case.baseline.lines).get(canonical_marker(line.marker))) is not None:
        return paired
    values = {case.baseline.values(case.matrix).get(cell) for cell in line.cells(case.matrix)}
    return values.pop() if len(values) == 1 else None

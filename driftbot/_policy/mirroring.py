"""The `mirror` policy: a package's lines are the source's, and it is listed only if the source lists it."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from driftbot._pins.bounds import local_label, with_label_of
from driftbot._pins.cells import EVERYWHERE
from driftbot._pins.comments import Label
from driftbot._pins.edit import Addition, Edit, Retired
from driftbot._pins.entry import Entry
from driftbot._pins.harm import Harm
from driftbot._pins.line import Line
from driftbot._pins.markers import canonical_marker, confined
from driftbot._pins.pin import Pin
from driftbot._pins.resync import harms_of, without_repeats
from driftbot._pins.values import value_of
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import (
    Ground,
    LinesCarry,
    Obstacle,
    OwnBuild,
    SameAsSource,
    SourceHas,
    SourceLacks,
)
from driftbot._policy.tracked import TrackedFile
from driftbot._util.records import replace


def mirrored(case: Case) -> Decision | None:
    if case.rule.policy != "mirror":
        return None
    if not case.rule.sources:
        return case.keep(Reason.NOT_UPSTREAM, Ground.NO_SOURCE_TO_MIRROR)
    source = case.rule.sources[0]
    theirs = source.listing.pins.get(case.pin.package)
    if theirs is None or (theirs.constraint and not case.pin.entries):
        return _removal(case, source)
    if theirs.opaque:
        return case.keep(Reason.UNSUPPORTED, LinesCarry(theirs.opaque, source))
    lines = _with_own_labels(_lines_of(theirs), case.pin.lines)
    if lines is None:
        return case.keep(Reason.UNSUPPORTED, OwnBuild(source))
    if not case.pin.entries:
        return _addition(case, source, lines)
    if _meaning(lines) == _meaning(_lines_of(case.pin)):
        return case.keep(Reason.IN_SYNC, SameAsSource(source))
    return _replacement(case, source, lines)


def _lines_of(pin: Pin) -> list[Line]:
    """The pin as lines of one file. As a requirement, a constraint must not reach further than the asking."""
    asking = [entry.line.marker for entry in pin.entries if not entry.constraint]
    lines = []
    for entry in pin.entries:
        marker = confined(entry.line.marker, asking) if entry.constraint else entry.line.marker
        lines.append(entry.line if marker == entry.line.marker else entry.line.with_marker(marker))
    limited = {(canonical_marker(line.marker), line.extras) for line in lines if not line.value.bare}
    lines = [x for x in lines if not x.value.bare or (canonical_marker(x.marker), x.extras) not in limited]
    return list(without_repeats([tuple(lines)])[0])


def _with_own_labels(lines: Sequence[Line], own: Sequence[Line]) -> list[Line] | None:
    """The source's lines with the target's local labels. None means that a label would be swapped or lost."""
    if not any("+" in line.specifier for line in (*lines, *own)):
        return list(lines)
    labelled = []
    for line in lines:
        ours = [other.value for other in own if other.cells(EVERYWHERE) & line.cells(EVERYWHERE)]
        values = {with_label_of(value, line.value) for value in ours or [value_of()]}
        value = values.pop()
        if value is None or values or any(local_label(one) != local_label(value) for one in ours):
            return None
        labelled.append(line.with_value(value))
    return labelled


def _meaning(lines: Iterable[Line]) -> dict[tuple[str, frozenset[str]], str]:
    """What the lines say, however they are spelled, ordered and broken up."""
    specifiers: dict[tuple[str, frozenset[str]], list[str]] = {}
    for line in lines:
        specifiers.setdefault((canonical_marker(line.marker), line.extras), []).append(line.specifier)
    return {key: value_of(*texts).canonical for key, texts in specifiers.items()}


def _own_entries(case: Case) -> list[Entry]:
    """A mirror is one file or section, and what that includes is not its to change."""
    return [entry for entry in case.pin.entries if case.target.listing.is_own(entry)]


def _edit(case: Case, source: TrackedFile) -> Edit:
    return Edit(case.pin, is_mirrored=True, mirror=None if source.same_repo else source.origin)


def _removal(case: Case, source: TrackedFile) -> Decision:
    entries = _own_entries(case)
    if not entries:
        return case.keep(Reason.NOT_UPSTREAM, SourceLacks(source, is_only_included=True))
    retired = {entry: case.target.listing.retired_with_prose(entry) for entry in entries}
    edit = replace(_edit(case, source), slots=dict.fromkeys(entries, ()), retired=retired)
    return case.drop(Reason.UPSTREAM_REMOVED, SourceLacks(source), edit, source)


def _addition(case: Case, source: TrackedFile, lines: Sequence[Line]) -> Decision:
    listing, detail = case.target.listing, SourceHas((source,), lines=tuple(lines))
    if not listing.document.format.can_add:
        return case.blocked(detail, Obstacle.CANNOT_ADD_LINES)
    if obstacle := next((entry.obstacle for entry in listing.document.entries if entry.obstacle), None):
        return case.blocked(detail, LinesCarry(obstacle))
    above = list(takewhile(lambda package: package != case.pin.package, source.listing.pins))
    edit = replace(_edit(case, source), addition=Addition(tuple(lines), above[::-1]))
    return case.resync(Reason.UPSTREAM_ADDED, detail, edit, source)


def _replacement(case: Case, source: TrackedFile, lines: Sequence[Line]) -> Decision:
    entries, detail = _own_entries(case), SourceHas((source,), lines=tuple(lines))
    included = [entry for entry in case.pin.entries if entry not in entries]
    # Lines that the target gets from a file which it includes need no copy.
    known = [_meaning([entry.line]) for entry in included]
    lines = [line for line in lines if _meaning([line]) not in known]
    slots = {entry: tuple(lines[index : index + 1]) for index, entry in enumerate(entries)}
    if entries:
        slots[entries[-1]] = tuple(lines[len(entries) - 1 :])
    for entry, slot in slots.items():
        if _meaning(slot) == _meaning([entry.line]):
            slots[entry] = (entry.line,)
    if all(slot == (entry.line,) for entry, slot in slots.items()):
        return case.blocked(detail, Obstacle.IN_AN_INCLUDED_FILE)
    # The `Mirror:` line speaks for the whole list, so a pin's own `Source:` would only go stale.
    retired = {entry: Retired([Label.SOURCE]) for entry in entries if entry.annotations.source}
    edit = replace(_edit(case, source), slots=slots, retired=retired)
    if included and Harm.CONTRADICTION in harms_of(edit, case.matrix):
        return case.blocked(detail, Obstacle.RULED_OUT_BY_AN_INCLUDE)
    return case.resync(Reason.DRIFTED, detail, edit, source)

"""The decision table's rows for the `follow` policy, in their order."""

from driftbot._pins.bounds import local_label, with_label_of
from driftbot._pins.cells import describe
from driftbot._pins.drop import NewValues, drop, without_versions
from driftbot._pins.edit import Edit
from driftbot._pins.harm import holds_only_on_untested_platforms
from driftbot._pins.resync import resync
from driftbot._pins.values import highest, same_values
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import (
    ChosenHere,
    Ground,
    LinesCarry,
    Obstacle,
    OwnBuild,
    SameAsSource,
    SourceContradicts,
    SourceHas,
    SourcesDiffer,
    SourceUnpinned,
    WaitingForBranch,
)
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer
from driftbot._util.fact import Why
from driftbot._util.records import replace


def source_unsupported(case: Case) -> Decision | None:
    for source in case.rule.sources:
        pin = source.listing.pins.get(case.pin.package)
        if pin and pin.opaque:
            return case.keep(Reason.UNSUPPORTED, LinesCarry(pin.opaque, source))
        if any(value.range.is_empty for value in set(case.offered(source).values())):
            return case.keep(Reason.UNSUPPORTED, SourceContradicts(source))
    return None


def not_upstream(case: Case) -> Decision | None:
    if case.wanted:
        return None
    return case.keep(Reason.NOT_UPSTREAM, Ground.NO_SOURCE_LISTS_IT)


def branches_disagree(case: Case) -> Decision | None:
    for other in case.rule.sources:
        cells = [cell for cell, value in case.offered(other).items() if not value.same(case.wanted[cell])]
        if cells:
            first = next(source for source in case.rule.sources if cells[0] in case.offered(source))
            labels = case.snapshot.label(first), case.snapshot.label(other)
            return case.keep(Reason.BRANCHES_DISAGREE, SourcesDiffer(labels, describe(cells, case.matrix)))
    return None


def in_sync(case: Case) -> Decision | None:
    return None if case.differences else case.keep(Reason.IN_SYNC, SameAsSource(case.source))


def other_build(case: Case) -> Decision | None:
    """A local label belongs to the file's own index, so it is neither swapped nor lost."""
    for cell, theirs in case.differences.items():
        ours = case.values[cell]
        is_swapped = with_label_of(ours, theirs) is None
        if is_swapped or (local_label(ours) and local_label(case.changes.get(cell, ours)) is None):
            return case.keep(Reason.UNSUPPORTED, OwnBuild(case.source, ours, theirs))
    return None


def covered_upstream(case: Case) -> Decision | None:
    if not (case.snapshot.watch.installed_before_upstream and case.is_bare):
        return None
    for upstream in case.snapshot.upstreams:
        offered = case.offered(upstream)
        if any(cell not in offered or offered[cell].bare for cell in case.differences):
            return None
    return case.keep(Reason.COVERED_UPSTREAM, Ground.COVERED_UPSTREAM)


def waiting(case: Case) -> Decision | None:
    """A branch that has the fix is free to move to the very version that breaks the others."""
    for status in case.statuses.values():
        answers = status.by_branch(all_asked=True)
        if answers.get(case.source.where) is not Answer.YES:
            continue
        for other in case.snapshot.upstreams:
            lacks_the_fix = answers.get(other.where, Answer.YES) is not Answer.YES
            if lacks_the_fix and (detail := _risk(case, other)):
                return case.keep(Reason.WAITING, detail)
    return None


def _risk(case: Case, unfixed: TrackedFile) -> WaitingForBranch | None:
    safe = highest(unfixed.listing.values(case.pin.package, case.matrix).values())
    risky = {}
    for cell, value in case.differences.items():
        if not case.values[cell].bare and (safe is None or not value.range.is_subset(safe)):
            risky[cell] = value
    if not risky:
        return None
    return WaitingForBranch(case.source, case.spelled(risky), unfixed, unfixed_pins_it=safe is not None)


def would_downgrade(case: Case) -> Decision | None:
    emptied = [cell for cell, value in case.changes.items() if value.range.is_empty]
    if case.changes and not emptied:
        return None
    cells = emptied or list(case.differences)
    chosen = case.spelled({cell: case.values[cell] for cell in cells})
    offered = case.spelled({cell: case.differences[cell] for cell in cells})
    detail = ChosenHere(chosen, SourceHas((case.source,), offered))
    return case.keep(Reason.WOULD_DOWNGRADE, detail)


def upstream_unpinned(case: Case) -> Decision | None:
    if len(case.wanted) < len(case.values) or not all(value.bare for value in case.wanted.values()):
        return None
    is_left_bare = all(value.bare for value in {**case.values, **case.changes}.values())
    edit = _unpinned(case) if is_left_bare else _resynced(case)
    detail = SourceUnpinned(case.source)
    if edit is None:
        return _not_without_harm(case, detail)
    return _if_it_comes_out_right(case, case.drop(Reason.UPSTREAM_UNPINNED, detail, edit, case.source))


def _unpinned(case: Case) -> Edit:
    pin = case.pin
    entries = [entry for entry in pin.entries if entry.path not in pin.generators]
    entries = [entry for entry in entries if not holds_only_on_untested_platforms(entry.line, case.matrix)]
    is_configured = any(terms.configured for terms in case.rule.until)
    if case.rule.drop == "remove" and (is_configured or not pin.annotations.until):
        gone: NewValues = dict.fromkeys(entries)
        retired = {entry: case.target.listing.retired_with_prose(entry) for entry in entries}
        return replace(drop(pin, gone, case.matrix), retired=retired)
    # The first line stays for the `Source:` comment, so that the pin still follows.
    anchored = [
        pin.parts[0][0],
        *(entry for entry in entries if entry.annotations.until or entry.inline_until),
    ]
    return case.annotated(drop(pin, without_versions(entries), case.matrix, anchored), case.source)


def drifted(case: Case) -> Decision:
    theirs = {cell: case.differences[cell] for cell in case.changes}
    result = () if same_values(theirs, case.changes) else case.spelled(case.changes)
    detail = SourceHas(case.suppliers, case.spelled(theirs), result=result)
    edit = _resynced(case)
    if edit is None:
        return _not_without_harm(case, detail)
    return _if_it_comes_out_right(case, case.resync(Reason.DRIFTED, detail, edit, *case.suppliers))


def _resynced(case: Case) -> Edit | None:
    lines = case.source.listing.pins[case.pin.package].lines
    # Lines for untested cells would be copied as they are, and a label must not come in with them.
    copyable = () if any(local_label(line.value) for line in (*lines, *case.pin.lines)) else lines
    edit = resync(case.pin, case.changes, case.matrix, copyable, case.beside)
    return case.annotated(edit, case.source) if edit else None


def _not_without_harm(case: Case, detail: Why) -> Decision:
    return case.blocked(detail, Obstacle.SCATTERED if case.pin.scattered else Obstacle.NO_HARMLESS_MARKER)


def _if_it_comes_out_right(case: Case, decision: Decision) -> Decision:
    """An edit goes to one file, and lines in the others may still rule the new value out."""
    if not case.pin.scattered or same_values(
        decision.values_after(case.matrix), {**case.values, **case.changes}
    ):
        return decision
    return case.blocked(decision.detail, Obstacle.SCATTERED)

"""The decision table's rows for the `follow` policy, in their order."""

from dataclasses import replace

from driftbot._pins.bounds import local_label, with_label_of
from driftbot._pins.cells import describe
from driftbot._pins.drop import NewValues, drop, without_versions
from driftbot._pins.edit import Edit
from driftbot._pins.harm import holds_only_on_untested_platforms
from driftbot._pins.resync import resync
from driftbot._pins.values import Values, describe_values, highest, same_values
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed

_SCATTERED = "its versions stand in more than one file or group"


def source_unsupported(case: Case) -> Decision | None:
    for source in case.rule.sources:
        pin = source.listing.pins.get(case.pin.package)
        if pin and pin.opaque:
            return case.keep(Reason.UNSUPPORTED, f"its lines on {source.name} carry {pin.opaque}")
        if any(value.range.is_empty for value in set(case.offered(source).values())):
            return case.keep(Reason.UNSUPPORTED, f"its lines on {source.name} contradict each other")
    return None


def not_upstream(case: Case) -> Decision | None:
    if case.wanted:
        return None
    return case.keep(Reason.NOT_UPSTREAM, "no source lists it for these cells")


def branches_disagree(case: Case) -> Decision | None:
    for other in case.rule.sources:
        cells = [cell for cell, value in case.offered(other).items() if not value.same(case.wanted[cell])]
        if cells:
            first = next(source for source in case.rule.sources if cells[0] in case.offered(source))
            names = f"{case.snapshot.label(first)} and {case.snapshot.label(other)}"
            detail = f"{names} differ for {describe(cells, case.matrix)}; set `source` to follow one of them"
            return case.keep(Reason.BRANCHES_DISAGREE, detail)
    return None


def in_sync(case: Case) -> Decision | None:
    return None if case.differences else case.keep(Reason.IN_SYNC, f"the same as {case.source.name}")


def other_build(case: Case) -> Decision | None:
    """A local label belongs to the file's own index, so it is neither swapped nor lost."""
    for cell, theirs in case.differences.items():
        ours = case.values[cell]
        is_swapped = with_label_of(ours, theirs) is None
        if is_swapped or (local_label(ours) and local_label(case.changes.get(cell, ours)) is None):
            detail = f"{ours} names a build of its own, which {case.source.name}'s {theirs} does not name"
            return case.keep(Reason.UNSUPPORTED, detail)
    return None


def covered_upstream(case: Case) -> Decision | None:
    if not (case.snapshot.watch.installed_before_upstream and case.is_bare):
        return None
    for upstream in case.snapshot.upstreams:
        offered = case.offered(upstream)
        if any(cell not in offered or offered[cell].bare for cell in case.differences):
            return None
    detail = "CI installs upstream's file afterwards, and every branch pins it there"
    return case.keep(Reason.COVERED_UPSTREAM, detail)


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


def _risk(case: Case, unfixed: TrackedFile) -> str | None:
    safe = highest(unfixed.listing.values(case.pin.package, case.matrix).values())
    risky = {}
    for cell, value in case.differences.items():
        if not case.values[cell].bare and (safe is None or not value.range.is_subset(safe)):
            risky[cell] = value
    if not risky:
        return None
    pins = "does not pin it" if safe is None else "pins nothing that high"
    moved = f"{case.source.name} has the fix and moved to {shorten(_said(case, risky), 200)}"
    return f"{moved}; {unfixed.name} lacks the fix and {pins}"


def would_downgrade(case: Case) -> Decision | None:
    emptied = [cell for cell, value in case.changes.items() if value.range.is_empty]
    if case.changes and not emptied:
        return None
    cells = emptied or list(case.differences)
    chosen = _said(case, {cell: case.values[cell] for cell in cells})
    offered = _said(case, {cell: case.differences[cell] for cell in cells})
    detail = (
        f"{chosen} was chosen here, and {case.source.name} has {offered}; allow_downgrade would follow it"
    )
    return case.keep(Reason.WOULD_DOWNGRADE, detail)


def upstream_unpinned(case: Case) -> Decision | None:
    if len(case.wanted) < len(case.values) or not all(value.bare for value in case.wanted.values()):
        return None
    is_left_bare = all(value.bare for value in {**case.values, **case.changes}.values())
    edit = _unpinned(case) if is_left_bare else _resynced(case)
    detail = f"{case.source.name} no longer pins it"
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
    detail = f"{listed([source.name for source in case.suppliers])} has {_said(case, theirs)}"
    if not same_values(theirs, case.changes):
        detail += f", which makes {_said(case, case.changes)} with what was chosen here"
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


def _not_without_harm(case: Case, detail: str) -> Decision:
    why = "no marker was found that leaves the untested environments as they are"
    if case.pin.scattered:
        why = _SCATTERED
    return case.keep(Reason.UNSUPPORTED, f"{detail}, but {why}")


def _if_it_comes_out_right(case: Case, decision: Decision) -> Decision:
    """An edit goes to one file, and lines in the others may still rule the new value out."""
    if not case.pin.scattered or same_values(
        decision.values_after(case.matrix), {**case.values, **case.changes}
    ):
        return decision
    return case.keep(Reason.UNSUPPORTED, f"{decision.detail}, but {_SCATTERED}")


def _said(case: Case, values: Values) -> str:
    return listed(describe_values(values, case.matrix))

"""The decision table. The first row that has something to say wins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from driftbot._pins.cells import describe
from driftbot._pins.comments import LABELS, Origin
from driftbot._pins.pin import Pin
from driftbot._pins.values import describe_values, highest, same_values
from driftbot._policy.case import Case
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.refusals import Refusal, refusal_of
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import Answer
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed


def decide(
    snapshot: Snapshot, repairs: Mapping[Pin, Decision], refusals: Sequence[Refusal] = ()
) -> list[Decision]:
    """One decision for each pin of each target."""
    by_package: dict[str, list[Refusal]] = {}
    for refusal in refusals:
        by_package.setdefault(refusal.change.package, []).append(refusal)
    decisions = []
    for target in snapshot.targets:
        for package, pin in target.listing.pins.items():
            case = Case(snapshot, target, pin, snapshot.rules[pin], repairs.get(pin))
            decisions.append(_decide(case, by_package.get(package, [])))
    return decisions


def origins_in_doubt(snapshot: Snapshot, decisions: Sequence[Decision]) -> set[Origin]:
    """The `Source:` commits that could change these decisions. Each costs a fetch, so no other is read."""
    origins = set()
    for decision in decisions:
        origin = snapshot.rules[decision.pin].copied_from
        if origin and decision.reason in (Reason.WOULD_DOWNGRADE, Reason.REFUSED):
            origins.add(origin)
    return origins


def _decide(case: Case, refusals: Sequence[Refusal]) -> Decision:
    rows: Sequence[Callable[[Case], Decision | None]] = (
        _not_managed,
        _read_failed,
        _unsupported,
        _condition_met,
        _condition_unknown,
        _kept_by_policy,
        _repair,
        _source_unsupported,
        _not_upstream,
        _branches_disagree,
        _in_sync,
        _covered_upstream,
        _waiting,
        _would_downgrade,
        _upstream_unpinned,
        _drifted,
    )
    refused = None
    for decision in filter(None, (row(case) for row in rows)):
        refusal = refusal_of(decision, refusals, case.matrix)
        if refusal is None:
            return decision if decision.edit or refused is None else refused
        refused = decision.held(Reason.REFUSED, refusal.explanation)
        if decision.reason is not Reason.CONDITION_MET:
            break
    assert refused, "the last row always has something to say"
    return refused


def _not_managed(case: Case) -> Decision | None:
    if case.rule.policy != "report":
        return None
    return case.keep(
        Reason.NOT_MANAGED, case.rule.reason or "no policy or comment puts it in driftbot's care"
    )


def _read_failed(case: Case) -> Decision | None:
    return case.keep(Reason.UNKNOWN, "a read failed, so nothing is changed") if case.snapshot.errors else None


def _unsupported(case: Case) -> Decision | None:
    cause = case.pin.uneditable(case.matrix)
    return case.keep(Reason.UNSUPPORTED, f"its lines carry {cause}") if cause else None


def _condition_met(case: Case) -> Decision | None:
    if not case.status or case.status.answer != Answer.YES:
        return None
    detail = f"its condition is met: {case.status.progress}"
    # Without its `Until:` line, a pin that the config follows would be pinned again by the next plan.
    comes_back = (afterwards := case.once_dropped()) and _decide(afterwards, ()).edit
    leftover = case.pin.annotations.source if comes_back else case.pin.annotations
    if case.is_bare and not leftover and not case.rule.remove:
        return case.keep(Reason.ALREADY_DROPPED, detail)
    edit = replace(case.dropped(), retire=("source",) if comes_back else LABELS)
    asked = tuple(u for u in case.snapshot.upstreams if u.where in case.status.by_branch())
    return Decision(case.target, case.pin, Action.DROP, Reason.CONDITION_MET, detail, edit, asked)


def _condition_unknown(case: Case) -> Decision | None:
    if not case.status or case.status.answer != Answer.UNKNOWN:
        return None
    doubts: dict[str, list[str]] = {}
    for item in case.status.evidence:
        if item.counts and item.answer == Answer.UNKNOWN:
            doubts.setdefault(item.why, []).extend([item.branch] if item.branch else [])
    said = "; ".join(f"on {listed(on)}, {why}" if on else why for why, on in doubts.items())
    return case.keep(Reason.UNKNOWN, f"its condition cannot be told: {said or 'no tracked branch was asked'}")


def _kept_by_policy(case: Case) -> Decision | None:
    if case.rule.policy != "keep":
        return None
    because = case.rule.reason or (
        "kept until its condition is met" if case.status else "the config keeps it"
    )
    return case.keep(Reason.KEPT_BY_POLICY, because)


def _repair(case: Case) -> Decision | None:
    if case.rule.policy != "repair":
        return None
    return case.repair or case.keep(Reason.INSTALLABLE, "it can be installed in every cell")


def _source_unsupported(case: Case) -> Decision | None:
    for source in case.rule.sources:
        pin = source.listing.pins.get(case.pin.package)
        if pin and (cause := pin.unreadable(case.matrix)):
            return case.keep(Reason.UNSUPPORTED, f"its lines on {source.where} carry {cause}")
        if any(value.range.is_empty for value in set(case.offered(source).values())):
            return case.keep(Reason.UNSUPPORTED, f"its lines on {source.where} contradict each other")
    return None


def _not_upstream(case: Case) -> Decision | None:
    return (
        None if case.wanted else case.keep(Reason.NOT_UPSTREAM, "no source branch lists it for these cells")
    )


def _branches_disagree(case: Case) -> Decision | None:
    for other in case.rule.sources:
        offered = case.offered(other)
        if cells := [cell for cell, value in offered.items() if not value.same(case.wanted[cell])]:
            first = next(source for source in case.rule.sources if cells[0] in case.offered(source))
            names = map(case.snapshot.label, (first, other))
            detail = f"{' and '.join(names)} differ for {describe(cells, case.matrix)}"
            return case.keep(Reason.BRANCHES_DISAGREE, f"{detail}; set `source` to follow one of them")
    return None


def _in_sync(case: Case) -> Decision | None:
    return None if case.changes else case.keep(Reason.IN_SYNC, f"the same as {case.source.where}")


def _covered_upstream(case: Case) -> Decision | None:
    if not (case.snapshot.watch.installed_before_upstream and case.is_bare):
        return None
    for upstream in case.snapshot.upstreams:
        offered = case.offered(upstream)
        if any(cell not in offered or offered[cell].bare for cell in case.changes):
            return None
    return case.keep(
        Reason.COVERED_UPSTREAM, "CI installs upstream's file afterwards, and every branch pins it there"
    )


def _waiting(case: Case) -> Decision | None:
    answers = case.status.by_branch(all_asked=True) if case.status else {}
    if answers.get(case.source.where) != Answer.YES:
        return None
    for other in case.snapshot.upstreams:
        if answers.get(other.where, Answer.YES) == Answer.YES:
            continue
        safe = highest(other.listing.values(case.pin.package, case.matrix).values())
        risky = {
            cell: value
            for cell, value in case.changes.items()
            if not case.values[cell].bare and (safe is None or not value.range.is_subset(safe))
        }
        if risky:
            moved = shorten(listed(describe_values(risky, case.matrix)), 200)
            pins = "does not pin it" if safe is None else "pins nothing that high"
            detail = f"{case.source.where} has the fix and moved to {moved}"
            return case.keep(Reason.WAITING, f"{detail}; {other.where} lacks the fix and {pins}")
    return None


def _would_downgrade(case: Case) -> Decision | None:
    lowered = {
        cell: case.values[cell]
        for cell, value in case.changes.items()
        if value.admits_less_than(case.values[cell]) and case.is_chosen(cell)
    }
    if not lowered or case.rule.allow_downgrade:
        return None
    chosen = listed(describe_values(lowered, case.matrix))
    offered = listed(describe_values({cell: case.changes[cell] for cell in lowered}, case.matrix))
    detail = (
        f"{chosen} was chosen here, and {case.source.where} has {offered}; allow_downgrade would follow it"
    )
    return case.keep(Reason.WOULD_DOWNGRADE, detail)


def _upstream_unpinned(case: Case) -> Decision | None:
    if len(case.wanted) < len(case.values) or not all(value.bare for value in case.wanted.values()):
        return None
    edit = replace(case.dropped(), retire=LABELS) if case.rule.remove else case.annotated(case.dropped())
    detail = f"{case.source.where} no longer pins it"
    return Decision(
        case.target, case.pin, Action.DROP, Reason.UPSTREAM_UNPINNED, detail, edit, (case.source,)
    )


def _drifted(case: Case) -> Decision:
    moved = listed(describe_values(case.changes, case.matrix))
    detail = f"{listed([source.where for source in case.suppliers])} has {moved}"
    decision = Decision(
        case.target,
        case.pin,
        Action.RESYNC,
        Reason.DRIFTED,
        detail,
        case.annotated(case.resynced()),
        case.suppliers,
    )
    if case.pin.scattered and not same_values(
        decision.values_after(case.matrix), {**case.values, **case.changes}
    ):
        return case.keep(
            Reason.UNSUPPORTED, f"{detail}, but its versions stand in more than one file or group"
        )
    return decision

"""The decision table. The first row that has something to say wins."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from driftbot._pins.comments import Origin
from driftbot._pins.pin import Pin
from driftbot._policy import aligning, following, lifting, mirroring, unsettled
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import (
    Blocked,
    ConfiguredReason,
    Ground,
    InGeneratedFile,
    LinesCarry,
    RefusedIn,
    SourceHas,
)
from driftbot._policy.hashes import with_its_hashes
from driftbot._policy.highest import Highest, HighestByCell, highest_by_package
from driftbot._policy.left_behind import left_behind
from driftbot._policy.refusals import Refusal, refusal_of
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tags import with_its_tag
from driftbot._policy.together import groups_by_package, without_contradictions
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer
from driftbot._policy.writable import why_not_here
from driftbot._util.fact import Why


def decide(
    snapshot: Snapshot, repairs: Mapping[Pin, Decision], refusals: Sequence[Refusal] = ()
) -> list[Decision]:
    """One decision for each pin of each target, and for each package that a mirror lacks."""
    by_package: dict[str, list[Refusal]] = {}
    for refusal in refusals:
        by_package.setdefault(refusal.change.package, []).append(refusal)
    groups = groups_by_package(snapshot)

    def decided(pin: Pin, target: TrackedFile, highest: Mapping[str, HighestByCell]) -> Decision:
        rule, package = snapshot.rules[pin], pin.package
        statuses = {terms: snapshot.statuses[terms] for terms in rule.until if terms in snapshot.statuses}
        others = highest.get(package, {}), groups.get(package, ())
        case = Case(snapshot, target, pin, rule, statuses, *others, repairs.get(pin))
        return _decide(case, by_package.get(package, ()))

    highest = highest_by_package(snapshot)
    decisions = [decided(pin, target, highest) for target, pin in _pins(snapshot)]
    # A version that this very plan drops is none for the other places to be raised to.
    drops = [d for d in decisions if d.reason is Reason.CONDITION_MET and d.package in highest]
    if drops:
        highest = highest_by_package(snapshot, {d.pin: d.edit.pin_after for d in drops if d.edit})
        decisions = [decided(d.pin, d.target, highest) if d.package in highest else d for d in decisions]
    return without_contradictions(snapshot, groups, decisions)


def _pins(snapshot: Snapshot) -> Iterator[tuple[TrackedFile, Pin]]:
    for target in snapshot.targets:
        for pin in target.listing.pins.values():
            yield target, pin
    for pin in snapshot.rules:
        if not pin.entries:
            yield next(target for target in snapshot.targets if target.file == pin.home), pin


def origins_in_doubt(snapshot: Snapshot) -> set[Origin]:
    """The `Source:` commits that could change a decision. Each costs a fetch, so no other is read."""
    copies = {pin: rule.copied_from for pin, rule in snapshot.rules.items() if rule.policy == "follow"}
    if not any(copies.values()):
        return set()
    origins = set()
    for decision in decide(snapshot, {}):
        origin = copies.get(decision.pin)
        if origin and _turns_on_the_baseline(decision):
            origins.add(origin)
    return origins


def _turns_on_the_baseline(decision: Decision) -> bool:
    if decision.reason in (Reason.WOULD_DOWNGRADE, Reason.NOT_UPSTREAM, Reason.UNSUPPORTED):
        return True
    if decision.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL):
        # Following comes into play if the drop is refused, and decides whether the comment can go.
        return True
    # Always raise an exact pin, even one that was set here. Only a range can have bounds of its own.
    is_followed = decision.reason in (Reason.DRIFTED, Reason.UPSTREAM_UNPINNED)
    is_exact = all(line.value.exact for line in decision.pin.lines)
    return is_followed and not (
        is_exact and decision.edit and all(x.value.exact for x in decision.edit.lines)
    )


def _decide(case: Case, refusals: Sequence[Refusal] = ()) -> Decision:
    first = _first(_BEFORE_CONDITIONS, case)
    if first:
        return first
    lift = _allowed(case, lifting.condition_met(case, _decide), refusals)
    if lift and lift.reason is not Reason.REFUSED:
        return lift
    # A refused drop leaves the pin to the later rows, so it is still re-synced. So does a drop on trial.
    later = _allowed(case, _first(_AFTER_CONDITIONS, case), refusals)
    assert later, "the last row always has something to say"
    if later.edit:
        return later
    return lift or _allowed(case, lifting.on_trial(case, _decide), refusals) or later


def _first(rows: Sequence[Callable[[Case], Decision | None]], case: Case) -> Decision | None:
    for row in rows:
        if decision := row(case):
            return decision
    return None


def _allowed(case: Case, decision: Decision | None, refusals: Sequence[Refusal]) -> Decision | None:
    """The decision, with its edit held back if it cannot be written or a person has turned it down."""
    if decision is None or decision.edit is None:
        return decision
    if obstacle := why_not_here(case.snapshot, decision.edit):
        return decision.held(Reason.UNSUPPORTED, Blocked(decision.detail, obstacle))
    if refusal := refusal_of(decision, case.rule, refusals, case.matrix):
        return decision.held(Reason.REFUSED, RefusedIn(refusal.number, refusal.merged))
    return with_its_hashes(case.snapshot, with_its_tag(case.snapshot, decision))


def _ignored(case: Case) -> Decision | None:
    return case.keep(Reason.IGNORED, Ground.IGNORED) if case.pin.is_ignored else None


def _deliberate(case: Case) -> Decision | None:
    return case.keep(Reason.DELIBERATE, case.rule.spared) if case.rule.spared else None


def _not_managed(case: Case) -> Decision | None:
    if case.rule.policy != "report":
        return None
    usual = case.rule.left_alone or case.rule.unfollowed_source or Ground.NOT_HANDED_OVER
    return case.keep(Reason.NOT_MANAGED, _reason_or(case, usual))


def _reason_or(case: Case, usual: Why) -> Why:
    return ConfiguredReason(case.rule.reason) if case.rule.reason else usual


def _read_failed(case: Case) -> Decision | None:
    return case.keep(Reason.UNKNOWN, Ground.READ_FAILED) if case.snapshot.errors else None


def _wholly_generated(case: Case) -> Decision | None:
    is_written_by_hand = any(entry.path not in case.pin.generators for entry in case.pin.entries)
    return None if is_written_by_hand else _generated(case)


def _generated(case: Case) -> Decision | None:
    generator = case.pin.generated
    if generator is None:
        return None
    return case.keep(Reason.GENERATED, InGeneratedFile(case.pin.place.path, generator.inputs))


def _unsupported(case: Case) -> Decision | None:
    written = Pin(case.pin.package, tuple(e for e in case.pin.entries if e.path not in case.pin.generators))
    # The install check looks for no repair of a line with hashes.
    obstacle = written.obstacle if case.rule.policy == "repair" else written.opaque
    if obstacle is None:
        return None
    return case.keep(Reason.UNSUPPORTED, LinesCarry(obstacle, wanted=_wanted_instead(case)))


def _wanted_instead(case: Case) -> tuple[SourceHas | Highest, ...]:
    """What a person should write by hand, where that can be told."""
    if case.rule.policy == "align":
        return tuple(dict.fromkeys(case.highest.values()))
    for source in case.rule.sources if case.rule.policy in ("follow", "mirror") else ():
        if values := source.listing.values(case.pin.package, case.matrix):
            return (SourceHas((source,), case.spelled(values)),)
    return ()


def _left_behind(case: Case) -> Decision | None:
    return left_behind(case, _decide)


def _kept_by_policy(case: Case) -> Decision | None:
    if case.rule.policy != "keep":
        return None
    usual = Ground.AWAITS_ITS_CONDITION if case.statuses else Ground.KEPT_BY_CONFIG
    return case.keep(Reason.KEPT_BY_POLICY, _reason_or(case, usual))


def _partly_dropped(case: Case) -> Decision | None:
    """Following would pin again the lines whose condition is met, while others are still on trial."""
    answers = {status.answer for status in case.statuses.values()}
    if Answer.YES in answers and len(answers) > 1:
        return case.keep(Reason.KEPT_BY_POLICY, Ground.AWAITS_OTHER_CONDITIONS)
    return None


def _unsettled_here(case: Case) -> Decision | None:
    """`repair` and `align` go by cells, so they leave a pin alone that some cell cannot settle."""
    cause = case.pin.unreadable(case.matrix) if case.rule.policy in ("repair", "align") else None
    return case.keep(Reason.UNSUPPORTED, LinesCarry(cause)) if cause else None


def _repair(case: Case) -> Decision | None:
    if case.rule.policy != "repair":
        return None
    return case.repair or case.keep(Reason.INSTALLABLE, Ground.INSTALLABLE)


_BEFORE_CONDITIONS = (_ignored, _not_managed, _read_failed, _deliberate, _wholly_generated, _unsupported)
_AFTER_CONDITIONS = (
    lifting.condition_unknown,
    _left_behind,
    _kept_by_policy,
    _generated,
    _partly_dropped,
    mirroring.mirrored,
    _unsettled_here,
    _repair,
    aligning.aligned,
    following.source_unsupported,
    unsettled.line_by_line,
    following.not_upstream,
    following.branches_disagree,
    following.in_sync,
    following.other_build,
    following.covered_upstream,
    following.waiting,
    following.would_downgrade,
    following.upstream_unpinned,
    following.drifted,
)

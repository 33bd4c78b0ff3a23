"""The findings of `scan`. Those about an edit are the plan's own decisions, so the two never disagree."""

from collections.abc import Iterator, Sequence

from driftbot._pins.bounds import without_label
from driftbot._pins.cells import Matrix
from driftbot._pins.comments import TRIAL
from driftbot._pins.entry import Place
from driftbot._pins.values import value_of
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.grounds import PassedOver
from driftbot._policy.plan import Plan
from driftbot._policy.scanned_pins import ScannedPin
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import Answer, NotAsked, Unasked, UntilStatus, WrittenUntil
from driftbot._util.fact import Fact
from driftbot._util.records import replace

_ONLY_IN_A_PLAN = (
    FindingKind.CONFLICT,
    FindingKind.OVERRIDDEN,
    FindingKind.LOOSE,
    FindingKind.DISAGREEMENT,
    FindingKind.UPSTREAM_REMOVED,
    FindingKind.MARKER_GAP,
    FindingKind.MARKER_OVERLAP,
    FindingKind.UNREAD_INCLUDE,
)
"""These compare whole lists, or are about installing them. A scan is about single pins."""


class Liftable(Fact, frozen=True):
    """What a temporary pin waits for has come."""

    conditions: tuple[str, ...]
    status: UntilStatus
    is_written: bool


class DriftedCopy(Fact, frozen=True):
    """The place that a pin's comment names has moved on."""

    ours: tuple[str, ...]
    source: str
    theirs: tuple[str, ...]


class Inconsistent(Fact, frozen=True):
    """No one version satisfies all the places of a package."""

    places: tuple[tuple[str, Place], ...]
    """Each value, with the first place that has it."""


class UnreadableSource(Fact, frozen=True):
    """The file in another repository that a copy's comment names is not there."""

    cause: str


def scan_findings(plans: Sequence[Plan], pins: Sequence[ScannedPin]) -> list[Finding]:
    """The last plan is of the whole folder. The others are of the config's own watches."""
    whole = plans[-1]
    snapshot = whole.snapshot
    findings = [finding for finding in whole.findings if _is_told(finding, whole)]
    for plan in plans[:-1]:
        findings += [f for f in plan.findings if f.kind is FindingKind.STUCK and f.pin and _is_told(f, plan)]
    for plan in plans:
        for decision in plan.decisions:
            findings += _of_an_edit(plan.snapshot, decision)
    findings += _inconsistencies(snapshot, pins)
    for pin in pins:
        if cause := snapshot.auto.unread_sources.get(pin.entry):
            fact, where = UnreadableSource(cause), pin.comment.source or ""
            findings.append(Finding(FindingKind.UNREADABLE, pin.package, where, (), fact, pin.pin, pin.place))
    scanned = {path for target in snapshot.targets for path in target.listing.documents}
    return [f for f in findings if not f.pin or (f.file in scanned and not f.pin.is_ignored)]


def failed_reads(plans: Sequence[Plan]) -> Iterator[str]:
    """In a scan, a read that fails costs only its own answer."""
    for plan in plans:
        yield from plan.snapshot.auto.failures
        for status in plan.snapshot.statuses.values():
            for item in status.evidence:
                if isinstance(item.why, NotAsked) and item.why.failure:
                    yield item.why.failure


def _is_told(finding: Finding, plan: Plan) -> bool:
    """A pin is not stuck merely because the scan could not ask, or knows no tracked branch to ask."""
    if finding.kind is not FindingKind.STUCK or finding.pin is None:
        return finding.kind not in _ONLY_IN_A_PLAN
    status = plan.snapshot.status(finding.pin)
    return not (status and any(isinstance(item.why, NotAsked | Unasked) for item in status.evidence))


def _of_an_edit(snapshot: Snapshot, decision: Decision) -> Iterator[Finding]:
    def finding(kind: FindingKind, fact: Fact, place: Place) -> Finding:
        return Finding(kind, decision.package, snapshot.where, (), fact, decision.pin, place)

    place = Place(decision.file, decision.line)
    if decision.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL):
        for terms in snapshot.rules[decision.pin].until:
            if fact := _liftable(terms, snapshot.statuses[terms]):
                yield finding(FindingKind.LIFTABLE, fact, terms.entries[0].place)
    elif decision.reason is Reason.DRIFTED and decision.sources:
        yield finding(FindingKind.DRIFTED_COPY, _drifted(decision, snapshot.matrix), place)
    elif isinstance(decision.detail, PassedOver):
        yield finding(FindingKind.LEFT_BEHIND, decision.detail, place)


def _liftable(terms: WrittenUntil, status: UntilStatus) -> Liftable | None:
    """A trial counts only where a condition has been met. Otherwise nothing says that the pin can go."""
    met = tuple(item for item in status.evidence if item.answer is Answer.YES)
    if not (status.answer is Answer.YES or (status.trial and met)):
        return None
    conditions = tuple(text for text in terms.comments if text != TRIAL)
    return Liftable(
        conditions, replace(status, evidence=met), is_written=not (terms.inferred_from or status.trial)
    )


def _drifted(decision: Decision, matrix: Matrix) -> DriftedCopy:
    source = decision.sources[0]
    ours, theirs = decision.pin.values(matrix), source.listing.values(decision.package, matrix)
    cells = [cell for cell in ours if cell in theirs and not ours[cell].same(theirs[cell])]
    name = source.file if source.same_repo else f"{source.name}:{source.file}"
    if not cells:  # A mirror also takes over markers and extras.
        return DriftedCopy(tuple(decision.before), name, tuple(decision.after))
    return DriftedCopy(
        ours=tuple(dict.fromkeys(str(ours[cell]) for cell in cells)),
        source=name,
        theirs=tuple(dict.fromkeys(str(theirs[cell]) for cell in cells)),
    )


def _inconsistencies(snapshot: Snapshot, pins: Sequence[ScannedPin]) -> Iterator[Finding]:
    by_package: dict[str, list[ScannedPin]] = {}
    for pin in pins:
        if not (pin.entry.line.opaque or pin.pin.stands_apart):
            by_package.setdefault(pin.package, []).append(pin)
    for package, places in by_package.items():
        clashing = _clashing(places, snapshot.matrix)
        if not clashing:
            continue
        firsts: dict[str, Place] = {}
        for pin in clashing:
            firsts.setdefault(pin.specifier, pin.place)
        first, fact = clashing[0], Inconsistent(tuple(firsts.items()))
        yield Finding(FindingKind.INCONSISTENT, package, snapshot.where, (), fact, first.pin, first.place)


def _clashing(places: Sequence[ScannedPin], matrix: Matrix) -> list[ScannedPin]:
    """The pins that hold in the first cell where no version satisfies them all."""
    if len({pin.specifier for pin in places}) < 2:
        return []
    reach = [(pin, pin.entry.line.cells(matrix)) for pin in places]
    for cell in matrix:
        holding = [pin for pin, cells in reach if cell in cells]
        together = value_of(*sorted({without_label(pin.entry.line.value).text for pin in holding}))
        if together.range.is_empty:
            return holding
    return []

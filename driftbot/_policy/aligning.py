"""The `align` policy: a package's places in the watch move together, up to the highest among them."""

from collections.abc import Iterator

from packaging.version import Version

from driftbot._pins.bounds import raised_to
from driftbot._pins.cells import Cell, Matrix, grouped
from driftbot._pins.pin import Pin
from driftbot._pins.resync import resync
from driftbot._pins.values import Value, Values, same_values
from driftbot._policy.case import Case
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.grounds import Ground, Obstacle, RaisedToHighest
from driftbot._policy.highest import Highest, HighestByCell
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact


class CappedBelow(Fact, frozen=True):
    """One of a package's places admits no version as high as another place asks for."""

    ours: Value
    highest: Highest


def aligned(case: Case) -> Decision | None:
    if case.rule.policy != "align":
        return None
    behind = _behind(_free_values(case.pin, case.rule, case.matrix), case.highest)
    raised = {cell: raised_to(case.values[cell], highest.version) for cell, highest in behind.items()}
    for cell, value in raised.items():
        if value is None:
            return case.keep(Reason.UNSUPPORTED, CappedBelow(case.values[cell], behind[cell]))
    changes = {cell: value for cell, value in raised.items() if value and value != case.values[cell]}
    if not changes and case.pin.annotations.until:
        return case.keep(Reason.KEPT_BY_POLICY, Ground.AWAITS_ITS_CONDITION)
    if not changes:
        return case.keep(Reason.IN_SYNC, Ground.NOTHING_IS_HIGHER)
    if case.pin.parts[0][0].published and not all(case.values[cell].exact for cell in changes):
        return case.keep(Reason.KEPT_BY_POLICY, Ground.PUBLISHED_FLOOR)
    places = dict.fromkeys(behind[cell] for cell in changes)
    detail = RaisedToHighest(tuple(places), case.spelled(changes))
    edit = resync(case.pin, changes, case.matrix, beside=case.beside)
    decision = case.resync(Reason.ALIGNED, detail, edit) if edit else None
    if decision is None or not same_values(decision.values_after(case.matrix), {**case.values, **changes}):
        return case.blocked(detail, Obstacle.OTHER_LINES)
    return decision


def _free_values(pin: Pin, rule: Rule, matrix: Matrix) -> Values:
    """Its values in the cells where no line is under an `Until:` comment, and so meant to differ."""
    if not pin.annotations.until:
        return pin.values(matrix)
    governed = [entry.line for terms in rule.until for entry in terms.entries]
    taken = {cell for line in governed for cell in line.cells(matrix)}
    return {cell: value for cell, value in pin.values(matrix).items() if cell not in taken}


def _behind(values: Values, highest: HighestByCell) -> dict[Cell, Highest]:
    """The cells where another place asks for more than this pin's floor."""
    behind = {}
    for cell, value in values.items():
        if cell in highest and (value.floor is None or Version(value.floor.public) < highest[cell].version):
            behind[cell] = highest[cell]
    return behind


def conflicts(snapshot: Snapshot, pin: Pin, highest_by_cell: HighestByCell) -> Iterator[Finding]:
    rule = snapshot.rules[pin]
    if rule.policy != "align" or pin.generated or pin.opaque:
        return
    values = _free_values(pin, rule, snapshot.matrix)
    facts = {}
    for cell, highest in _behind(values, highest_by_cell).items():
        if raised_to(values[cell], highest.version) is None:
            facts[cell] = CappedBelow(values[cell], highest)
    for fact, cells in grouped(facts).items():
        yield Finding(FindingKind.CONFLICT, pin.package, snapshot.where, tuple(cells), fact, pin)

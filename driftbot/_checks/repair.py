"""The `repair` policy: where a pin cannot be installed, take the value of a branch where it can."""

from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct, field

from driftbot._checks.checked_lists import CheckedLists, name_of
from driftbot._checks.faults import Problem
from driftbot._checks.repair_search import Port, RepairSearch
from driftbot._checks.results import NoRepair, OfferDoesNotHelp, Repair
from driftbot._pins.cells import Cell, Matrix, grouped, matrix_of, python_order
from driftbot._pins.pin import Pin
from driftbot._pins.resync import resync
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer
from driftbot._util.records import replace


class Repairs(Struct):
    """What the `repair` policy wants."""

    decisions: dict[Pin, Decision] = field(default_factory=dict)
    """There is one for each `repair` pin that is broken somewhere, or that a repair needs."""
    companions: set[frozenset[str]] = field(default_factory=set)
    """Each repaired package with a companion that it needs."""

    def stopped_in(self, decisions: Iterable[Decision]) -> dict[Pin, Decision]:
        """Those of the final decisions that stand in the place of a repair."""
        stopped = {}
        for decision in decisions:
            wanted = self.decisions.get(decision.pin)
            if wanted and wanted.edit and decision.reason is not Reason.REPAIRED:
                stopped[decision.pin] = decision
        return stopped


def find_repairs(checked: CheckedLists, held: Collection[Pin]) -> Repairs:
    """`held` has the pins whose repair could not go ahead, and which no other repair may count on."""
    repairs = Repairs()
    for target in checked.snapshot.targets:
        _add_repairs(repairs, target, checked, held)
    return repairs


def _add_repairs(repairs: Repairs, target: TrackedFile, checked: CheckedLists, held: Collection[Pin]) -> None:
    snapshot, pins = checked.snapshot, target.listing.pins
    managed = {package for package, pin in pins.items() if pin not in held and _is_managed(pin, snapshot)}
    if not managed:
        return
    scattered = {package for package in managed if target.listing.whole.pins[package].scattered}
    why_not: dict[str, OfferDoesNotHelp] = {}
    ports: dict[str, dict[Cell, Port]] = {}
    still_broken: dict[str, dict[Cell, Problem]] = {}
    tested = checked.tested(target)
    for twins in _twins(snapshot.matrix):
        cells = [cell for cell in twins if cell in tested]
        if not cells:
            continue
        search = RepairSearch(checked, target, cells, movable=managed - scattered)
        search.run()
        for package, problem in search.broken(managed).items():
            still_broken.setdefault(package, {})[twins[0]] = problem
        for package, port in search.ports.items():
            ports.setdefault(package, {}).update(dict.fromkeys(twins, port))
            if port.needed_by:
                repairs.companions.add(frozenset({package, port.needed_by}))
        why_not = search.why_not | why_not

    for package, problems in still_broken.items():
        first = next(iter(problems.values()))
        detail = NoRepair(tuple(problems), snapshot.matrix, first, package in scattered, why_not.get(package))
        repairs.decisions[pins[package]] = Decision(
            target, pins[package], Action.KEEP, Reason.NO_REPAIR, detail
        )
    for package, by_cell in ports.items():
        pin = pins[package]
        repairs.decisions[pin] = _repaired(
            target, pin, by_cell, still_broken.get(package, ()), snapshot.matrix
        )


def _is_managed(pin: Pin, snapshot: Snapshot) -> bool:
    """Whether the decision table would come to the pin's `repair` row."""
    if snapshot.rules[pin].policy != "repair" or pin.obstacle or pin.generated:
        return False
    status = snapshot.status(pin)
    return status is None or status.answer is Answer.NO


def _twins(matrix: Matrix) -> list[list[Cell]]:
    """A marker cannot tell 3.14 from 3.14t, so such cells are repaired together or not at all."""
    return list(grouped({cell: (cell.version, cell.platform) for cell in matrix}).values())


def _repaired(
    target: TrackedFile, pin: Pin, ports: Mapping[Cell, Port], still_broken: Collection[Cell], matrix: Matrix
) -> Decision:
    values = {cell: port.value for cell, port in ports.items()}
    sources = tuple(dict.fromkeys(port.branch for port in ports.values()))
    edit = resync(pin, values, _with_next_python(matrix, [cell for cell in ports if ports[cell].lowers]))
    causes = tuple(dict.fromkeys(port.why for port in ports.values()))
    branches = tuple(map(name_of, sources))
    fact = Repair(causes, branches, tuple(values.items()), matrix, tuple(still_broken), edit is None)
    if edit is None:
        return Decision(target, pin, Action.KEEP, Reason.NO_REPAIR, fact)
    edit = replace(edit, ported=tuple(source.origin for source in sources if not source.same_repo))
    return Decision(target, pin, Action.RESYNC, Reason.REPAIRED, fact, edit, sources)


def _with_next_python(matrix: Matrix, lowered: Collection[Cell]) -> Matrix:
    """The matrix with the Python after the lowered cells, so that the marker stops there, tested or not."""
    if not lowered:
        return matrix
    major, minor, _ = max(python_order(cell.python) for cell in lowered)
    pythons = [*(cell.python for cell in matrix), f"{major}.{minor + 1}"]
    return matrix_of(pythons, [cell.platform for cell in matrix])

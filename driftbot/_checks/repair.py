"""The `repair` policy: where a pin cannot be installed, take the value of a branch where it can."""

from collections.abc import Collection, Mapping

from driftbot._checks.installer import Installer
from driftbot._checks.problems import Problem
from driftbot._checks.repair_search import Port, RepairSearch
from driftbot._checks.survey import Survey
from driftbot._pins.cells import Cell, Matrix, describe, grouped
from driftbot._pins.edit import Edit
from driftbot._pins.pin import Pin
from driftbot._pins.rewrite import with_values
from driftbot._pins.values import describe_values
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Answer
from driftbot._util.words import listed


def repairs(survey: Survey, resolver: Installer) -> dict[Pin, Decision]:
    """A decision for each `repair` pin that is broken somewhere, or that a repair needs.

    `resolver` looks at dependencies even where the check does not, so that no repair brings a conflict.
    """
    decisions: dict[Pin, Decision] = {}
    for target in survey.snapshot.targets:
        decisions |= _repairs_of(target, survey, resolver)
    return decisions


def _repairs_of(target: Tracked, survey: Survey, resolver: Installer) -> dict[Pin, Decision]:
    snapshot, pins = survey.snapshot, target.listing.pins
    managed = {package for package, pin in pins.items() if _is_managed(pin, snapshot)}
    if not managed:
        return {}
    scattered = {package for package in managed if pins[package].scattered}
    why_not = dict.fromkeys(scattered, "its versions stand in more than one file or group")
    ports: dict[str, dict[Cell, Port]] = {}
    still_broken: dict[str, dict[Cell, Problem]] = {}
    tested = survey.tested(target)
    for twins in _twins(snapshot.matrix):
        cells = [cell for cell in twins if cell in tested]
        if not cells:
            continue
        search = RepairSearch(survey, resolver, target, cells, movable=managed - scattered)
        search.run()
        for package, problem in search.broken(managed).items():
            still_broken.setdefault(package, {})[twins[0]] = problem
        for package, port in search.ports.items():
            ports.setdefault(package, {}).update(dict.fromkeys(twins, port))
        why_not = search.why_not | why_not

    decisions = {}
    for package, problems in still_broken.items():
        first = next(iter(problems.values()))
        why = why_not.get(package, "no tracked branch pins a higher version")
        detail = f"for {describe(problems, snapshot.matrix)}, {first.describe()}; {why}"
        decisions[pins[package]] = Decision(target, pins[package], Action.KEEP, Reason.NO_REPAIR, detail)
    for package, by_cell in ports.items():
        pin = pins[package]
        decisions[pin] = _repaired(target, pin, by_cell, still_broken.get(package, ()), snapshot.matrix)
    return decisions


def _is_managed(pin: Pin, snapshot: Snapshot) -> bool:
    """Whether the decision table would come to the pin's `repair` row."""
    if snapshot.rules[pin].policy != "repair" or pin.uneditable(snapshot.matrix):
        return False
    status = snapshot.status(pin)
    return status is None or status.answer is Answer.NO


def _twins(matrix: Matrix) -> list[list[Cell]]:
    """A marker cannot tell 3.14 from 3.14t, so such cells are repaired together or not at all."""
    return list(grouped({cell: (cell.version, cell.platform) for cell in matrix}).values())


def _repaired(
    target: Tracked, pin: Pin, ports: Mapping[Cell, Port], still_broken: Collection[Cell], matrix: Matrix
) -> Decision:
    values = {cell: port.value for cell, port in ports.items()}
    sources = tuple(dict.fromkeys(port.branch for port in ports.values()))
    rewrite = with_values(pin.parts[0], values, matrix)
    edit = Edit(pin, rewrite, ported=tuple(source.origin for source in sources))
    clauses = list(dict.fromkeys(port.why for port in ports.values()))
    branches = listed([source.where for source in sources])
    clauses.append(f"{branches} has {listed(describe_values(values, matrix))}")
    if still_broken:
        clauses.append(f"it stays broken for {describe(still_broken, matrix)}")
    return Decision(target, pin, Action.RESYNC, Reason.REPAIRED, "; ".join(clauses), edit, sources)

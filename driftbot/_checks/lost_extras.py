"""The one check that a watch gets without `install_check`: a lift must keep the extras that a pin asks for.

pip only warns of a missing extra, so nothing else would tell.
"""

from collections.abc import Sequence

from driftbot._checks.faults import Fault, Problem
from driftbot._checks.guard import held_for
from driftbot._checks.release_faults import fault_of_pinned_extras
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment
from driftbot._policy.decisions import Decision
from driftbot._policy.environments import Environments
from driftbot._policy.snapshot import Snapshot
from driftbot._resolve.resolver import Resolver, resolver_for
from driftbot._session import Session


def keeping_extras(session: Session, snapshot: Snapshot, decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions, with each lift held back after which an extra would be gone."""
    resolver = resolver_for(session, snapshot.watch.install_check)
    kept = []
    for decision in decisions:
        losses = _losses(resolver, snapshot, decision) if decision.lifts_a_pin_with_extras else {}
        kept.append(held_for(snapshot, decision, losses) if losses else decision)
    return kept


def _losses(resolver: Resolver, snapshot: Snapshot, lift: Decision) -> dict[Cell, Problem]:
    assert lift.edit
    environments = Environments.of(snapshot)
    before = environments.always(lift.target)
    after = before.after([lift.edit])
    losses = {}
    for cell in environments.cells(lift.target):
        lacking = _lacking_extra(resolver, after.environment(cell), lift.package)
        if lacking and not _lacking_extra(resolver, before.environment(cell), lift.package):
            losses[cell] = Problem(lift.package, lacking, frozenset({lift.package}))
    return losses


def _lacking_extra(resolver: Resolver, environment: Environment, package: str) -> Fault | None:
    requirement = environment.known.get(package)
    if requirement is None:
        return None
    return fault_of_pinned_extras(
        resolver.catalog(environment), requirement, resolver.system(environment.cell)
    )

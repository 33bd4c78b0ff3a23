"""The check of a whole list with its dependencies, which uv resolves."""

from collections.abc import Collection, Iterable, Mapping

from driftbot._checks.direct import fault_of_release
from driftbot._checks.problems import Conflict, Fault, Problem
from driftbot._checks.questions import Need
from driftbot._checks.resolver import Resolution, Resolver
from driftbot._pins.releases import System
from driftbot._remote.index import Index

_MOST_CONFLICTS = 6


class TransitiveCheck:
    """Finds the problems of one list in one cell, dependencies included."""

    def __init__(
        self,
        resolver: Resolver,
        index: Index,
        system: System,
        needs: Iterable[Need],
        accept_source: Collection[str],
    ) -> None:
        self._resolver = resolver
        self._index = index
        self._system = system
        self._accept_source = accept_source
        self._needs: dict[str, Need] = {}
        self._left_out: set[str] = set()
        for need in needs:
            if need.opaque:
                self._left_out.add(need.package)
            else:
                self._needs[need.package] = need
        self.asked = set(self._needs)
        """The packages whose pages the answer rests on."""

    def problems(self, direct: Iterable[Problem]) -> list[Problem]:
        """`direct` has the problems that the pins have by themselves."""
        found = list(direct)
        # A pin with no release to choose would stop the resolver, and hide every other problem.
        for problem in found:
            value = self._needs[problem.package].value
            if not self._index.project(problem.package).choose(value, self._system):
                self._left_out.add(problem.package)
        conflicts: list[Problem] = []
        for _ in range(_MOST_CONFLICTS):
            resolution = self._resolve()
            if resolution.failure is None:
                unresolved = [problem for problem in found if problem.package in self._left_out]
                return [*unresolved, *self._problems_of(resolution), *conflicts]
            pins = resolution.failure.requirements.intersection(self._needs) - self._left_out
            conflict = Conflict(resolution.failure.explanation)
            conflicts += [Problem(package, conflict, pins) for package in sorted(pins) or [""]]
            if not pins:
                break
            # The pins in conflict are set aside, so that the rest of the list is still checked.
            self._left_out |= pins
        return [*found, *conflicts]

    def _resolve(self) -> Resolution:
        """Resolve the pins that are not left out, and try again where uv is stricter than is useful."""
        requirements, constraints = [], []
        for package, need in self._needs.items():
            if package in self._left_out:
                continue
            if need.constraint:
                constraints.append(package + need.value.text)
            else:
                requirements.append(str(need))
        shown_whole: set[str] = set()

        def attempt() -> Resolution:
            resolution = self._resolver.resolve(
                self._system, requirements, constraints, self._left_out, shown_whole
            )
            self.asked |= resolution.asked
            return resolution

        first = latest = attempt()
        while latest.failure:
            if yanked := latest.failure.pinned_yanks.difference(constraints):
                # pip takes a yanked version that a dependency pins exactly; uv does if a constraint names it.
                constraints += sorted(yanked)
            elif unavailable := latest.failure.unavailable - shown_whole:
                # If a dependency has no release for this cell, naming it says more than the conflict does.
                shown_whole |= unavailable
            else:
                return first
            latest = attempt()
        return latest

    def _problems_of(self, resolution: Resolution) -> list[Problem]:
        problems = []
        for package, version in resolution.versions.items():
            project, accepted = self._index.project(package), package in self._accept_source
            if fault := fault_of_release(project, version, self._system, accept_source=accepted):
                problems.append(_traced_to_pins(package, fault, resolution.required_by, self._needs))
        return problems


def _traced_to_pins(
    package: str, fault: Fault, required_by: Mapping[str, Iterable[str]], needs: Mapping[str, Need]
) -> Problem:
    """The fault as a problem of the nearest pins that pull the package in."""
    chains: dict[str, tuple[str, ...]] = {package: (package,)}
    queue, pins = [package], []
    for name in queue:
        if name in needs and not needs[name].constraint:
            pins.append(name)
            continue
        for parent in sorted(required_by.get(name, ())):
            if parent not in chains:
                chains[parent] = (str(needs.get(parent, parent)), *chains[name])
                queue.append(parent)
    if pins == [package]:
        return Problem(package, fault, frozenset(pins))
    constrained = {package} & needs.keys()
    return Problem(package, fault, frozenset(pins) | constrained, tuple(chains[pin] for pin in pins))

"""The check of a whole list with its dependencies, which uv resolves."""

from collections.abc import Collection, Iterable, Mapping

from packaging.version import Version

from driftbot._checks.direct import fault_of_metadata, fault_of_release
from driftbot._checks.problems import Conflict, Fault, InstallEffect, Problem
from driftbot._checks.questions import Need, Question
from driftbot._checks.resolver import Resolution, Resolver
from driftbot._index.index import Index
from driftbot._pins.releases import System

_MOST_CONFLICTS = 6


class TransitiveCheck:
    """Finds the problems of one list in one cell, dependencies included."""

    def __init__(
        self,
        resolver: Resolver,
        index: Index,
        system: System,
        question: Question,
        accept_source: Collection[str],
    ) -> None:
        self._resolver = resolver
        self._index = index
        self._system = system
        self._accept_source = accept_source
        self._has_own_index = question.has_own_index
        self._needs = question.known
        self._left_out = {need.package for need in question.needs if need.opaque}
        self._unusable: set[str] = set()
        """The pins that admit releases, but none that can be installed. Only their versions count."""
        self.versions: Mapping[str, Version] = {}
        """What would be installed, once `problems` has resolved the list."""
        self.asked = set(self._needs)
        """The packages whose pages the answer rests on."""

    def problems(self, direct: Iterable[Problem]) -> list[Problem]:
        """`direct` has the problems that the pins have by themselves."""
        found = list(direct)
        # A pin with no release to choose would stop the resolver, and hide every other problem.
        for problem in found:
            project, value = self._index.project(problem.package), self._needs[problem.package].value
            if not project.admitted(value):
                self._left_out.add(problem.package)
            elif not project.choose(value, self._system):
                self._unusable.add(problem.package)
        conflicts: list[Problem] = []
        for _ in range(_MOST_CONFLICTS):
            resolution = self._resolve()
            if resolution.failure is None:
                self.versions = resolution.versions
                set_aside = self._left_out | self._unusable
                unresolved = [problem for problem in found if problem.package in set_aside]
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
        left_out = set(self._left_out)

        def attempt() -> Resolution:
            resolution = self._resolver.resolve(
                self._system, requirements, constraints, left_out, shown_whole, self._unusable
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
            elif self._has_own_index and (missing := latest.failure.missing - left_out - self._needs.keys()):
                # The list's own index may have the dependency.
                left_out |= missing
            else:
                return first
            latest = attempt()
        return latest

    def _problems_of(self, resolution: Resolution) -> list[Problem]:
        problems = []
        for package, version in resolution.versions.items():
            if package not in self._unusable and (fault := self._fault_of(package, version)):
                problems.append(_traced_to_pins(package, fault, resolution.required_by, self._needs))
        return problems

    def _fault_of(self, package: str, version: Version) -> Fault | None:
        project, accepted = self._index.project(package), package in self._accept_source
        fault = fault_of_release(project, version, self._system, accept_source=accepted)
        if fault and fault.harm is InstallEffect.FAILS:
            return fault
        return fault_of_metadata(self._index, package, version, self._system) or fault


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

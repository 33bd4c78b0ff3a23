"""The search among the tracked branches for values that repair one cell."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from packaging.version import Version

from driftbot._checks.checked_lists import CheckedLists, name_of
from driftbot._checks.checker import InstallChecker
from driftbot._checks.faults import Problem, Problems, new_or_worse
from driftbot._checks.results import NeededByRepair, OfferDoesNotHelp
from driftbot._pins.bounds import bounds_of, clauses, with_label_of
from driftbot._pins.cells import Cell
from driftbot._pins.values import Value, value_of
from driftbot._policy.tracked import TrackedFile


class Port(NamedTuple):
    """A tracked branch's value, taken over for a pin."""

    value: Value
    branch: TrackedFile
    why: Problem | NeededByRepair
    lowers: bool = False
    needed_by: str | None = None
    """For a companion, the package whose repair needs it."""


class _Offer(NamedTuple):
    """A tracked branch's value, as it would be written in the target."""

    value: Value
    branch: TrackedFile

    @property
    def floor(self) -> Version:
        return self.value.floor or Version("0")


class RepairSearch:
    """Looks for the ports that repair one list in one cell, and in its free-threaded twin."""

    def __init__(
        self,
        checked: CheckedLists,
        target: TrackedFile,
        cells: Sequence[Cell],
        movable: Collection[str],
    ) -> None:
        self._checked = checked
        self._target = target
        self._cell = cells[0]
        self._environments = [checked.lists[target].environment(cell) for cell in cells]
        self._movable = movable
        self.ports: dict[str, Port] = {}
        self.why_not: dict[str, OfferDoesNotHelp] = {}
        """For each package, why the first value on offer was no good."""

    def run(self) -> None:
        """Fill `ports`. One repair can clear the way for another, so it goes on while any is found."""
        while True:
            before = len(self.ports)
            for package in self.broken(self._movable):
                if package not in self.ports:
                    self._repair(package)
            if len(self.ports) == before:
                return

    def _repair(self, package: str) -> None:
        problem = self._problem_in_every_twin(package)
        for port in self._ports_for(package, problem) if problem else ():
            if ports := self._with_companions(package, port):
                self.ports = ports
                return

    def broken(self, packages: Collection[str]) -> dict[str, Problem]:
        """Those of the packages that are broken with the ports so far."""
        broken: dict[str, Problem] = {}
        for answer in self._ask(self._checked.checker, self.ports):
            for problem in answer:
                if problem.blocks:
                    broken |= dict.fromkeys(sorted(problem.pins.intersection(packages)), problem)
        return broken

    def _problem_in_every_twin(self, package: str) -> Problem | None:
        firsts = []
        for answer in self._ask(self._checked.checker, self.ports):
            own = [problem for problem in answer if problem.blocks and package in problem.pins]
            if not own:
                return None
            firsts.append(own[0])
        return firsts[0]

    def _ports_for(self, package: str, why: Problem | NeededByRepair) -> list[Port]:
        """The higher values. The lower ones follow only where the cell's Python is too old for the pin."""
        ports = [Port(value, branch, why) for value, branch in self._higher(package)]
        if isinstance(why, Problem) and why.python_is_too_old:
            ports += [Port(value, branch, why, lowers=True) for value, branch in self._lower(package)]
        return ports

    def _higher(self, package: str) -> list[_Offer]:
        """The tracked branches' values that lower nothing, the lowest first."""
        own = self._own(package)
        offers = [offer for offer in self._offers(package) if not offer.value.admits_less_than(own)]
        return sorted(offers, key=lambda offer: (offer.value.floor is None, offer.floor))

    def _lower(self, package: str) -> list[_Offer]:
        """The other values, the highest first."""
        own = self._own(package)
        offers = [offer for offer in self._offers(package) if offer.value.admits_less_than(own)]
        return sorted(offers, key=lambda offer: offer.floor, reverse=True)

    def _own(self, package: str) -> Value:
        return self._environments[0].known[package].value

    def _offers(self, package: str) -> list[_Offer]:
        snapshot, own = self._checked.snapshot, self._own(package)
        offers = []
        for branch in snapshot.rules[self._target.listing.pins[package]].sources:
            value = branch.listing.values(package, snapshot.matrix).get(self._cell)
            value = _in_place_of(own, value) if value else None
            if value and not value.same(own):
                offers.append(_Offer(value, branch))
        return offers

    def _with_companions(self, package: str, port: Port) -> dict[str, Port] | None:
        """The ports so far, this one, and as few companions from its branch as it needs."""
        ports = {**self.ports, package: port}
        needed = NeededByRepair(package, port.value)
        while problems := self._problems_with(package, ports):
            companion = self._companion(problems, port.branch, needed, taken=ports)
            if companion is None:
                why = OfferDoesNotHelp(port.value, name_of(port.branch), problems[0])
                self.why_not.setdefault(package, why)
                return None
            name, its_port = companion
            ports[name] = its_port._replace(why=needed, needed_by=package)
        companions = [name for name in ports if name != package and name not in self.ports]
        for name in companions:
            fewer = dict(ports)
            del fewer[name]
            if not self._problems_with(package, fewer):
                ports = fewer
        return ports

    def _companion(
        self, problems: Sequence[Problem], branch: TrackedFile, needed: NeededByRepair, taken: Collection[str]
    ) -> tuple[str, Port] | None:
        """The first pin with a part in the problems that may take the branch's value."""
        involved = {package for problem in problems for package in problem.pins}
        for package in sorted(involved.intersection(self._movable).difference(taken)):
            for port in self._ports_for(package, self._problem_in_every_twin(package) or needed):
                if port.branch is branch:
                    return package, port
        return None

    def _problems_with(self, package: str, ports: Mapping[str, Port]) -> list[Problem]:
        """What keeps these ports from being the package's repair."""
        problems = []
        companions = ports.keys() - self.ports.keys() - {package}
        for before, after in zip(self._resolved(self.ports), self._resolved(ports), strict=True):
            problems += new_or_worse(before, after)
            # A pin with a fault of its own is repaired even if a dependency stays as broken as it was.
            had_own_fault = any(problem.package == package and problem.blocks for problem in before)
            for problem in after:
                if problem.package == package or (package in problem.pins and not had_own_fault):
                    problems.append(problem)
        # A companion has to install with all its dependencies, however broken it was before.
        for answer in self._ask(self._checked.deep_checker, ports):
            problems += [problem for problem in answer if problem.blocks and companions & problem.pins]
        return problems

    def _resolved(self, ports: Mapping[str, Port]) -> list[Problems]:
        """For each twin: the check's own problems, and the failures that only resolving shows."""
        answers = []
        checked = self._ask(self._checked.checker, ports)
        resolved = self._ask(self._checked.deep_checker, ports)
        for own, deeper in zip(checked, resolved, strict=True):
            failures = [problem for problem in deeper if problem.fails and problem not in own]
            answers.append((*own, *failures))
        return answers

    def _ask(self, checker: InstallChecker, ports: Mapping[str, Port]) -> list[Problems]:
        values = {package: port.value for package, port in ports.items()}
        return checker.problems([environment.with_values(values) for environment in self._environments])


def _in_place_of(own: Value, theirs: Value) -> Value | None:
    """A branch's value with the target's local label and its `!=`. None means that it cannot have them."""
    value = with_label_of(own, theirs)
    if value is None:
        return None
    exclusions = (value_of(str(clause)) for clause in clauses(bounds_of(own).exclusions))
    value = value_of(value.text, *(exclusion.text for exclusion in exclusions if not value.within(exclusion)))
    return None if value.range.is_empty else value

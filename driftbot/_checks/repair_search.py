"""The search among the tracked branches for values that repair one cell."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from packaging.version import Version

from driftbot._checks.installer import Installer
from driftbot._checks.problems import Problem, Problems, new_or_worse
from driftbot._checks.survey import Survey
from driftbot._pins.cells import Cell
from driftbot._pins.values import Value
from driftbot._policy.tracked import Tracked


class Port(NamedTuple):
    """A tracked branch's value, taken over for a pin."""

    value: Value
    branch: Tracked
    why: str


class RepairSearch:
    """Looks for the ports that repair one list in one cell, and in its free-threaded twin."""

    def __init__(
        self,
        survey: Survey,
        resolver: Installer,
        target: Tracked,
        cells: Sequence[Cell],
        movable: Collection[str],
    ) -> None:
        self._survey = survey
        self._resolver = resolver
        self._target = target
        self._cell = cells[0]
        self._questions = [survey.questions[target, cell] for cell in cells]
        self._movable = movable
        self.ports: dict[str, Port] = {}
        self.why_not: dict[str, str] = {}
        """For each package, why the first value on offer was no good."""

    def run(self) -> None:
        """Fill `ports`."""
        for package in self.broken(self._movable):
            if package in self.ports:
                continue
            problem = self._problem_in_every_twin(package)
            if problem is None:
                continue
            for value, branch in self._candidates(package):
                if ports := self._with_companions(package, Port(value, branch, problem.describe())):
                    self.ports = ports
                    break

    def broken(self, packages: Collection[str]) -> dict[str, Problem]:
        """Those of the packages that are broken with the ports so far."""
        broken: dict[str, Problem] = {}
        for answer in self._ask(self._survey.installer, self.ports):
            for problem in answer:
                if problem.blocks:
                    broken |= dict.fromkeys(sorted(problem.pins.intersection(packages)), problem)
        return broken

    def _problem_in_every_twin(self, package: str) -> Problem | None:
        firsts = []
        for answer in self._ask(self._survey.installer, self.ports):
            own = [problem for problem in answer if problem.blocks and package in problem.pins]
            if not own:
                return None
            firsts.append(own[0])
        return firsts[0]

    def _candidates(self, package: str) -> list[tuple[Value, Tracked]]:
        """The tracked branches' values that lower nothing, the lowest first."""
        snapshot, pin = self._survey.snapshot, self._target.listing.pins[package]
        own = pin.values(snapshot.matrix)[self._cell]
        candidates = []
        for branch in snapshot.rules[pin].sources:
            value = branch.listing.values(package, snapshot.matrix).get(self._cell)
            if value and not value.same(own) and not value.admits_less_than(own):
                candidates.append((value, branch))
        return sorted(candidates, key=lambda candidate: _by_floor(candidate[0]))

    def _with_companions(self, package: str, port: Port) -> dict[str, Port] | None:
        """The ports so far, this one, and as few companions from its branch as it needs."""
        ports = {**self.ports, package: port}
        while problems := self._problems_with(package, ports):
            companion = self._companion(problems, port.branch, taken=ports)
            if companion is None:
                why = f"{port.value} from {port.branch.where} does not help: {problems[0].describe()}"
                self.why_not.setdefault(package, why)
                return None
            name, value = companion
            ports[name] = Port(value, port.branch, f"{package}{port.value.text} needs it to resolve")
        companions = [name for name in ports if name != package and name not in self.ports]
        for name in companions:
            fewer = dict(ports)
            del fewer[name]
            if not self._problems_with(package, fewer):
                ports = fewer
        return ports

    def _companion(
        self, problems: Sequence[Problem], branch: Tracked, taken: Collection[str]
    ) -> tuple[str, Value] | None:
        """The first pin with a part in the problems for which the branch has another value."""
        involved = {package for problem in problems for package in problem.pins}
        for package in sorted(involved.intersection(self._movable).difference(taken)):
            for value, its_branch in self._candidates(package):
                if its_branch is branch:
                    return package, value
        return None

    def _problems_with(self, package: str, ports: Mapping[str, Port]) -> list[Problem]:
        """What keeps these ports from being the package's repair."""
        problems = []
        for before, after in zip(self._resolved(self.ports), self._resolved(ports), strict=True):
            problems += new_or_worse(before, after)
            # A pin with a fault of its own is repaired even if a dependency stays as broken as it was.
            had_own_fault = any(problem.package == package and problem.blocks for problem in before)
            for problem in after:
                if problem.package == package or (package in problem.pins and not had_own_fault):
                    problems.append(problem)
        return problems

    def _resolved(self, ports: Mapping[str, Port]) -> list[Problems]:
        """For each twin: the check's own problems, and the conflicts that only resolving shows."""
        answers = []
        checked, resolved = self._ask(self._survey.installer, ports), self._ask(self._resolver, ports)
        for own, deeper in zip(checked, resolved, strict=True):
            conflicts = [problem for problem in deeper if problem.is_conflict and problem not in own]
            answers.append((*own, *conflicts))
        return answers

    def _ask(self, installer: Installer, ports: Mapping[str, Port]) -> list[Problems]:
        values = {package: port.value for package, port in ports.items()}
        return installer.ask([question.with_values(values) for question in self._questions])


def _by_floor(value: Value) -> tuple[bool, Version]:
    """A value with no floor comes last."""
    return value.floor is None, value.floor or Version("0")

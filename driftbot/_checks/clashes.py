"""Clashes: conflicts that a target has only together with the other pins in its environment."""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from driftbot._checks.checker import InstallChecker
from driftbot._checks.faults import Problem, Problems, Unlisted, new_or_worse
from driftbot._checks.results import Clash, PlacedRequirement
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment
from driftbot._policy.pin_set import PinSet
from driftbot._policy.tracked import TrackedFile


class Pairing(NamedTuple):
    """A target in one cell, and other lists that go into the same environment."""

    target: TrackedFile
    cell: Cell
    ours: PinSet
    theirs: tuple[PinSet, ...]
    upstream: TrackedFile | None = None
    """It is set if `theirs` is this tracked branch's file, which is installed over the target."""

    @property
    def their_environment(self) -> Environment:
        return reduce(Environment.joined, (pins.environment(self.cell) for pins in self.theirs))

    @property
    def environments(self) -> tuple[Environment, Environment]:
        """Ours and theirs."""
        return self.ours.environment(self.cell), self.their_environment


def find_clashes(checker: InstallChecker, pairings: Sequence[Pairing]) -> list[tuple[Pairing, Clash]]:
    pairings = list(_among_lists_that_agree(checker, pairings))
    # Environments that are asked about together are checked side by side, and the answers are remembered.
    checker.problems([environment for pairing in pairings for environment in pairing.environments])
    joints = [_Joint(checker, pairing) for pairing in pairings]
    checker.problems([joint.environment for joint in joints])
    return [(joint.pairing, clash) for joint in joints for clash in joint.clashes()]


def _among_lists_that_agree(checker: InstallChecker, pairings: Sequence[Pairing]) -> Iterator[Pairing]:
    """Lists that conflict with each other, as a Dockerfile's stages may, are paired one by one."""
    answers = checker.problems([pairing.their_environment for pairing in pairings])
    for pairing, problems in zip(pairings, answers, strict=True):
        if len(pairing.theirs) > 1 and any(problem.fails for problem in problems):
            yield from (pairing._replace(theirs=(pins,)) for pins in pairing.theirs)
        else:
            yield pairing


class _Joint:
    """Both sides of a pairing as one environment, less the pins that fail on either side alone."""

    def __init__(self, checker: InstallChecker, pairing: Pairing) -> None:
        self.pairing = pairing
        self._checker = checker
        ours, theirs = pairing.environments
        our_problems, their_problems = checker.problems([ours, theirs])
        self._problems_alone = (*our_problems, *their_problems)
        ours = ours.passing_over(_without_stand_in([pairing.ours], our_problems))
        theirs = theirs.passing_over(_without_stand_in(pairing.theirs, their_problems))
        self._contradicted = _contradicted(ours, theirs)
        self._ours = ours.passing_over(_failing(our_problems).union(self._contradicted))
        self._theirs = theirs.passing_over(_failing(their_problems))
        # Upstream's pin replaces the one that it overrides. Any other contradiction is a clash in itself.
        if pairing.upstream is None:
            self._theirs = self._theirs.passing_over(self._contradicted)

    @property
    def environment(self) -> Environment:
        return self._ours.joined(self._theirs)

    def clashes(self) -> list[Clash]:
        found = []
        if self.pairing.upstream is None:
            found = [self._clash(package, [package], None, []) for package in self._contradicted]
        # One pin elsewhere can clash with several of the target's, and the resolver stops at the first.
        while more := self._first_clashes():
            found += more.values()
            self._ours = self._ours.passing_over(more)
        return found

    def _first_clashes(self) -> dict[str, Clash]:
        found: dict[str, Clash] = {}
        for problem in self._new_failures(self.environment):
            ours, theirs = self._sides_of(problem)
            for package in ours if theirs else ():
                beside = [name for name in ours if name != package]
                found.setdefault(package, self._clash(package, theirs, problem, beside))
        return found

    def _new_failures(self, environment: Environment) -> list[Problem]:
        (answer,) = self._checker.problems([environment])
        # To escape a conflict, a resolver goes back until it meets a release whose needs it cannot see.
        new = new_or_worse(self._problems_alone, answer)
        return [
            problem
            for problem in new
            if problem.fails or self._checker.hides_requirements(environment, problem)
        ]

    def _sides_of(self, problem: Problem) -> tuple[list[str], list[str]]:
        """The problem's pins in the target, and those elsewhere. One on both sides goes to the stricter."""
        own, other = self._ours.known, self._theirs.known
        ours, theirs = problem.pins & own.keys(), problem.pins & other.keys()
        ours_alone, theirs_alone = set(ours), set(theirs)
        for package in ours & theirs:
            if other[package].value.within(own[package].value):
                ours_alone.remove(package)
            elif own[package].value.within(other[package].value):
                theirs_alone.remove(package)
        return (
            sorted(ours_alone or ours or self._bringing_about(problem, self._ours, self._theirs)),
            sorted(theirs_alone or theirs or self._bringing_about(problem, self._theirs, self._ours)),
        )

    def _bringing_about(self, problem: Problem, side: Environment, other: Environment) -> list[str]:
        """The pins of one side without which the problem is gone.

        A problem does not name a pin that only forced its package down to a release that is of no use.
        """

        def is_gone_without(packages: Collection[str]) -> bool:
            failures = self._new_failures(side.passing_over(packages).joined(other))
            return all(failure.package != problem.package for failure in failures)

        if not is_gone_without(side.known):
            return []
        return [package for package in side.known if is_gone_without([package])]

    def _clash(
        self, package: str, theirs: Sequence[str], problem: Problem | None, beside: Sequence[str]
    ) -> Clash:
        ours = self.pairing.ours.environment(self.pairing.cell).known
        own = PlacedRequirement(ours[package], self.pairing.ours.pins[package].place)
        others = []
        for pins in self.pairing.theirs:
            requirements = pins.environment(self.pairing.cell).known
            others += [
                PlacedRequirement(requirements[name], pins.pins[name].place)
                for name in theirs
                if name in requirements
            ]
        # A list may be the target itself, under `files`.
        others = [other for other in others if other != own]
        return Clash(own, tuple(others), self.pairing.upstream, problem, tuple(ours[name] for name in beside))


def _failing(problems: Problems) -> set[str]:
    return {package for problem in problems if problem.fails for package in problem.pins}


def _without_stand_in(lists: Sequence[PinSet], problems: Problems) -> set[str]:
    """The index has no such release, and its package of that name may be another, as conda's graphviz is."""
    unlisted = {problem.package for problem in problems if isinstance(problem.fault, Unlisted)}
    return {package for pins in lists for package in pins.stand_ins if package in unlisted}


def _contradicted(ours: Environment, theirs: Environment) -> list[str]:
    """The packages of which the two admit no common version, though each admits some."""
    others = theirs.known
    packages = []
    for package, own in ours.known.items():
        other = others.get(package)
        if other is None or (own.constraint and other.constraint):
            continue
        if own.value.excludes(other.value) and not (own.value.range.is_empty or other.value.range.is_empty):
            packages.append(package)
    return packages

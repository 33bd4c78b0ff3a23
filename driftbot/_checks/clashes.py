"""Clashes: conflicts that a target has only together with the other pins in its environment."""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from driftbot._checks.installer import Installer
from driftbot._checks.pin_list import PinList
from driftbot._checks.problems import Conflict, Problem, Problems, Unlisted, new_or_worse
from driftbot._checks.questions import Need, Question
from driftbot._pins.cells import Cell
from driftbot._pins.pin import Place
from driftbot._policy.tracked import TrackedFile
from driftbot._util.words import listed


class Pairing(NamedTuple):
    """A target in one cell, and other lists that go into the same environment."""

    target: TrackedFile
    cell: Cell
    ours: PinList
    theirs: tuple[PinList, ...]
    upstream: TrackedFile | None = None
    """It is set if `theirs` is this tracked branch's file, which is installed over the target."""

    @property
    def their_question(self) -> Question:
        return reduce(Question.joined, (pins.question(self.cell) for pins in self.theirs))

    @property
    def questions(self) -> tuple[Question, Question]:
        """Ours and theirs."""
        return self.ours.question(self.cell), self.their_question


class PlacedNeed(NamedTuple):
    """A pin in one cell, and where it stands."""

    need: Need
    place: Place


class Clash(NamedTuple):
    """One pin of the target, and the pins elsewhere that it cannot be installed with."""

    ours: PlacedNeed
    theirs: tuple[PlacedNeed, ...]
    upstream: TrackedFile | None
    problem: Problem | None
    """What goes wrong, unless the two plainly ask for different versions of one package."""
    beside: tuple[Need, ...] = ()
    """The target's other pins that have a part in it."""

    @property
    def package(self) -> str:
        return self.ours.need.package

    @property
    def pins(self) -> frozenset[str]:
        needs = (self.ours.need, *self.beside, *(other.need for other in self.theirs))
        return frozenset(need.package for need in needs)

    def describe(self) -> str:
        return self.sides + self.reason

    @property
    def sides(self) -> str:
        others = []
        for need, place in self.theirs:
            # Without its line, the same clash reads the same on every branch.
            others.append(f"{need} in upstream's {place.path}" if self.upstream else f"{need} in {place}")
        return f"{self.ours.need} in {self.ours.place} clashes with {listed(others)}"

    @property
    def reason(self) -> str:
        if self.problem is None:
            return ""
        if isinstance(self.problem.fault, Conflict):
            return f": {self.problem.fault.describe(self.package, asker='the two need')}"
        if not self.problem.fails:
            return f": they resolve only by going far back, and {self.problem.describe()}"
        return f": {self.problem.describe()}"


def find_clashes(installer: Installer, pairings: Sequence[Pairing]) -> list[tuple[Pairing, Clash]]:
    pairings = list(_among_lists_that_agree(installer, pairings))
    # Questions that are asked together are answered side by side, and the answers are remembered.
    installer.ask([question for pairing in pairings for question in pairing.questions])
    joints = [_Joint(installer, pairing) for pairing in pairings]
    installer.ask([joint.question for joint in joints])
    return [(joint.pairing, clash) for joint in joints for clash in joint.clashes()]


def _among_lists_that_agree(installer: Installer, pairings: Sequence[Pairing]) -> Iterator[Pairing]:
    """Lists that conflict with each other, as a Dockerfile's stages may, are paired one by one."""
    answers = installer.ask([pairing.their_question for pairing in pairings])
    for pairing, problems in zip(pairings, answers, strict=True):
        if len(pairing.theirs) > 1 and any(problem.fails for problem in problems):
            yield from (pairing._replace(theirs=(pins,)) for pins in pairing.theirs)
        else:
            yield pairing


class _Joint:
    """Both sides of a pairing as one question, less the pins that fail on either side alone."""

    def __init__(self, installer: Installer, pairing: Pairing) -> None:
        self.pairing = pairing
        self._installer = installer
        ours, theirs = pairing.questions
        our_problems, their_problems = installer.ask([ours, theirs])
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
    def question(self) -> Question:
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
        for problem in self._new_failures(self.question):
            ours, theirs = self._sides_of(problem)
            for package in ours if theirs else ():
                beside = [name for name in ours if name != package]
                found.setdefault(package, self._clash(package, theirs, problem, beside))
        return found

    def _new_failures(self, question: Question) -> list[Problem]:
        (answer,) = self._installer.ask([question])
        # To escape a conflict, a resolver goes back until it meets a release whose needs it cannot see.
        new = new_or_worse(self._problems_alone, answer)
        return [problem for problem in new if problem.fails or self._installer.hides_needs(problem)]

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

    def _bringing_about(self, problem: Problem, side: Question, other: Question) -> list[str]:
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
        ours = self.pairing.ours.question(self.pairing.cell).known
        own = PlacedNeed(ours[package], self.pairing.ours.pins[package].place)
        others = []
        for pins in self.pairing.theirs:
            needs = pins.question(self.pairing.cell).known
            others += [PlacedNeed(needs[name], pins.pins[name].place) for name in theirs if name in needs]
        # A list may be the target itself, under `files`.
        others = [other for other in others if other != own]
        return Clash(own, tuple(others), self.pairing.upstream, problem, tuple(ours[name] for name in beside))


def _failing(problems: Problems) -> set[str]:
    return {package for problem in problems if problem.fails for package in problem.pins}


def _without_stand_in(lists: Sequence[PinList], problems: Problems) -> set[str]:
    """The index has no such release, and its package of that name may be another, as conda's graphviz is."""
    unlisted = {problem.package for problem in problems if isinstance(problem.fault, Unlisted)}
    return {package for pins in lists for package in pins.stand_ins if package in unlisted}


def _contradicted(ours: Question, theirs: Question) -> list[str]:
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

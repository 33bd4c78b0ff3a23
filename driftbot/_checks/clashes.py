"""Clashes: conflicts that a target has only together with the other pins in its environment."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from driftbot._checks.installer import Installer
from driftbot._checks.pin_list import PinList
from driftbot._checks.problems import Conflict, Problem, Problems, new_or_worse
from driftbot._checks.questions import Need, Question
from driftbot._pins.cells import Cell
from driftbot._pins.pin import Place
from driftbot._policy.tracked import Tracked
from driftbot._util.words import listed


class Pairing(NamedTuple):
    """A target in one cell, and other lists that go into the same environment."""

    target: Tracked
    cell: Cell
    ours: PinList
    theirs: tuple[PinList, ...]
    upstream: Tracked | None = None
    """It is set if `theirs` is this tracked branch's file, which is installed over the target."""

    @property
    def their_question(self) -> Question:
        return reduce(Question.joined, (pins.question(self.cell) for pins in self.theirs))


class PlacedNeed(NamedTuple):
    need: Need
    place: Place


class Clash(NamedTuple):
    """One pin of the target, and the pins elsewhere that it cannot be installed with."""

    ours: PlacedNeed
    theirs: tuple[PlacedNeed, ...]
    upstream: Tracked | None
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
            return f": {self.problem.fault.describe(self.package, asker='the two ask for')}"
        return f": {self.problem.describe()}"


def find_clashes(installer: Installer, pairings: Sequence[Pairing]) -> list[tuple[Pairing, Clash]]:
    pairings = list(_among_lists_that_agree(installer, pairings))
    ours = [pairing.ours.question(pairing.cell) for pairing in pairings]
    theirs = [pairing.their_question for pairing in pairings]
    alone = dict(zip((*ours, *theirs), installer.ask((*ours, *theirs)), strict=True))
    joints = [_Joint(*parts, alone) for parts in zip(pairings, ours, theirs, strict=True)]
    answers = installer.ask([joint.question for joint in joints])
    found = []
    for joint, answer in zip(joints, answers, strict=True):
        found += [(joint.pairing, clash) for clash in joint.clashes(answer)]
    return found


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

    def __init__(
        self, pairing: Pairing, ours: Question, theirs: Question, alone: Mapping[Question, Problems]
    ) -> None:
        self.pairing = pairing
        self._problems_alone = (*alone[ours], *alone[theirs])
        self._contradicted = _contradicted(ours, theirs)
        self._all_ours = ours.known
        ours = ours.passing_over(_failing(alone[ours]).union(self._contradicted))
        theirs = theirs.passing_over(_failing(alone[theirs]))
        self._ours, self._theirs = ours.known, theirs.known
        self.question = ours.joined(theirs)

    def clashes(self, answer: Problems) -> Iterator[Clash]:
        # A pin that upstream's file overrides is replaced, and has a finding of its own.
        if self.pairing.upstream is None:
            for package in self._contradicted:
                yield self._clash(package, [package], None, [])
        told = set()
        for problem in new_or_worse(self._problems_alone, answer):
            ours, theirs = self._sides_of(problem)
            if not (problem.fails and theirs):
                continue
            for package in ours:
                if package not in told:
                    told.add(package)
                    yield self._clash(package, theirs, problem, [name for name in ours if name != package])

    def _sides_of(self, problem: Problem) -> tuple[list[str], list[str]]:
        """The problem's pins in the target, and those elsewhere. One on both sides goes to the stricter."""
        ours, theirs = problem.pins & self._ours.keys(), problem.pins & self._theirs.keys()
        ours_alone, theirs_alone = set(ours), set(theirs)
        for package in ours & theirs:
            own, other = self._ours[package].value, self._theirs[package].value
            if other.within(own):
                ours_alone.remove(package)
            elif own.within(other):
                theirs_alone.remove(package)
        return sorted(ours_alone or ours), sorted(theirs_alone or theirs)

    def _clash(
        self, package: str, theirs: Sequence[str], problem: Problem | None, beside: Sequence[str]
    ) -> Clash:
        own = PlacedNeed(self._all_ours[package], self.pairing.ours.pins[package].place)
        others = []
        for pins in self.pairing.theirs:
            needs = pins.question(self.pairing.cell).known
            others += [PlacedNeed(needs[name], pins.pins[name].place) for name in theirs if name in needs]
        # A list may be the target itself, under `files`.
        others = [other for other in others if other != own]
        return Clash(
            own, tuple(others), self.pairing.upstream, problem, tuple(self._ours[name] for name in beside)
        )


def _failing(problems: Problems) -> set[str]:
    return {package for problem in problems if problem.fails for package in problem.pins}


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

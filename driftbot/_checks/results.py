"""What the install check and repair find out. `_report/sentences/installs.py` has the words."""

from typing import NamedTuple

from driftbot._checks.faults import Problem
from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.entry import Place
from driftbot._pins.environment import Requirement
from driftbot._pins.values import Value
from driftbot._policy.decisions import Action
from driftbot._policy.tracked import TrackedFile
from driftbot._util.fact import Fact

Pins = tuple[tuple[str, Value], ...]
"""Some packages, each with its versions."""


class PlacedRequirement(NamedTuple):
    """A pin in one cell, and where it stands."""

    requirement: Requirement
    place: Place


class Clash(Fact, frozen=True):
    """One pin of the target, and the pins elsewhere that it cannot be installed with."""

    ours: PlacedRequirement
    theirs: tuple[PlacedRequirement, ...]
    upstream: TrackedFile | None
    problem: Problem | None
    """What goes wrong, unless the two plainly ask for different versions of one package."""
    beside: tuple[Requirement, ...] = ()
    """The target's other pins that have a part in it."""

    @property
    def package(self) -> str:
        return self.ours.requirement.package

    @property
    def pins(self) -> frozenset[str]:
        requirements = (self.ours.requirement, *self.beside, *(other.requirement for other in self.theirs))
        return frozenset(requirement.package for requirement in requirements)


class InstallProblem(Fact, frozen=True):
    """A package cannot be installed as it should."""

    problem: Problem
    fine_on: tuple[tuple[Pins, tuple[str, ...]], ...]
    """The pins with which tracked branches do not have the problem, and those branches."""

    @property
    def parties(self) -> frozenset[str]:
        return self.problem.pins if self.problem.is_conflict else frozenset()

    @property
    def fails_install(self) -> bool:
        return self.problem.fails


class Clashing(Fact, frozen=True):
    """A pin cannot be installed with another that goes into the same environment."""

    clash: Clash
    fitting: Value | None
    """The pin's versions that would fit, if any do."""

    @property
    def fails_install(self) -> bool:
        return True


class IndexOption(Fact, frozen=True):
    """A file names an index or a folder of its own."""

    path: str
    option: str


class UnknownBuild(Fact, frozen=True):
    """A file in `installed_with` pins what only its own index can answer for."""

    build: PlacedRequirement


class UnknownCompanion(Fact, frozen=True):
    """The index lacks a requirement in `installed_with`."""

    requirement: str


class InstallableAgain(Fact, frozen=True):
    """Nothing is wrong any more in a cell that the config excludes."""

    transitive: bool


class EditWouldBreak(Fact, frozen=True):
    """An edit is held back for what it would do to these cells."""

    action: Action
    cells: tuple[Cell, ...]
    matrix: Matrix
    cause: Problem | Clash


class NeededByRepair(Fact, frozen=True):
    """Another package's repair resolves only if this pin moves too."""

    package: str
    value: Value


class OfferDoesNotHelp(Fact, frozen=True):
    """A tracked branch's value would leave the pin broken."""

    value: Value
    branch: str
    problem: Problem


class NoRepair(Fact, frozen=True):
    """A pin is broken in these cells, and stays so."""

    cells: tuple[Cell, ...]
    matrix: Matrix
    problem: Problem
    is_scattered: bool
    """Whether its versions stand in more than one file or group."""
    first_offer: OfferDoesNotHelp | None


class Repair(Fact, frozen=True):
    """A pin takes the values of tracked branches."""

    causes: tuple[Problem | NeededByRepair, ...]
    branches: tuple[str, ...]
    values: tuple[tuple[Cell, Value], ...]
    matrix: Matrix
    still_broken: tuple[Cell, ...]
    harms_untested: bool
    """Whether writing it would harm an environment that is not tested, so that it is not written."""

"""What the install check can find, and the words for it."""

from driftbot._checks.clashes import Clash, PlacedNeed
from driftbot._checks.problems import BadMetadata, Problem
from driftbot._pins.values import Value
from driftbot._policy.tracked import branch_list
from driftbot._util.fact import Fact
from driftbot._util.words import listed

Pins = tuple[tuple[str, Value], ...]
"""Some packages, each with its versions."""


class InstallProblem(Fact, frozen=True):
    """A package cannot be installed as it should."""

    problem: Problem
    fine_on: tuple[tuple[Pins, tuple[str, ...]], ...]
    """The pins with which tracked branches do not have the problem, and those branches."""

    def describe(self) -> str:
        clauses = [self.problem.describe()]
        for pins, wheres in self.fine_on:
            clauses.append(f"fine on {branch_list(wheres)} with {_spelled(pins)}")
        return "; ".join(clauses)

    def summary(self) -> str:
        return self.problem.describe()

    def advice(self) -> str | None:
        for pins, wheres in self.fine_on:
            if self.problem.pins <= dict(pins).keys():
                return f"use {_spelled(pins)}, as {wheres[0]} does"
        if self.problem.chains:
            pins_above = listed(sorted(self.problem.pins - {self.problem.package}))
            return f"move {pins_above} to a release that does not need this {self.problem.package}"
        if isinstance(self.problem.fault, BadMetadata):
            return f"move to a release of {self.problem.package} with valid metadata"
        return None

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

    def describe(self) -> str:
        return self.summary() + self.clash.reason

    def summary(self) -> str:
        fit = f" ({self.clash.package}{self.fitting.text} would fit)" if self.fitting else ""
        return self.clash.sides + fit

    @property
    def fails_install(self) -> bool:
        return True

    def advice(self) -> str:
        if self.clash.problem is None:
            places = listed([str(side.place) for side in (self.clash.ours, *self.clash.theirs)])
            return f"make {places} agree on {self.clash.package}"
        others = listed(list(dict.fromkeys(other.need.package for other in self.clash.theirs)))
        if self.clash.upstream:
            others = f"upstream's {others}"
        if self.fitting is None:
            return f"change the pin of {others}, since no release of {self.clash.package} was found that fits"
        return f"change {self.clash.package} to {self.fitting}, or change the pin of {others}"


class IndexOption(Fact, frozen=True):
    """A file names an index or a folder of its own."""

    path: str
    option: str

    def describe(self) -> str:
        return f"{self.path} has `{self.option}`, which the install check does not follow"


class UnknownBuild(Fact, frozen=True):
    """A file in `installed_with` pins a build that only its own index has."""

    build: PlacedNeed

    def describe(self) -> str:
        return f"{self.build.need} in {self.build.place} is not on the index, so no clash with it can be seen"


class InstallableAgain(Fact, frozen=True):
    """Nothing is wrong any more in a cell that the config excludes."""

    transitive: bool

    def describe(self) -> str:
        checked = "every package" if self.transitive else "every direct pin"
        return f"{checked} can be installed now; install_check.exclude may no longer be needed"


def _spelled(pins: Pins) -> str:
    return " ".join(package + (value.text or " unpinned") for package, value in pins)

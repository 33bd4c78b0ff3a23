"""The install check's findings about the files as they are."""

from collections.abc import Iterator
from dataclasses import dataclass

from driftbot._checks.problems import Problem
from driftbot._checks.survey import Survey
from driftbot._pins.cells import Cell
from driftbot._pins.values import Value
from driftbot._policy.findings import Fact, Finding, FindingKind
from driftbot._policy.tracked import Tracked, branch_list
from driftbot._util.safe_text import redact

_Pins = tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class InstallProblem(Fact):
    """A package cannot be installed as it should."""

    problem: Problem
    fine_on: tuple[tuple[_Pins, tuple[str, ...]], ...]
    """The pins with which tracked branches do not have the problem, and those branches."""

    def describe(self) -> str:
        clauses = [self.problem.describe()]
        for pins, wheres in self.fine_on:
            said = " ".join(package + (value.text or " unpinned") for package, value in pins)
            clauses.append(f"fine on {branch_list(wheres)} with {said}")
        return "; ".join(clauses)

    @property
    def starts_with_package(self) -> bool:
        return self.problem.fault.starts_with_package


@dataclass(frozen=True)
class IndexOption(Fact):
    """A file names an index or a folder of its own."""

    path: str
    option: str

    def describe(self) -> str:
        return f"{self.path} has `{self.option}`, which the install check does not follow"


@dataclass(frozen=True)
class InstallableAgain(Fact):
    """Nothing is wrong any more in a cell that the config excludes."""

    transitive: bool

    def describe(self) -> str:
        checked = "every package" if self.transitive else "every direct pin"
        return f"{checked} can be installed now; install_check.exclude may no longer be needed"


def install_findings(survey: Survey) -> Iterator[Finding]:
    for file in survey.snapshot.files:
        yield from _problems(survey, file)
        yield from _index_options(file)
    yield from _installable_again(survey)


def _problems(survey: Survey, file: Tracked) -> Iterator[Finding]:
    cells_of: dict[InstallProblem, list[Cell]] = {}
    for cell in survey.tested(file):
        for problem in survey.problems[file, cell]:
            fine_on = _branches_without(survey, problem, cell)
            fact = InstallProblem(problem, tuple((pins, tuple(wheres)) for pins, wheres in fine_on.items()))
            cells_of.setdefault(fact, []).append(cell)
    for fact, cells in cells_of.items():
        problem, pin = fact.problem, None
        if problem.pins and file in survey.snapshot.targets:
            pin = file.listing.pins.get(min(problem.pins))
        yield Finding(problem.kind, problem.package, file.where, tuple(cells), fact, pin)


def _branches_without(survey: Survey, problem: Problem, cell: Cell) -> dict[_Pins, list[str]]:
    """The tracked branches that list the problem's packages and are fine, by the pins that they have."""
    branches: dict[_Pins, list[str]] = {}
    for upstream in survey.snapshot.upstreams:
        if any(_are_related(problem, other) for other in survey.problems[upstream, cell]):
            continue
        pins = []
        for package in sorted({problem.package, *problem.pins}):
            if value := upstream.listing.values(package, survey.snapshot.matrix).get(cell):
                pins.append((package, value))
        if pins:
            branches.setdefault(tuple(pins), []).append(upstream.where)
    return branches


def _are_related(problem: Problem, other: Problem) -> bool:
    return problem.package in {other.package, *other.pins} or not problem.pins.isdisjoint(other.pins)


def _index_options(file: Tracked) -> Iterator[Finding]:
    for document in file.listing.documents.values():
        for option in document.index_options:
            yield Finding(
                FindingKind.INDEX_OPTION, "", file.where, (), IndexOption(document.path, redact(option))
            )


def _installable_again(survey: Survey) -> Iterator[Finding]:
    """An excluded cell is news only when every file that is excluded there installs."""
    cells_of: dict[str, list[Cell]] = {}
    for cell in survey.snapshot.matrix:
        excluded = [file for file in survey.snapshot.files if survey.is_excluded(file, cell)]
        problems = [problem for file in excluded for problem in survey.problems[file, cell]]
        if not any(problem.blocks for problem in problems):
            for where in dict.fromkeys(file.where for file in excluded):
                cells_of.setdefault(where, []).append(cell)
    fact = InstallableAgain(survey.check.transitive)
    for where, cells in cells_of.items():
        yield Finding(FindingKind.INSTALLABLE_AGAIN, "", where, tuple(cells), fact)

"""The install check's findings about the files as they are."""

from collections.abc import Iterator

from driftbot._checks.checked_lists import CheckedLists, name_of
from driftbot._checks.faults import NoRelease, Problem, Unlisted
from driftbot._checks.fitting_range import fitting_range
from driftbot._checks.results import (
    Clashing,
    IndexOption,
    InstallableAgain,
    InstallProblem,
    Pins,
    PlacedRequirement,
    UnknownBuild,
    UnknownCompanion,
)
from driftbot._pins.cells import Cell
from driftbot._pins.entry import Place
from driftbot._pins.environment import Environment
from driftbot._pins.pin import Pin
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.pin_set import PinSet, identity_of
from driftbot._policy.tracked import TrackedFile
from driftbot._util.records import replace
from driftbot._util.safe_text import redact


def install_findings(checked: CheckedLists) -> Iterator[Finding]:
    """Under `files`, several lists can include one file. What they share is told once."""
    owners = _Owners(checked)
    findings = []
    for file in checked.snapshot.files:
        findings += [*_problems(checked, file, owners), *_index_options(file)]
    findings += _clashes(checked, owners)
    cells_of: dict[Finding, list[Cell]] = {}
    for finding in findings:
        cells_of.setdefault(replace(finding, cells=()), []).extend(finding.cells)
    for finding, cells in cells_of.items():
        yield replace(finding, cells=tuple(cell for cell in checked.snapshot.matrix if cell in cells))
    yield from _unknown_companions(checked)
    yield from _unknown_builds(checked)
    yield from _installable_again(checked)


class _Owners:
    """Finds the pin that a finding belongs to. Under `files`, an included line is another target's pin."""

    def __init__(self, checked: CheckedLists) -> None:
        self._lists = checked.lists
        self._by_place: dict[object, Pin] = {}
        for target in checked.snapshot.targets:
            for pin in target.listing.pins.values():
                self._by_place.update(dict.fromkeys(map(identity_of, pin.entries), pin))

    def pin(self, target: TrackedFile, package: str) -> Pin | None:
        whole = self._lists[target].pins.get(package)
        return self._by_place.get(identity_of(whole.parts[0][0])) if whole else None


def _problems(checked: CheckedLists, file: TrackedFile, owners: _Owners) -> Iterator[Finding]:
    for cell in checked.tested(file):
        for problem in checked.problems[file, cell]:
            if not problem.is_finding:
                continue
            fine_on = _branches_without(checked, problem, cell)
            fact = InstallProblem(problem, tuple((pins, tuple(wheres)) for pins, wheres in fine_on.items()))
            pin = None
            if problem.pins and file in checked.snapshot.targets:
                pin = owners.pin(file, problem.chief_pin)
            place = _place_in_same_repo(file, problem)
            yield Finding(problem.kind, problem.package, file.where, (cell,), fact, pin, place)


def _place_in_same_repo(file: TrackedFile, problem: Problem) -> Place | None:
    """Such a source is on the target's branch, so only its place tells the two apart."""
    if not file.same_repo:
        return None
    if not problem.pins:
        return Place(file.file, None)
    return file.listing.whole.pins[problem.chief_pin].place


def _clashes(checked: CheckedLists, owners: _Owners) -> Iterator[Finding]:
    facts: dict[object, Clashing] = {}
    told: set[tuple[Cell, PlacedRequirement, PlacedRequirement]] = set()
    for pairing, clash in checked.clashes:
        # Where two targets are also installed with each other, each finds the same clash.
        if all((pairing.cell, other, clash.ours) in told for other in clash.theirs):
            continue
        told.update((pairing.cell, clash.ours, other) for other in clash.theirs)
        # The search for a range is costly, so it is made in the first cell that has the clash.
        key = clash.ours, clash.beside, tuple((other.requirement, other.place.path) for other in clash.theirs)
        if key not in facts:
            empty = Environment(pairing.cell, (), pairing.ours.settings)
            facts[key] = Clashing(clash, fitting_range(checked.deep_checker, clash, empty))
        where = (clash.upstream or pairing.target).where
        pin = owners.pin(pairing.target, clash.package)
        yield Finding(FindingKind.CLASH, clash.package, where, (pairing.cell,), facts[key], pin)


def _unknown_companions(checked: CheckedLists) -> Iterator[Finding]:
    """A mistyped requirement in `installed_with` would hide the clashes that it was written to find."""
    for text in checked.check.requirements_installed_with:
        pins = PinSet.of_requirement(text)
        answers = checked.checker.problems([pins.environment(cell) for cell in checked.snapshot.matrix])
        if any(isinstance(problem.fault, NoRelease) for answer in answers for problem in answer):
            yield Finding(FindingKind.STUCK, "", checked.snapshot.where, (), UnknownCompanion(text))


def _unknown_builds(checked: CheckedLists) -> Iterator[Finding]:
    """The public release cannot stand in for a package from another index, or for a build such as `+cpu`."""
    matrix = checked.snapshot.matrix
    builds: dict[PlacedRequirement, None] = {}
    for pins in (companion.with_stand_ins for companion in checked.installed_with):
        environments = [pins.environment(cell) for cell in matrix]
        for environment, problems in zip(environments, checked.checker.problems(environments), strict=True):
            packages = checked.checker.on_own_index(environment)
            for problem in problems:
                if isinstance(problem.fault, Unlisted) and "+" in problem.fault.wanted:
                    packages.append(problem.package)
            for package in packages:
                builds[PlacedRequirement(environment.known[package], pins.pins[package].place)] = None
    for build in builds:
        yield Finding(
            FindingKind.INDEX_OPTION,
            build.requirement.package,
            checked.snapshot.where,
            (),
            UnknownBuild(build),
        )


def _branches_without(checked: CheckedLists, problem: Problem, cell: Cell) -> dict[Pins, list[str]]:
    """The tracked branches that list the problem's packages and are fine, by the pins that they have."""
    branches: dict[Pins, list[str]] = {}
    for upstream in checked.snapshot.upstreams:
        if any(_are_related(problem, other) for other in checked.problems[upstream, cell]):
            continue
        pins = []
        for package in sorted({problem.package, *problem.pins}):
            if value := upstream.listing.values(package, checked.snapshot.matrix).get(cell):
                pins.append((package, value))
        # A branch that lacks one side of a conflict does not show how to settle it.
        if pins and (problem.pins <= dict(pins).keys() or not problem.is_conflict):
            branches.setdefault(tuple(pins), []).append(name_of(upstream))
    return branches


def _are_related(problem: Problem, other: Problem) -> bool:
    return problem.package in {other.package, *other.pins} or not problem.pins.isdisjoint(other.pins)


def _index_options(file: TrackedFile) -> Iterator[Finding]:
    for document in file.listing.documents.values():
        for option in document.index_options:
            yield Finding(
                FindingKind.INDEX_OPTION, "", file.where, (), IndexOption(document.path, redact(option))
            )


def _installable_again(checked: CheckedLists) -> Iterator[Finding]:
    """An excluded cell is news only when every file that is excluded there installs."""
    cells_of: dict[str, list[Cell]] = {}
    for cell in checked.snapshot.matrix:
        excluded = [file for file in checked.snapshot.files if checked.is_excluded(file, cell)]
        problems = [problem for file in excluded for problem in checked.problems[file, cell]]
        if not any(problem.blocks for problem in problems):
            for where in dict.fromkeys(file.where for file in excluded):
                cells_of.setdefault(where, []).append(cell)
    fact = InstallableAgain(checked.check.transitive)
    for where, cells in cells_of.items():
        yield Finding(FindingKind.INSTALLABLE_AGAIN, "", where, tuple(cells), fact)

"""`install_check`: findings about the files as they are, and a guard on the edits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from driftbot._checks.problems import Installer, Problem, Question, is_excluded, question_of
from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell, describe, grouped
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Fact, Finding, FindingKind
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked, branch_list
from driftbot._util.safe_text import redact


@dataclass(frozen=True)
class Survey:
    """The installer's answer for every file in every cell."""

    snapshot: Snapshot
    check: InstallCheck
    installer: Installer
    problems: Mapping[tuple[Tracked, Cell], tuple[Problem, ...]]

    def tested(self, file: Tracked) -> list[Cell]:
        return [cell for cell in self.snapshot.matrix if not is_excluded(self.check, file, cell)]


@dataclass(frozen=True)
class _Said(Fact):
    package: str
    text: str

    def describe(self) -> str:
        return self.text

    @property
    def starts_with_package(self) -> bool:
        return self.text.startswith(f"{self.package} ")


def survey(snapshot: Snapshot, check: InstallCheck, installer: Installer) -> Survey:
    places = [(file, cell) for file in snapshot.files for cell in snapshot.matrix]
    answers = installer([question_of(file, cell, snapshot.matrix) for file, cell in places])
    return Survey(snapshot, check, installer, dict(zip(places, answers, strict=True)))


def install_findings(found: Survey) -> Iterator[Finding]:
    snapshot = found.snapshot
    for file in snapshot.files:
        cells_of: dict[tuple[Problem, str], list[Cell]] = {}
        for cell in found.tested(file):
            for problem in found.problems[file, cell]:
                cells_of.setdefault((problem, _fine_elsewhere(found, problem, cell)), []).append(cell)
        for (problem, elsewhere), cells in cells_of.items():
            pin = file.listing.pins.get(min(problem.roots, default="")) if file is snapshot.target else None
            fact = _Said(problem.package, problem.detail + elsewhere)
            yield Finding(FindingKind(problem.kind), problem.package, file.where, tuple(cells), fact, pin)
        for document in file.listing.documents.values():
            for option in document.index_options:
                detail = f"{document.path} has `{redact(option)}`, which the install check does not follow"
                yield Finding(FindingKind.INDEX_OPTION, "", file.where, (), _Said("", detail))
    yield from _installable_again(found)


def _fine_elsewhere(found: Survey, problem: Problem, cell: Cell) -> str:
    involved = {problem.package, *problem.roots}
    by_pin: dict[str, list[str]] = {}
    for other in found.snapshot.upstreams:
        if any(
            problem.package in {p.package, *p.roots} or p.roots & problem.roots
            for p in found.problems[other, cell]
        ):
            continue
        values = {
            name: other.listing.values(name, found.snapshot.matrix).get(cell) for name in sorted(involved)
        }
        if pins := " ".join(name + (value.text or " unpinned") for name, value in values.items() if value):
            by_pin.setdefault(pins, []).append(other.where)
    return "".join(f"; fine on {branch_list(wheres)} with {pins}" for pins, wheres in by_pin.items())


def _installable_again(found: Survey) -> Iterator[Finding]:
    """An excluded cell is news only when every file that is excluded there installs."""
    snapshot = found.snapshot
    clear: dict[str, list[Cell]] = {}
    for cell in snapshot.matrix:
        excluded = [file for file in snapshot.files if is_excluded(found.check, file, cell)]
        if not any(problem.blocks for file in excluded for problem in found.problems[file, cell]):
            for file in excluded:
                clear.setdefault(file.where, []).append(cell)
    depth = "every package" if found.check.transitive else "every direct pin"
    for where, cells in clear.items():
        detail = f"{depth} can be installed now; install_check.exclude may no longer be needed"
        yield Finding(FindingKind.INSTALLABLE_AGAIN, "", where, tuple(cells), _Said("", detail))


def newly_broken(before: Sequence[Problem], after: Sequence[Problem]) -> list[Problem]:
    """A package that was broken in a cell before counts only if it gets worse, or by a new conflict."""
    known = {(problem.package, problem.kind == "unresolvable"): problem.gravity for problem in before}
    return [p for p in after if p.gravity > known.get((p.package, p.kind == "unresolvable"), -1)]


def guarded(found: Survey, decisions: Sequence[Decision]) -> list[Decision]:
    """Hold back the edits that would break something which installs today."""
    result = {decision.package: decision for decision in decisions}
    while held := _breaking(found, [decision for decision in result.values() if decision.edit]):
        for package, problems in held.items():
            problem, cells = next(iter(grouped(problems).items()))
            detail = (
                f"the {result[package].action} is held back: for {describe(cells, found.snapshot.matrix)}"
            )
            result[package] = result[package].held(Reason.WOULD_BREAK, f"{detail}, {problem.detail}")
    return list(result.values())


def _breaking(found: Survey, edited: Sequence[Decision]) -> dict[str, dict[Cell, Problem]]:
    target, matrix = found.snapshot.target, found.snapshot.matrix
    if target is None or not edited:
        return {}
    after = {decision.package: decision.values_after(matrix) for decision in edited}
    today = [question_of(target, cell, matrix) for cell in found.tested(target)]

    def edit(question: Question, packages: Sequence[str]) -> Question:
        return question.with_values({package: after[package].get(question.cell) for package in packages})

    held: dict[str, dict[Cell, Problem]] = {}
    for question, answer in zip(today, found.installer([edit(q, list(after)) for q in today]), strict=True):
        before = found.problems[target, question.cell]
        for problem in newly_broken(before, answer):
            changed = [package for package in after if edit(question, [package]) != question]
            blamed = [package for package in changed if package in problem.roots]
            if not blamed:  # an edit narrowed some other package's versions
                alone = found.installer([edit(question, [package]) for package in changed])
                blamed = [
                    p for p, a in zip(changed, alone, strict=True) if newly_broken(before, a)
                ] or changed
            for package in blamed:
                held.setdefault(package, {}).setdefault(question.cell, problem)
    return held

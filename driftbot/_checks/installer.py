"""Says what would go wrong if pip installed a list in a cell. Nothing is ever installed."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._checks.direct import fault_of_old_metadata, fault_of_pin
from driftbot._checks.problems import Fault, NoRelease, Problem, Problems, SourceOnly, Unlisted
from driftbot._checks.questions import Question
from driftbot._checks.resolver import Resolver
from driftbot._checks.transitive import TransitiveCheck
from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell
from driftbot._pins.releases import System
from driftbot._pins.values import Value
from driftbot._session import Session, side_by_side

_PAGES_AT_ONCE = 12
_RESOLVERS_AT_ONCE = 3

_PinInCell = tuple[str, Value, Cell]


class _Answer(msgspec.Struct):
    """What is remembered of a question, in this run and on disk."""

    problems: Problems
    versions: dict[str, str]
    """The version that the resolver chose for each pin."""
    pages: dict[str, str]
    """The answer holds for as long as these packages' pages have these fingerprints."""


class Installer:
    """Answers questions with one index and one set of settings, each question once."""

    def __init__(self, session: Session, check: InstallCheck) -> None:
        self._session = session
        self._index = session.index(check)
        self._check = check
        self._accept_source = sorted(map(canonicalize_name, check.accept_source))
        self._answers: dict[Question, _Answer] = {}
        self._refusals: dict[_PinInCell, Fault] = {}

    def ask(self, questions: Sequence[Question]) -> list[Problems]:
        """The answers, in order. Where the index cannot be read, it raises rather than guess."""
        new = [question for question in dict.fromkeys(questions) if question not in self._answers]
        pinned = {package for question in new for package in question.known}
        self._recall(new, pinned)
        if unanswered := [question for question in new if question not in self._answers]:
            self._check_alive(unanswered, pinned)
            if self._check.transitive:
                side_by_side(partial(self._answer, resolver=self._resolver), unanswered, _RESOLVERS_AT_ONCE)
            else:
                self._find_refusals(unanswered)
                for question in unanswered:
                    self._answer(question, resolver=None)
        return [self._answers[question].problems for question in questions]

    def chosen(self, question: Question, package: str) -> Version | None:
        """The version of a pin that would be installed, if the whole list installs."""
        (problems,) = self.ask([question])
        version = self._answers[question].versions.get(package)
        if version is None or any(problem.fails for problem in problems):
            return None
        return Version(version)

    def releases(self, package: str, cell: Cell) -> list[Version]:
        """The final releases that pip could take in the cell, the newest first."""
        project, system = self._index.project(package), self._system(cell)
        usable = []
        for version in project.releases:
            file = project.offer(version, system)
            if file and not file.is_yanked and not version.is_prerelease:
                usable.append(version)
        return usable

    def hides_needs(self, problem: Problem) -> bool:
        """Whether the problem is a release with no wheel at all, of which only a build tells the needs."""
        if not isinstance(problem.fault, SourceOnly):
            return False
        files = self._index.project(problem.package).releases[Version(problem.fault.version)]
        return not any(file.is_wheel or file.core_metadata for file in files)

    def _system(self, cell: Cell) -> System:
        return System(cell, self._check.glibc, self._check.macos)

    @cached_property
    def _resolver(self) -> Resolver:
        resolver = Resolver(self._index)
        self._session.closing.callback(resolver.close)
        return resolver

    def _recall(self, questions: Sequence[Question], pinned: Collection[str]) -> None:
        """Read the packages' pages, and take over the stored answers whose pages have not changed."""
        stored = {}
        packages = set(pinned)
        for question in questions:
            if answer := self._session.store.get(self._key(question), _Answer):
                stored[question] = answer
                packages.update(answer.pages)
        if packages:
            self._session.progress(f"asking the index about {len(packages)} packages")
        names = sorted(packages)
        pages = dict(zip(names, side_by_side(self._index.fingerprint, names, _PAGES_AT_ONCE), strict=True))
        self._index.check_forbidden()
        for question, answer in stored.items():
            if answer.pages.items() <= pages.items():
                self._answers[question] = answer

    def _check_alive(self, questions: Sequence[Question], pinned: Collection[str]) -> None:
        """A list with its own index may well have no package that this one knows."""
        if not all(question.has_own_index for question in questions if question.known):
            self._index.check_alive(pinned)

    def _key(self, question: Question) -> object:
        settings = self._check.transitive, self._check.glibc, self._check.macos, self._accept_source
        return "problems", self._index.urls, settings, question

    def _answer(self, question: Question, resolver: Resolver | None) -> None:
        self._session.progress(f"checking what installs on {question.cell} ({len(self._answers)} done)")
        system = self._system(question.cell)
        problems = self._direct_problems(question, system)
        asked = set(question.known)
        versions = {}
        if resolver:
            check = TransitiveCheck(resolver, self._index, system, question, self._accept_source)
            problems = check.problems(problems)
            versions = {name: str(check.versions[name]) for name in asked.intersection(check.versions)}
            asked = check.asked
        answer = _Answer(tuple(problems), versions, {name: self._index.fingerprint(name) for name in asked})
        self._session.store.put(self._key(question), answer)
        self._answers[question] = answer

    def _direct_problems(self, question: Question, system: System) -> list[Problem]:
        problems = []
        for need in question.known.values():
            # Only resolving tells whether a constraint comes into play; without it, one is checked as a pin.
            if need.constraint and self._check.transitive:
                continue
            project, accepted = self._index.project(need.package), need.package in self._accept_source
            fault = fault_of_pin(project, need.value, system, accept_source=accepted)
            fault = self._refusals.get((need.package, need.value, question.cell)) or fault
            if isinstance(fault, NoRelease) and question.has_own_index:
                fault = Unlisted(fault.wanted)
            if fault:
                problems.append(Problem(need.package, fault, frozenset({need.package})))
        return problems

    def _find_refusals(self, questions: Sequence[Question]) -> None:
        """Look for metadata that pip refuses, which a resolver would come upon by itself."""

        def find(pin: _PinInCell) -> None:
            package, value, cell = pin
            if fault := fault_of_old_metadata(self._index, package, value, self._system(cell)):
                self._refusals[pin] = fault

        pins = (
            (need.package, need.value, asked.cell) for asked in questions for need in asked.known.values()
        )
        side_by_side(find, dict.fromkeys(pins), _PAGES_AT_ONCE)


class Installers:
    """A run's installers, shared by the watches that have the same settings."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._installers: dict[str, Installer] = {}

    def installer(self, check: InstallCheck, *, transitive: bool = False) -> Installer:
        """With `transitive`, it looks at dependencies even where the check does not."""
        check = msgspec.structs.replace(check, exclude=[], transitive=check.transitive or transitive)
        key = repr(check)
        if key not in self._installers:
            self._installers[key] = Installer(self._session, check)
        return self._installers[key]

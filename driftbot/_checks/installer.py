"""Answers the policy's questions about what can be installed."""

import re
import threading
from collections.abc import Iterable, Sequence

import msgspec
from packaging.utils import canonicalize_name

from driftbot._checks.problems import Need, Problem, Question, judge_pin, judge_version, through
from driftbot._checks.resolver import Resolution, Resolver
from driftbot._config.schema import InstallCheck
from driftbot._pins.releases import System
from driftbot._remote.index import Index
from driftbot._remote.session import Session, side_by_side
from driftbot._util.safe_text import shorten

_FETCHERS = 12
_CONFLICTS = 6


class _Answer(msgspec.Struct):
    problems: tuple[Problem, ...]
    pages: dict[str, str]
    """The answer holds for as long as these packages' pages have these fingerprints."""


class Installers:
    """A run's installers, shared by the watches that have the same settings."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._installers: dict[str, IndexInstaller] = {}

    def installer(self, check: InstallCheck, *, transitive: bool = False) -> "IndexInstaller":
        check = msgspec.structs.replace(check, exclude=[], transitive=check.transitive or transitive)
        key = repr(check)
        if key not in self._installers:
            self._installers[key] = IndexInstaller(self._session, self._session.index(check), check)
        return self._installers[key]


class IndexInstaller:
    def __init__(self, session: Session, index: Index, check: InstallCheck) -> None:
        self._session = session
        self._index = index
        self._check = check
        self._accepted = sorted(map(canonicalize_name, check.accept_source))
        self._answers: dict[Question, tuple[Problem, ...]] = {}
        self._resolver: Resolver | None = None
        self._starting = threading.Lock()

    def __call__(self, questions: Sequence[Question]) -> list[tuple[Problem, ...]]:
        new = [question for question in dict.fromkeys(questions) if question not in self._answers]
        stored = {question: self._session.store.get(self._key(question), _Answer) for question in new}
        pinned = {need.package for question in new for need in question.needs if not need.opaque}
        names = sorted(pinned.union(*(answer.pages for answer in stored.values() if answer)))
        if names:
            self._session.progress(f"asking the index about {len(names)} packages")
        pages = dict(zip(names, side_by_side(self._index.fingerprint, names, _FETCHERS), strict=True))
        for question, answer in stored.items():
            if answer and answer.pages.items() <= pages.items():
                self._answers[question] = answer.problems
        if left := [question for question in new if question not in self._answers]:
            self._index.check_alive(pinned)
            side_by_side(self._work_out, left, 3 if self._check.transitive else 1)
        return [self._answers[question] for question in questions]

    def _key(self, question: Question) -> object:
        check = self._check
        return (
            "install",
            self._index.urls,
            check.transitive,
            check.glibc,
            check.macos,
            self._accepted,
            question,
        )

    def _work_out(self, question: Question) -> None:
        self._session.progress(f"checking what installs on {question.cell} ({len(self._answers)} done)")
        system = System(question.cell, self._check.glibc, self._check.macos)
        needs = {need.package: need for need in question.needs if not need.opaque}
        # Only resolving tells whether a constraint comes into play; without it, one is judged as a pin.
        problems = {
            name: problem
            for name, need in needs.items()
            if not (need.constraint and self._check.transitive)
            and (problem := judge_pin(self._index.project(name), need.value, system, name in self._accepted))
        }
        asked, conflicts = set(needs), []
        if self._check.transitive:
            absent = {need.package for need in question.needs if need.opaque}
            absent |= {
                name for name in problems if not self._index.project(name).choose(needs[name].value, system)
            }
            for _ in range(_CONFLICTS):
                resolution = self._resolve(system, needs, absent, asked)
                if resolution.conflict is None:
                    problems = {n: p for n, p in problems.items() if n in absent} | self._judge(
                        resolution, needs, system
                    )
                    break
                # The pins in conflict are set aside, so that the rest of the file is still checked.
                roots = frozenset(_pins_named(resolution.conflict, needs.keys() - absent))
                detail = _plain(resolution.conflict)
                conflicts += [Problem("unresolvable", root, detail, roots) for root in sorted(roots) or [""]]
                if not roots:
                    break
                absent |= roots
        answer = _Answer(
            (*problems.values(), *conflicts), {name: self._index.fingerprint(name) for name in asked}
        )
        self._session.store.put(self._key(question), answer)
        self._answers[question] = answer.problems

    def _resolve(
        self, system: System, needs: dict[str, Need], absent: set[str], asked: set[str]
    ) -> Resolution:
        with self._starting:
            if self._resolver is None:
                self._resolver = Resolver(self._index)
                self._session.closing.callback(self._resolver.close)
        present = [need for name, need in needs.items() if name not in absent]
        wanted = [str(need) for need in present if not need.constraint]
        limits = [need.package + need.value.text for need in present if need.constraint]
        resolution = self._resolver.resolve(system, wanted, limits, absent)
        asked |= resolution.asked
        # If a dependency has no release for this cell at all, naming it says more than the conflict does.
        lenient: set[str] = set()
        attempt = resolution
        while attempt.conflict:
            # pip takes a yanked version that a dependency pins exactly; uv does if a constraint names it.
            if yanked := attempt.pinned_yanks.difference(limits):
                limits += sorted(yanked)
            elif more := _unavailable(attempt.conflict, attempt.asked) - lenient:
                lenient |= more
            else:
                break
            attempt = self._resolver.resolve(system, wanted, limits, absent, lenient)
            asked |= attempt.asked
        return resolution if attempt.conflict else attempt

    def _judge(self, resolution: Resolution, needs: dict[str, Need], system: System) -> dict[str, Problem]:
        return {
            name: through(problem, resolution.required_by, needs)
            for name, version in resolution.versions.items()
            if (problem := judge_version(self._index.project(name), version, system, name in self._accepted))
        }


def _names(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9][a-z0-9-]*", text))


def _pins_named(conflict: str, pins: Iterable[str]) -> set[str]:
    clauses = re.findall(r"you require (.*?)(?:, we can|\. |$)", conflict)
    return _names(" ".join(clauses)).intersection(pins)


def _unavailable(conflict: str, asked: frozenset[str]) -> set[str]:
    clauses = re.findall(r"(?:only|no versions? of) (?:the following versions of )?(\S+)", conflict)
    return _names(" ".join(clauses)) & asked


def _plain(conflict: str) -> str:
    text = re.sub(
        r",? we can conclude that your requirements (and .*? )?are unsatisfiable\.?",
        ", no set of versions fits",
        conflict,
    )
    text = text.replace("we can conclude that ", "").replace("you require", "the file asks for")
    return shorten(text[:1].lower() + text[1:], 600)

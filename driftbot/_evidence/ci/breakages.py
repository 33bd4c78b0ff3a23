"""Compares a failed job with its last pass, and names the suspects."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from packaging.version import Version

from driftbot._evidence.ci import suspects as rules
from driftbot._evidence.ci.drafts import repository_of
from driftbot._evidence.ci.failures import Failure
from driftbot._evidence.ci.install_log import InstallLog
from driftbot._evidence.ci.job_lists import JobInstalls
from driftbot._evidence.ci.proof import quotable
from driftbot._evidence.ci.reader import CiReader
from driftbot._evidence.ci.results import Check
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment
from driftbot._policy.breakage import Breakage, FailedJob, Suspect
from driftbot._policy.capping import InstalledList
from driftbot._policy.environments import Environments
from driftbot._policy.pin_set import PinSet
from driftbot._policy.snapshot import Snapshot
from driftbot._resolve.catalog import NoUploadTimes, released_at
from driftbot._resolve.resolver import resolver_for
from driftbot._session import Session
from driftbot._util.errors import BadFile, NoSuchCommit
from driftbot._util.records import replace

_PYTHON_INPUT = re.compile(r"python-version: *(3\.\d\d?)\b")
_PYTHON_IN_A_NAME = re.compile(r"(?<![\d.])(3\.\d\d?)(?![\d.])")
_PLATFORMS = {"windows": "windows-amd64", "macos": "macos-arm64"}
_MOST_SUSPECTS = 200

Versions = Mapping[str, str]


class Diagnosis(NamedTuple):
    """The suspects for one failure."""

    breakage: Breakage
    is_uncertain: bool
    """The suspects are only listed, and nothing is held back."""


class Diagnoser:
    """Looks into the failures of one base."""

    def __init__(self, session: Session, reader: CiReader, snapshot: Snapshot) -> None:
        self._reader = reader
        self._snapshot = snapshot
        self._clone = session.clone(snapshot.watch.repo)
        self._resolver = resolver_for(session, snapshot.watch.install_check)
        self._repository = repository_of(reader, snapshot)

    def diagnose(self, failure: Failure) -> Diagnosis | None:
        """None if the logs cannot be used, or no package moved by itself."""
        failed = self._reader.with_log(failure.newest)
        if failed.log is None or not rules.is_evidence(failed.log):
            return None
        passed = self._reader.with_log(failure.passed)
        if passed.log is None:
            return None
        installs = self._repository.installed_by(failed)
        if not (installs.lists or installs.locks):
            installs = self._list_of_the_watch
        cell = _cell_of(failed)
        environment = self._environment(installs, cell)
        is_resolved = not (_shows_versions(passed.log, installs) and _shows_versions(failed.log, installs))
        before: Versions = passed.log.versions
        after: Versions = failed.log.versions
        if is_resolved:
            before, after = (self._as_of(environment, installs, job) for job in (passed, failed))
        suspects = rules.moved_up(before, after, failed.log)
        if suspects and failure.first != failure.newest and not is_resolved:
            suspects = self._moved_by_the_first_failure(suspects, failure.first, failed.log)
        if suspects:
            suspects = self._not_by_a_commit(suspects, passed, failed, installs, environment)
        if not suspects:
            return None
        is_unsteady = self._may_fail(failed) or not all(suspect.cap for suspect in suspects)
        named = [suspect for suspect in suspects if suspect.named and suspect.cap]
        if is_unsteady and named:
            suspects = named
        job = _failed_job(passed, failed, tuple(installs.lists), cell)
        breakage = Breakage((job,), tuple(suspects[:_MOST_SUSPECTS]), quotable(failed.log.error), is_resolved)
        return Diagnosis(breakage, is_uncertain=is_unsteady and not named)

    @cached_property
    def _list_of_the_watch(self) -> JobInstalls:
        """Where a job's commands tell nothing, a watch of one file says which list it is about."""
        watch, targets = self._snapshot.watch, self._snapshot.targets
        if len({target.file for target in targets}) != 1:
            return JobInstalls()
        return JobInstalls({InstalledList(targets[0].file, watch.section): targets[0].listing.whole})

    def _environment(self, installs: JobInstalls, cell: Cell | None) -> Environment:
        environments = Environments.of(self._snapshot)
        # A workflow's commands are those of all its jobs, which share no environment.
        lists = [own for key, own in installs.lists.items() if not key.path.startswith(".github/")]
        sets = [environments.of_listing(listing) for listing in lists] or [PinSet({})]
        usual = min(reversed(self._snapshot.matrix), key=lambda each: each.platform != "linux-x86_64")
        return sets[0].joined(sets[1:]).environment(cell or usual)

    def _as_of(self, environment: Environment, installs: JobInstalls, job: Check) -> Versions:
        """The versions as of the job's start. There are none with a lock, or without upload times."""
        assert job.started
        if installs.locks or not environment.known:
            return {}
        try:
            resolution = self._resolver.resolve(environment.as_of(job.started))
        except NoUploadTimes:
            return {}
        return {} if resolution.deadlocks else resolution.versions

    def _moved_by_the_first_failure(
        self, suspects: list[Suspect], first: Check, newest: InstallLog
    ) -> list[Suspect]:
        """If the first failure had the same error, what has moved only since then is not its cause."""
        log = self._reader.with_log(first).log
        if log is None or not rules.is_same_error(log, newest):
            return suspects
        return [suspect for suspect in suspects if log.versions.get(suspect.package) != suspect.good]

    def _not_by_a_commit(
        self, suspects: list[Suspect], passed: Check, failed: Check, installs: JobInstalls, env: Environment
    ) -> list[Suspect]:
        """Those that moved by themselves, each with its cap."""
        own_paths = installs.paths | {f".github/workflows/{failed.workflow}"}
        paths = own_paths.union(*(target.listing.whole.documents for target in self._snapshot.targets))
        try:
            edits = self._edits(passed.commit, failed.commit, sorted(paths))
        except NoSuchCommit:
            return []
        edited = set().union(*edits.values())
        kept = []
        for suspect in suspects:
            if suspect.package in edited:
                continue
            catalog = self._resolver.catalog(env)
            if suspect.cap and catalog.unnamed_index(suspect.package) is None:
                project = catalog.whole_project(suspect.package)
                if Version(suspect.cap) in project.releases:
                    released = released_at(project, Version(suspect.cap))
                    was_out = released and passed.started and released < passed.started
                    if was_out and own_paths & edits.keys():
                        continue  # An edit of another pin has let it in.
                    suspect = replace(suspect, cap=str(rules.first_to_shut_out(suspect, project.releases)))
            kept.append(suspect)
        return kept

    def _edits(self, old: str, new: str, paths: Sequence[str]) -> dict[str, set[str]]:
        """The files that differ between two commits, each with the packages that its edits concern."""
        edits = {}
        if old != new:
            self._clone.load((commit, path) for commit in (old, new) for path in paths)
            for path in paths:
                try:
                    before, after = self._clone.read(old, path), self._clone.read(new, path)
                except BadFile:
                    continue
                if packages := rules.edited_in(path, before, after):
                    edits[path] = packages
        return edits

    def _may_fail(self, job: Check) -> bool:
        workflow = self._repository.workflows.get(job.workflow)
        written = workflow.job_called(job.name) if workflow else None
        return job.is_tolerated or bool(written and written.may_continue_on_error)


def _shows_versions(log: InstallLog, installs: JobInstalls) -> bool:
    """A job may print the version of its installer, and keep quiet about all else."""
    shown = log.versions.keys() - {"pip", "uv", "setuptools", "wheel"}
    if installs.packages:
        return not installs.packages.isdisjoint(log.versions) or len(shown) > len(installs.packages)
    return bool(shown)


def _cell_of(job: Check) -> Cell | None:
    """What the log states counts first, then what the job asked for, and last its name."""
    log = job.log or InstallLog()
    asked = _PYTHON_INPUT.search("\n".join(log.commands)) or _PYTHON_IN_A_NAME.search(job.name)
    python = log.python or (asked and asked[1])
    if not python:
        return None
    named = (platform for word, platform in _PLATFORMS.items() if word in job.name.lower())
    return Cell(python, log.platform or next(named, "linux-x86_64"))


def _failed_job(
    passed: Check, failed: Check, lists: tuple[InstalledList, ...], cell: Cell | None
) -> FailedJob:
    assert passed.started and failed.started
    return FailedJob(
        failed.workflow,
        failed.name,
        failed.url,
        failed.started,
        passed.job_id,
        passed.url,
        passed.started,
        lists,
        cell,
    )

"""What `changed` does: it finds the versions of two installs, and compares them. It runs nothing."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from driftbot._env.ci_logs import JOBS_READ, LoggedJobs, jobs_at
from driftbot._env.local_requirements import environment_for, read_requirements, this_platform
from driftbot._env.pasted import read_input, read_pasted
from driftbot._evidence.ci.differences import version_changes
from driftbot._evidence.ci.install_log import InstallLog, read_install_log
from driftbot._github.actions import Job
from driftbot._pins.cells import Cell
from driftbot._report.bisect import why_unresolved
from driftbot._report.changed import InstallComparison, Side
from driftbot._session import Session
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.names import is_address
from driftbot._util.times import moment_of


class LogFile(NamedTuple):
    path: str


Source = datetime | LogFile | LoggedJobs


def source_of(session: Session, text: str, job: str | None) -> Source:
    if is_address(text):
        return jobs_at(session, text).named(job)
    if text == "-" or Path(text).exists():
        return LogFile(text)
    if moment := moment_of(text):
        return min(moment, datetime.now(UTC))
    raise UsageError(
        f"{text} is neither a date such as 2024-06-01, a file, nor the address of a run or a job"
    )


class Comparer(Struct, frozen=True):
    """`files`, `python` and `platform` say what to resolve where a side is a time."""

    session: Session
    files: Sequence[str]
    python: str | None
    platform: str | None

    def compare(self, good: Source, bad: Source) -> InstallComparison:
        """Of two runs' jobs, it takes the first pair in which anything moved."""
        pairs = _pairs(good, bad)
        first: tuple[Side, Side] | None = None
        for position, (good_job, bad_job) in enumerate(pairs[:JOBS_READ]):
            sides = self._side(good, good_job), self._side(bad, bad_job)
            if all(map(_shows_versions, sides)):
                comparison = self._compared(*sides, _names(pairs[position + 1 :]))
                if comparison.changes:
                    return comparison
            if first is None or not all(map(_shows_versions, first)):
                first = sides
        assert first
        if not all(map(_shows_versions, first)):
            first = self._as_of_its_start(first[0], first), self._as_of_its_start(first[1], first)
        return self._compared(*first, ())

    def _side(self, source: Source, job: Job | None) -> Side:
        if isinstance(source, datetime):
            return Side(None, source, None, None)
        if isinstance(source, LogFile):
            return Side(source.path, None, None, _log_in(source.path))
        assert job
        return Side(job.name, job.started_at, job.html_url, source.log(job))

    def _as_of_its_start(self, side: Side, both: Sequence[Side]) -> Side:
        """`uv run` prints no versions. A resolver's answer and a log differ in much, so both are resolved."""
        if side.time is None:
            silent = next(other for other in both if not _shows_versions(other))
            raise UsageError(f"the log of {silent.name} shows no installed version")
        return side._replace(is_resolved=True)

    def _compared(self, good: Side, bad: Side, other_jobs: Sequence[str]) -> InstallComparison:
        logs = [side.log for side in (good, bad) if side.log]
        cell = None
        if any(side.log is None or side.is_resolved for side in (good, bad)):
            python = self.python or next((log.python for log in logs if log.python), None)
            platform = self.platform or next((log.platform for log in logs if log.platform), None)
            cell = Cell(python or "{}.{}".format(*sys.version_info), platform or this_platform())
        error = bad.log.error if bad.log else ()
        changes = version_changes(self._versions(good, cell), self._versions(bad, cell), error)
        # The project's own version may move with every commit, and most errors name it.
        own = {package for log in logs for package in log.local}
        changes.sort(key=lambda change: change.package in own)
        return InstallComparison(good, bad, changes, cell, other_jobs)

    def _versions(self, side: Side, cell: Cell | None) -> dict[str, str]:
        if side.log and not side.is_resolved:
            return side.log.versions
        assert side.time and cell
        local = read_requirements(self.session, self.files)
        resolver, environment = environment_for(self.session, local, cell)
        if not environment.known:
            raise UsageError("only a build would tell what this project requires; name its lists with -r")
        resolution = resolver.resolve(environment.as_of(side.time))
        if not resolution.resolves:
            raise ReadError(f"nothing resolves as of {side.time:%Y-%m-%d}: {why_unresolved(resolution)}")
        return resolution.versions


def _shows_versions(side: Side) -> bool:
    return side.log is None or side.log.shows_packages


def _log_in(path: str) -> InstallLog:
    text = read_input(path)
    log = read_install_log(text.splitlines())
    if log.versions or log.is_from_an_installer:
        return log
    # It may be a list of packages in any of the forms that people paste.
    return InstallLog(read_pasted(text).packages, error=log.error, python=log.python, platform=log.platform)


def _pairs(good: Source, bad: Source) -> list[tuple[Job | None, Job | None]]:
    """The jobs to compare. First come those that passed on the good side and failed on the bad."""
    good_jobs: list[Job | None] = [None]
    bad_jobs: list[Job | None] = [None]
    if isinstance(good, LoggedJobs):
        good_jobs = [job for job in good.jobs if job.has_passed] or [*good.jobs]
    if isinstance(bad, LoggedJobs):
        bad_jobs = [job for job in bad.jobs if job.has_failed] or [*bad.jobs]
    pairs = [(one, other) for other in bad_jobs for one in good_jobs]
    if not (isinstance(good, LoggedJobs) and isinstance(bad, LoggedJobs)):
        return pairs
    if len(good.jobs) == len(bad.jobs) == 1:
        return pairs
    pairs = [(one, other) for one, other in pairs if one and other and one.name == other.name]
    if pairs:
        return pairs
    raise UsageError("no job that failed on one side passed on the other; give the addresses of two jobs")


def _names(pairs: Sequence[tuple[Job | None, Job | None]]) -> list[str]:
    return [job.name for one, other in pairs if (job := other or one)]

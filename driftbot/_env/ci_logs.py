"""Finds the jobs of GitHub Actions that a user names by an address or a workflow, and reads their logs."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from driftbot._config.repos import locate
from driftbot._evidence.ci.install_log import InstallLog, read_log_stream
from driftbot._git.checkout import Checkout
from driftbot._github import replies
from driftbot._github.actions import FAILED_CONCLUSIONS, Actions, Job, WorkflowRun
from driftbot._session import Session
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.names import is_called
from driftbot._util.safe_text import redact
from driftbot._util.words import listed

_ADDRESS = re.compile(
    r"/(?P<slug>[\w.-]+/[\w.-]+)/"
    r"(?:actions/runs/(?P<run>\d+)(?:/attempts/(?P<attempt>\d+))?(?:/jobs?/(?P<job>\d+))?|runs/(?P<check>\d+))"
    r"(?:/|/workflow|/usage)?(?:[?#].*)?"
)
_RUNS_SEARCHED = 30
JOBS_READ = 10


class LoggedJobs(NamedTuple):
    """One job, or the jobs of one run."""

    actions: Actions
    jobs: Sequence[Job]

    def log(self, job: Job) -> InstallLog:
        log = self.actions.log(job.id, read_log_stream)
        if log is None:
            raise ReadError(f"GitHub no longer has the log of {job.name} ({job.html_url})")
        return log

    def named(self, pattern: str | None) -> "LoggedJobs":
        """Those that `--job` asks for."""
        if pattern is None:
            return self
        if jobs := [job for job in self.jobs if is_called(job.name, pattern)]:
            return self._replace(jobs=jobs)
        raise UsageError(f"no job is called {pattern}; there are {listed([job.name for job in self.jobs])}")


def jobs_at(session: Session, address: str) -> LoggedJobs:
    """The address only names the job. It is asked for through the API, so no other host gets the token."""
    server = session.settings.server_url
    path = address.removeprefix(server).removeprefix("https://github.com")
    found = _ADDRESS.fullmatch(path)
    if found is None:
        raise UsageError(f"{redact(address)} is not the address of a run or a job on {server}")
    actions = session.actions(found["slug"])
    if number := found["job"] or found["check"]:
        jobs = [job] if (job := actions.job(int(number))) else []
    elif actions.run(int(found["run"])):
        jobs = actions.jobs(int(found["run"]))
        jobs = _newest([job for job in jobs if job.run_attempt <= int(found["attempt"] or job.run_attempt)])
    else:
        jobs = []
    if finished := [job for job in jobs if job.has_passed or job.has_failed]:
        return LoggedJobs(actions, finished)
    if jobs:
        raise ReadError(f"no job at {redact(address)} has passed or failed yet")
    raise ReadError(f"GitHub has nothing at {redact(address)}; it may have expired, or need another token")


def job_with_versions(found: LoggedJobs) -> tuple[Job, InstallLog]:
    """Of a run's jobs, the first that installed torch, or else the first that installed anything."""
    shown = []
    for job in found.jobs[:JOBS_READ]:
        log = found.log(job)
        if not log.versions.keys().isdisjoint(("torch", "pytorch")):
            return job, log
        if log.shows_packages:
            shown.append((job, log))
    if not shown:
        names = listed([job.name for job in found.jobs[:JOBS_READ]])
        raise ReadError(f"no installed version is shown in the log of {names}; have a step run `pip freeze`")
    return shown[0]


class WorkflowRuns:
    """The runs of one workflow on one branch. Both default to those of the working folder's repository."""

    def __init__(
        self, session: Session, file: str, repo: str | None, base: str | None, job: str | None
    ) -> None:
        slug = _slug(session, repo)
        self.name = posixpath.basename(file)
        self.base = base or session.api(slug).get("", replies.Repository).default_branch or "main"
        self._actions = session.actions(slug)
        self._job = job
        if not re.fullmatch(r"[\w. -]+\.ya?ml", self.name):
            raise UsageError(f"{file} is no workflow's file name, such as ci.yml")

    def newest_pass(self) -> LoggedJobs:
        return self._passed_in(self._passing_run(self._runs()))

    def pass_and_failure(self) -> tuple[LoggedJobs, LoggedJobs | None]:
        """The newest pass, and the first failure after it. With `--job`, only those jobs count."""
        runs = self._runs()
        passing = self._passing_run(runs)
        passed = self._passed_in(passing)
        later = [run for run in reversed(runs) if (run.updated_at, run.id) > (passing.updated_at, passing.id)]
        for run in later:
            may_have_failed = self._job or run.conclusion in FAILED_CONCLUSIONS
            if may_have_failed and (failed := [job for job in self._jobs(run) if job.has_failed]):
                return passed, LoggedJobs(self._actions, failed)
        return passed, None

    def _runs(self) -> list[WorkflowRun]:
        if runs := self._actions.runs_on_branch(self.base, self.name):
            return runs
        raise ReadError(f"{self.name} has no finished run on {self.base}")

    def _passed_in(self, run: WorkflowRun) -> LoggedJobs:
        if jobs := [job for job in self._jobs(run) if job.has_passed]:
            return LoggedJobs(self._actions, jobs)
        raise ReadError(f"no job ran in the newest passing run of {self.name} ({run.html_url})")

    def _passing_run(self, runs: Sequence[WorkflowRun]) -> WorkflowRun:
        if self._job:
            for run in runs[:_RUNS_SEARCHED]:
                results = [job.has_passed for job in self._jobs(run) if job.has_passed or job.has_failed]
                if results and all(results):
                    return run
            raise ReadError(f"no job {self._job} has passed in the latest runs of {self.name} on {self.base}")
        passing = [run for run in runs if run.conclusion == "success"]
        # A long outage can push the last pass off the list.
        for run in passing or self._actions.runs_on_branch(self.base, self.name, "success"):
            return run
        raise ReadError(f"GitHub has no passing run of {self.name} on {self.base}; --job asks about one job")

    def _jobs(self, run: WorkflowRun) -> list[Job]:
        jobs = _newest(self._actions.jobs(run.id))
        return [job for job in jobs if self._job is None or is_called(job.name, self._job)]


def _newest(attempts: Sequence[Job]) -> list[Job]:
    return list({job.name: job for job in attempts}.values())


def _slug(session: Session, given: str | None) -> str:
    server = session.settings.server_url
    here = Checkout(Path.cwd(), session.settings.git_timeout)
    name = given or here.remote_name(server) or os.environ.get("GITHUB_REPOSITORY") or ""
    try:
        slug = locate(name, server, None).slug
    except ValueError:
        slug = None
    if slug is None:
        raise UsageError("cannot tell which repository on GitHub is meant; give --repo owner/name")
    return slug

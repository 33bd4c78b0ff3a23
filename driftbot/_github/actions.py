"""GitHub Actions: a repository's workflow runs, their jobs, and the jobs' logs."""

import posixpath
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import urlsplit

from msgspec import Struct

from driftbot._config.settings import Settings
from driftbot._github import replies
from driftbot._github.api import Api
from driftbot._util import limits
from driftbot._util.deadline import within
from driftbot._util.errors import ReadError
from driftbot._util.retrying import Passing, retry

T = TypeVar("T")

_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_TIMEOUTS_FOR_A_LOG = 10

FAILED_CONCLUSIONS = ("failure", "timed_out")


class WorkflowRun(Struct, frozen=True):
    """One run of a workflow. A re-run is a later attempt of the same run."""

    id: int
    path: str
    event: str
    head_sha: str
    updated_at: datetime
    status: str | None = None
    conclusion: str | None = None
    head_branch: str | None = None
    run_attempt: int = 1
    check_suite_id: int | None = None
    html_url: str = ""
    repository: replies.Repository | None = None
    head_repository: replies.Repository | None = None

    @property
    def workflow(self) -> str:
        """The workflow's file name, such as `ci.yml`."""
        return posixpath.basename(self.path.partition("@")[0])

    @property
    def is_finished(self) -> bool:
        return self.status == "completed" and not self.awaits_approval

    @property
    def awaits_approval(self) -> bool:
        return self.status in ("action_required", "waiting") or self.conclusion == "action_required"


class Job(Struct, frozen=True):
    """One attempt of one job. Each value of a matrix is a job with a name of its own."""

    id: int
    name: str
    head_sha: str
    started_at: datetime | None = None
    conclusion: str | None = None
    html_url: str | None = None
    run_attempt: int = 1

    @property
    def has_passed(self) -> bool:
        return self.conclusion == "success"

    @property
    def has_failed(self) -> bool:
        """A job that was skipped or cancelled has neither passed nor failed."""
        return self.conclusion in FAILED_CONCLUSIONS


class _Runs(Struct):
    workflow_runs: list[WorkflowRun]


class _Jobs(Struct):
    jobs: list[Job]


class LogTooLong(ReadError):
    """A log is past the limit. Reading it again would not help."""


class Actions:
    """Reads one repository's runs. Without the permission Actions: read, a call raises `Rejected`."""

    def __init__(self, api: Api, settings: Settings) -> None:
        self._api = api
        self._settings = settings

    def run(self, run_id: int) -> WorkflowRun | None:
        return self._api.find(f"/actions/runs/{run_id}", WorkflowRun)

    def job(self, job_id: int) -> Job | None:
        return self._api.find(f"/actions/jobs/{job_id}", Job)

    def runs_on_commit(self, commit: str) -> list[WorkflowRun]:
        """Newest first, finished or not."""
        runs = []
        for page in self._api.each_page("/actions/runs", _Runs, head_sha=commit):
            runs += page.workflow_runs
        return sorted(runs, key=lambda run: run.id, reverse=True)

    def runs_on_branch(self, branch: str, workflow: str = "", status: str = "completed") -> list[WorkflowRun]:
        """The branch's own among the latest 100, newest first. `status` may also be a conclusion.

        GitHub's filter lets in the pull requests from any fork's branch of that name, so those are left out.
        """
        path = f"/actions/workflows/{workflow}/runs" if workflow else "/actions/runs"
        page = self._api.find(path, _Runs, branch=branch, status=status, per_page=100)
        runs = []
        for run in page.workflow_runs if page else []:
            if not run.event.startswith("pull_request") and run.head_repository == run.repository:
                runs.append(run)
        return sorted(runs, key=lambda run: (run.updated_at, run.id), reverse=True)

    def jobs(self, run_id: int) -> list[Job]:
        """The jobs of every attempt, oldest first. GitHub's own "latest" can lack those not run again."""
        jobs = []
        for page in self._api.each_page(f"/actions/runs/{run_id}/jobs", _Jobs, filter="all"):
            jobs += page.jobs
        return sorted(jobs, key=lambda job: job.id)

    def log(self, job_id: int, read: Callable[[Iterable[bytes]], T]) -> T | None:
        """What `read` makes of the log as it streams in, or None if GitHub no longer has it."""
        try:
            return retry(lambda: self._log(job_id, read), on=Passing)
        except Passing as fault:
            raise ReadError(f"cannot download the log of job {job_id}: {fault}") from None

    def _log(self, job_id: int, read: Callable[[Iterable[bytes]], T]) -> T | None:
        # The address lasts a minute, so each attempt asks for a new one. It is a secret, and is never shown.
        url = self._api.location(f"/actions/jobs/{job_id}/logs")
        if url is None:
            return None
        if urlsplit(url).scheme not in ("https", urlsplit(self._settings.api_url).scheme):
            raise ReadError(f"the log of job {job_id} is not served over HTTPS")
        seconds = _TIMEOUTS_FOR_A_LOG * self._settings.api_timeout
        deadline = time.monotonic() + seconds
        try:
            return within(seconds, lambda: self._download(url, read, deadline))
        except TimeoutError:
            raise ReadError(f"the log of job {job_id} took more than {seconds:g} s to download") from None
        except OSError as error:
            raise Passing(f"no answer ({type(error).__name__})") from None

    def _download(self, url: str, read: Callable[[Iterable[bytes]], T], deadline: float) -> T | None:
        """This is another host, so it gets no token. An `auth` that does nothing keeps netrc out too."""
        import requests

        timeout = self._settings.api_timeout
        with requests.get(url, auth=lambda sent: sent, timeout=timeout, stream=True) as reply:
            if reply.status_code in _GONE:
                return None
            if reply.status_code != HTTPStatus.OK:
                raise Passing(f"its host answered {reply.status_code}")
            return read(_bounded(reply.iter_content(2**16), deadline))


def _bounded(chunks: Iterable[bytes], deadline: float) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.LOG_BYTES:
            raise LogTooLong(f"a log may have {limits.LOG_BYTES:,} bytes at most")
        if time.monotonic() > deadline:
            raise TimeoutError
        yield chunk

"""Reads one repository's CI from GitHub: the checks on a commit, a job's past on a branch, and logs."""

from collections.abc import Iterable, Iterator
from functools import cache
from http import HTTPStatus
from itertools import islice

from driftbot._config.repos import Repo
from driftbot._evidence.ci.install_log import InstallLog, read_log_stream
from driftbot._evidence.ci.results import Check, CheckState, CommitChecks
from driftbot._evidence.ci.workflow_files import WorkflowFile, is_workflow_file, read_workflow
from driftbot._github import replies
from driftbot._github.actions import Job, LogTooLong, WorkflowRun
from driftbot._github.api import Rejected
from driftbot._github.checks import check_runs, commit_statuses
from driftbot._github.rejections import RejectionCause
from driftbot._session import Session, side_by_side
from driftbot._util.records import replace

# Any other conclusion or state, such as `timed_out` or `error`, is a failure.
_STATES = {
    None: CheckState.PENDING,
    "pending": CheckState.PENDING,
    "action_required": CheckState.PENDING,
    "success": CheckState.PASSED,
    "skipped": CheckState.SKIPPED,
    "neutral": CheckState.SKIPPED,
    "cancelled": CheckState.CANCELLED,
}
_RUNS_FOR_A_RESULT = 10
_LOGS_AT_ONCE = 4


def is_denied(error: Rejected) -> bool:
    return error.cause is RejectionCause.PERMISSION


class CiReader:
    """A finished job never changes, so its log is read once and its summary is stored."""

    def __init__(self, session: Session, repo: Repo) -> None:
        assert repo.slug
        self._repo = repo
        self._store = session.store
        self._clone = session.clone(repo)
        self._api = session.api(repo.slug)
        self.actions = session.actions(repo.slug)
        self.is_app = session.settings.app is not None
        self.runs_on_branch = cache(self.actions.runs_on_branch)
        self.workflows = cache(self._workflows)
        self.paths = cache(self._paths)

    def on_commit(self, commit: str) -> CommitChecks:
        """How CI stands there now. No log is read yet."""
        runs, lacks_permission = self._runs_on(commit)
        newest = _newest_of_each_workflow(runs)
        checks = self.other_checks(commit, {run.check_suite_id for run in runs})
        for run in newest:
            if run.is_finished:
                checks += {job.name: job for job in self.jobs(run)}.values()
        return CommitChecks(
            checks,
            running=[run.workflow for run in newest if not run.is_finished],
            awaiting_approval=[run.workflow for run in newest if run.awaits_approval],
            lacks_permission=lacks_permission,
        )

    def other_checks(self, commit: str, known_suites: Iterable[int | None] = ()) -> list[Check]:
        """The commit's statuses, and its check runs outside these suites."""
        known = set(known_suites)
        checks = []
        for run in check_runs(self._api, commit):
            if not (run.check_suite and run.check_suite.id in known):
                checks.append(Check(run.name, _state(run.conclusion)))
        for status in commit_statuses(self._api, commit):
            checks.append(Check(status.context, _state(status.state)))
        return checks

    def jobs(self, run: WorkflowRun) -> list[Check]:
        """Every attempt of a finished run's jobs, oldest first. A run that had none stands for itself."""
        key = ("jobs", self._repo.url, run.id, run.run_attempt, run.updated_at)
        jobs = self._store.remember(key, list[Job], lambda: self.actions.jobs(run.id))
        if not jobs:
            return [Check(run.workflow, _state(run.conclusion), run.workflow, url=run.html_url)]
        return [_check_of(job, run) for job in jobs]

    def newest_on_branch(self, branch: str, job: Check) -> Check | None:
        """The same job's latest pass or failure there."""
        for run in islice(self.runs_on_branch(branch, job.workflow), _RUNS_FOR_A_RESULT):
            for other in reversed(self.jobs(run)):
                if other.name == job.name and other.has_result:
                    return other
            if job.name == job.workflow and run.conclusion == "success":
                return job._replace(state=CheckState.PASSED)
        return None

    def with_logs(self, found: CommitChecks) -> CommitChecks:
        """The same with the log of each job that passed or failed, if they may be read."""
        try:
            return replace(found, checks=side_by_side(self.with_log, found.checks, _LOGS_AT_ONCE))
        except Rejected as error:
            if not is_denied(error):
                raise
            return replace(found, lacks_permission=True)

    def with_log(self, job: Check) -> Check:
        if not (job.job_id and job.has_result):
            return job
        key = ("log", self._repo.url, job.job_id)
        return job._replace(log=self._store.remember(key, InstallLog, lambda: self._log(job.job_id)))

    def has_conflict(self, number: int) -> bool:
        return self._api.get(f"/pulls/{number}", replies.Pull).mergeable is False

    def _log(self, job_id: int) -> InstallLog | None:
        too_long = ("log too long", self._repo.url, job_id)
        if self._store.get(too_long, bool):
            return None
        try:
            return self.actions.log(job_id, read_log_stream)
        except LogTooLong:
            self._store.put(too_long, True)
            return None

    def _runs_on(self, commit: str) -> tuple[list[WorkflowRun], bool]:
        """The runs, and whether the permission to see them is lacking."""
        try:
            return self.actions.runs_on_commit(commit), False
        except Rejected as error:
            # A server may have no Actions at all.
            if not is_denied(error) and error.status != HTTPStatus.NOT_FOUND:
                raise
            return [], is_denied(error)

    def _paths(self, commit: str) -> frozenset[str]:
        return frozenset(self._clone.paths(commit))

    def _workflows(self, commit: str) -> dict[str, WorkflowFile]:
        """By file name. One that GitHub could not run either is left out."""
        paths = sorted(filter(is_workflow_file, self.paths(commit)))
        self._clone.load((commit, path) for path in paths)
        files = (read_workflow(path, lambda path: self._clone.read(commit, path)) for path in paths)
        return {file.name: file for file in files if file}


def _newest_of_each_workflow(runs: list[WorkflowRun]) -> list[WorkflowRun]:
    """Each workflow's newest run. One that was skipped or cancelled as a duplicate replaces nothing."""
    newest: dict[str, WorkflowRun] = {}
    for run in _idle_ones_last(runs):
        newest.setdefault(run.path, run)
    return sorted(newest.values(), key=lambda run: run.path)


def _idle_ones_last(runs: list[WorkflowRun]) -> Iterator[WorkflowRun]:
    yield from (run for run in runs if run.conclusion not in ("skipped", "cancelled"))
    yield from (run for run in runs if run.conclusion == "cancelled")
    yield from runs


def _check_of(job: Job, run: WorkflowRun) -> Check:
    state = _state(job.conclusion or "cancelled")
    return Check(
        job.name,
        state,
        run.workflow,
        job.id,
        job.html_url or run.html_url,
        job.head_sha,
        job.started_at or run.updated_at,
        is_tolerated=state is CheckState.FAILED and run.conclusion == "success",
    )


def _state(conclusion: str | None) -> CheckState:
    return _STATES.get(conclusion, CheckState.FAILED)

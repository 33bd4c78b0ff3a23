"""Finds the jobs of a base whose newest run failed, and which passed before."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from driftbot._evidence.ci.reader import CiReader
from driftbot._evidence.ci.results import Check, CheckState
from driftbot._evidence.ci.suspects import is_evidence
from driftbot._evidence.ci.workflow_files import WorkflowFile
from driftbot._github.actions import FAILED_CONCLUSIONS, WorkflowRun

# Other events, such as a comment, run on the base's name but are about something else.
_EVENTS = ("push", "schedule", "workflow_dispatch", "repository_dispatch")
_LONG_LIST = 50
_MOST_RUNS = 15
_SCHEDULE = timedelta(days=8)
_NEVER = datetime.min.replace(tzinfo=UTC)


class Failure(NamedTuple):
    """One job's last pass, its first failure after that, and its newest failure."""

    passed: Check
    first: Check
    newest: Check


def failures_on(reader: CiReader, base: str, workflows: Sequence[WorkflowFile]) -> Iterator[Failure]:
    """Where all is well, it costs one request, or two on a busy branch."""
    if not workflows:
        return
    latest = reader.runs_on_branch(base)
    # A weekly run soon drops out of the latest, and stays among the failures for longer.
    older = reader.runs_on_branch(base, "", "failure") if len(latest) >= _LONG_LIST else []
    for workflow in workflows:
        runs = _newest_runs(run for run in (*latest, *older) if run.workflow == workflow.name)
        may_hide_a_failure = any(job.may_continue_on_error for job in workflow.jobs)
        if not (may_hide_a_failure or any(run.conclusion in FAILED_CONCLUSIONS for run in runs)):
            continue
        results = _by_job(job for run in runs for job in reader.jobs(run) if job.job_id)
        for attempts in results.values():
            is_failing = attempts[-1].state is CheckState.FAILED
            if is_failing and (failure := _since_its_last_pass(reader, base, attempts[-1])):
                yield failure


def passes_again(reader: CiReader, base: str, key: tuple[str, str], since: datetime) -> bool:
    """Whether the job's newest result on the base is a pass from after that time."""
    workflow, name = key
    runs = _with_a_result(reader.runs_on_branch(base, workflow))[:_MOST_RUNS]
    recent = [job for run in runs if run.updated_at >= since for job in reader.jobs(run) if job.name == name]
    attempts = _by_job(recent).get(key)
    return bool(attempts and attempts[-1].state is CheckState.PASSED and _time(attempts[-1])[0] >= since)


def has_failed_twice(reader: CiReader, base: str, key: tuple[str, str]) -> bool:
    """Whether the job has done so since its last pass on the base, outages aside."""
    failing, _ = _latest_failures(reader, base, key)
    logs = (reader.with_log(job).log for job in failing)
    telling = (log for log in logs if log is None or is_evidence(log))
    return len(list(islice(telling, 2))) == 2


def _since_its_last_pass(reader: CiReader, base: str, job: Check) -> Failure | None:
    failing, passed = _latest_failures(reader, base, job.key)
    return Failure(passed, failing[-1], failing[0]) if passed and failing else None


def _latest_failures(reader: CiReader, base: str, key: tuple[str, str]) -> tuple[list[Check], Check | None]:
    """The job's failures since its last pass, newest first, and that pass if GitHub still has it."""
    workflow, name = key
    attempts: list[Check] = []
    for run in _past_runs(reader, base, workflow):
        passes = [_time(other)[0] for other in attempts if other.state is CheckState.PASSED]
        if passes and run.updated_at < max(passes):
            break
        attempts += [other for other in reader.jobs(run) if other.name == name and other.has_result]
    attempts.sort(key=_time)
    failing: list[Check] = []
    for attempt in reversed(attempts):
        if attempt.state is CheckState.PASSED:
            return failing, attempt
        failing.append(attempt)
    return failing, None


def _past_runs(reader: CiReader, base: str, workflow: str) -> Iterator[WorkflowRun]:
    """The latest, and after a long row of failures, straight to the last that passed."""
    runs = _with_a_result(reader.runs_on_branch(base, workflow))
    yield from runs[:_MOST_RUNS]
    if len(runs) > _MOST_RUNS:
        passed = _with_a_result(reader.runs_on_branch(base, workflow, "success"))
        yield from [run for run in passed if run not in runs[:_MOST_RUNS]][:1]


def _newest_runs(runs: Iterable[WorkflowRun]) -> list[WorkflowRun]:
    """The newest, and a recent scheduled one, which may have jobs that a push skips."""
    finished = _with_a_result(runs)
    scheduled = [run for run in finished if run.event == "schedule"][:1]
    recent = [run for run in scheduled if finished[0].updated_at - run.updated_at < _SCHEDULE]
    return [*finished[:1], *recent]


def _with_a_result(runs: Iterable[WorkflowRun]) -> list[WorkflowRun]:
    """Those that tested the base itself, and passed or failed."""
    return [
        run for run in runs if run.event in _EVENTS and run.conclusion in ("success", *FAILED_CONCLUSIONS)
    ]


def _by_job(jobs: Iterable[Check]) -> dict[tuple[str, str], list[Check]]:
    """Each job's passes and failures, oldest first."""
    by_job: dict[tuple[str, str], list[Check]] = {}
    for job in sorted(jobs, key=_time):
        if job.has_result:
            by_job.setdefault(job.key, []).append(job)
    return by_job


def _time(job: Check) -> tuple[datetime, int]:
    """A re-run keeps its run's place in the list, but installs afresh, so the job's own time counts."""
    return job.started or _NEVER, job.job_id

"""Stands in for GitHub Actions: one job that installs requirements.txt, and fails with the wrong releases."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import TypeVar

from driftbot._evidence.ci.reader import CiReader
from driftbot._evidence.ci.results import Check
from driftbot._github.actions import Actions, Job, WorkflowRun

T = TypeVar("T")

WORKFLOW_PATH = ".github/workflows/ci.yml"
WORKFLOW = """\
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: pip install -r requirements.txt
      - run: pytest
"""


class SampleActions(Actions):
    """Keeps its runs in memory. Each has one job, whose id is the run's."""

    def __init__(self) -> None:
        self._runs: list[WorkflowRun] = []
        self._logs: list[str] = []

    def add(self, event: str, commit: str, time: datetime, versions: Mapping[str, str], error: str) -> None:
        installed = " ".join(f"{package}-{version}" for package, version in versions.items())
        lines = ["##[group]Run pip install -r requirements.txt", "##[endgroup]"]
        self._logs.append("\n".join((*lines, f"Successfully installed {installed}", error)))
        conclusion = "failure" if error else "success"
        run = WorkflowRun(len(self._logs), WORKFLOW_PATH, event, commit, time, "completed", conclusion)
        self._runs.insert(0, run)

    def runs_on_commit(self, commit: str) -> list[WorkflowRun]:
        return [run for run in self._runs if run.head_sha == commit]

    def runs_on_branch(self, branch: str, workflow: str = "", status: str = "completed") -> list[WorkflowRun]:
        return [run for run in self._runs if run.event == "push"]

    def jobs(self, run_id: int) -> list[Job]:
        run = self._runs[-run_id]
        return [Job(run.id, "test", run.head_sha, run.updated_at, run.conclusion)]

    def log(self, job_id: int, read: Callable[[Iterable[bytes]], T]) -> T:
        return read([self._logs[job_id - 1].encode()])


class SampleCiReader(CiReader):
    """The samples have no other CI service."""

    def other_checks(self, commit: str, known_suites: Iterable[int | None] = ()) -> list[Check]:
        return []

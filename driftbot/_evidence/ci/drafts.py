"""Gathers what is needed to judge one draft: its CI, the base's, and the workflows."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from driftbot._evidence.ci.hold_proof import judge_hold
from driftbot._evidence.ci.job_lists import CommitFiles
from driftbot._evidence.ci.proof import LiftedCap, OnBase, judge_trial, unfinished
from driftbot._evidence.ci.reader import CiReader
from driftbot._evidence.ci.results import Check, CheckState, CommitChecks
from driftbot._evidence.ci.workflow_files import WorkflowFile
from driftbot._formats.interface import File
from driftbot._formats.locks.uv import brought_in_by
from driftbot._policy.locks import RenewedLock
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.verdict import Status, Verdict
from driftbot._util.digest import digest
from driftbot._util.records import replace

_MOST_NAMES = 30


def repository_of(reader: CiReader, snapshot: Snapshot) -> CommitFiles:
    assert snapshot.commit
    return CommitFiles(snapshot.read, reader.paths(snapshot.commit), reader.workflows(snapshot.commit))


class DraftEvidence:
    """Reads no more than the verdict needs. A failed read is raised, and is never a verdict."""

    def __init__(self, reader: CiReader, plan: Plan) -> None:
        self._reader = reader
        self._plan = plan
        self._snapshot = plan.snapshot

    def of_trial(self, head: str, number: int, kept: Verdict | None) -> Verdict:
        """`kept` is what the marker of pull request `number` says of the same try."""
        trial = self._snapshot.watch.trial
        lift = LiftedCap(self._plan.package or "", self._plan.lifted_caps, trial.checks if trial else ())

        def judge(found: CommitChecks) -> Verdict:
            locked = dict(self._locked_versions(lift, found.checks))
            shown = [job for job in found.checks if lift.shutting_out(lift.version_in(job))]
            base = self._on_base(found, with_logs=shown + [j for j in found.checks if j.job_id in locked])
            return judge_trial(lift, found, base, locked)

        verdict = self._verdict(head, kept, judge, lift.checks)
        if verdict.status in (Status.NOT_STARTED, Status.NOT_SHOWN):
            workflows = [workflow for workflow, _ in self._installing_jobs]
            if verdict.status is Status.NOT_STARTED:
                workflows = workflows or list(self._repository.workflows.values())
            return self._with_cause(verdict, number, workflows)
        return verdict

    def of_hold(self, head: str, number: int, kept: Verdict | None) -> Verdict:
        hold = self._plan.hold
        assert hold
        verdict = self._verdict(
            head, kept, lambda found: judge_hold(hold, found, self._on_base(found)), hold.held
        )
        if verdict.status in (Status.NOT_STARTED, Status.SKIPPED):
            return self._with_cause(verdict, number, self._broken_workflows)
        return verdict

    def why_jobs_do_not_run(self) -> Status | None:
        """What keeps all of a hold's jobs from running on its draft, if the workflows tell."""
        causes = [self._why_not_run(workflow) for workflow in self._broken_workflows]
        return causes[0] if causes and all(causes) else None

    def testing_jobs(self) -> tuple[str, ...]:
        """The jobs that install an edited file and run for such a pull request, each as `workflow:job`."""
        jobs = [(workflow, key) for workflow, key in self._installing_jobs if not self._why_not_run(workflow)]
        return tuple(f"{workflow.name}:{key}" for workflow, key in jobs)

    @property
    def _broken_workflows(self) -> list[WorkflowFile]:
        names = {job.workflow for job in self._plan.hold.breakage.jobs} if self._plan.hold else set()
        return [workflow for name, workflow in self._repository.workflows.items() if name in names]

    def _verdict(
        self, head: str, kept: Verdict | None, judge: Callable[[CommitChecks], Verdict], settings: object
    ) -> Verdict:
        """`judge` is given the finished checks with their logs. `settings` is all else that it goes by."""
        found = self._reader.on_commit(head)
        if kept and kept.seen and not found.has_started:
            return kept  # GitHub has deleted the runs and checks since.
        if verdict := unfinished(found):
            return replace(verdict, is_by_app=self._reader.is_app and verdict.status is Status.NOT_STARTED)
        states = sorted((check.key, check.job_id, check.state.name) for check in found.checks)
        seen = digest(states, settings)[:12]
        if kept and kept.seen == seen and kept.status is not Status.NO_PERMISSION:
            return kept
        verdict = judge(self._reader.with_logs(found))
        names, started = verdict.names[:_MOST_NAMES], verdict.started[:_MOST_NAMES]
        from_actions = any(check.job_id for check in found.checks)
        return replace(verdict, names=names, started=started, from_actions=from_actions, seen=seen)

    def _on_base(self, found: CommitChecks, with_logs: Iterable[Check] = ()) -> OnBase:
        """The base's side of the checks that have not passed, and with its log that of these jobs."""
        assert self._snapshot.commit
        base: dict[tuple[str, str], Check] = {}
        wanted = {job.key for job in with_logs}
        open_ones = [check for check in found.checks if check.has_failed or check.state is CheckState.PENDING]
        if any(not check.workflow for check in open_ones):
            base |= {check.key: check for check in self._reader.other_checks(self._snapshot.commit)}
        for job in found.checks:
            is_needed = job.workflow and (job.key in wanted or job in open_ones)
            if is_needed and (other := self._reader.newest_on_branch(self._snapshot.base, job)):
                base[job.key] = self._reader.with_log(other) if job.key in wanted else other
        return base

    def _with_cause(self, verdict: Verdict, number: int, workflows: Iterable[WorkflowFile]) -> Verdict:
        """The verdict with what keeps all these workflows from starting, if that can be told."""
        if self._reader.has_conflict(number):
            return Verdict(Status.CONFLICT)
        # One that other workflows call runs whenever they do.
        starting = [workflow for workflow in workflows if workflow.triggers.keys() != {"workflow_call"}]
        causes = {workflow.name: self._why_not_run(workflow) for workflow in starting}
        if not causes or None in causes.values():
            return verdict
        status = Status.PATH_FILTER if Status.PATH_FILTER in causes.values() else Status.NOT_ON_PULL_REQUESTS
        names = [name for name, cause in causes.items() if cause is status]
        return replace(verdict, status=status, names=tuple(names[:_MOST_NAMES]))

    def _why_not_run(self, workflow: WorkflowFile) -> Status | None:
        paths = [change.path for change in self._plan.changes]
        return workflow.why_not_run(self._snapshot.base, self._plan.branch, paths)

    @cached_property
    def _repository(self) -> CommitFiles:
        return repository_of(self._reader, self._snapshot)

    @cached_property
    def _installing_jobs(self) -> list[tuple[WorkflowFile, str]]:
        edited = {(entry.path, entry.section) for entry in self._plan.lifted_entries}
        jobs = []
        for workflow in self._repository.workflows.values():
            for job in workflow.jobs:
                lists = self._repository.written_in(workflow, job).lists.values()
                pins = [listing.pins.get(self._plan.package or "") for listing in lists]
                if any((e.path, e.section) in edited for pin in pins if pin for e in pin.entries):
                    jobs.append((workflow, job.key))
        return jobs

    def _locked_versions(self, lift: LiftedCap, jobs: Iterable[Check]) -> Iterator[tuple[int, str]]:
        """For each job whose log does not show the package, the version that a moved lock gave it."""
        for lock in self._plan.locks:
            move = lock.moved(lift.package)
            if move is None:
                continue
            # Where the lock also keeps an old release for some Pythons, nothing tells which one a job got.
            if not move.after or not all(map(lift.shutting_out, move.after)):
                continue
            for job in jobs:
                if job.log and lift.package not in job.log.versions and self._takes(job, lock, lift.package):
                    yield job.job_id, move.after[-1]

    def _takes(self, job: Check, lock: RenewedLock, package: str) -> bool:
        installs = self._repository.installed_by(job)
        if lock.path not in installs.locks:
            return False
        if lock.path.endswith("uv.lock"):
            return package in brought_in_by(installs.packages, File(lock.path, lock.change.new, ""))
        return package in installs.packages

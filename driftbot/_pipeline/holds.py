"""From the failures of a base to the drafts that hold releases back, and from their CI to their next caps."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from driftbot._evidence.ci.breakages import Diagnoser
from driftbot._evidence.ci.drafts import DraftEvidence
from driftbot._evidence.ci.failures import Failure, failures_on, has_failed_twice, passes_again
from driftbot._evidence.ci.reader import CiReader, is_denied
from driftbot._github.api import Rejected
from driftbot._pipeline.branch_states import BranchStates
from driftbot._pipeline.locking import stale_lock_finding
from driftbot._pipeline.planning import Planner
from driftbot._policy.breakage import (
    Breakage,
    BrokenByRelease,
    Hold,
    HoldEnding,
    Suspect,
    UncertainSuspects,
    by_shared_suspects,
)
from driftbot._policy.capping import NoPlace
from driftbot._policy.findings import Finding, FindingKind, stuck
from driftbot._policy.hold_plans import Caps
from driftbot._policy.holdups import Holdup
from driftbot._policy.narrowing import after_attempt
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.verdict import Attempt, Status, Verdict
from driftbot._util.fact import Fact
from driftbot._util.records import replace
from driftbot._writer.inspector import Inspector
from driftbot._writer.state import Ending, Finished, Ours, State


class Holds:
    """The breakages of one base. It only reads and plans."""

    def __init__(
        self, snapshot: Snapshot, planner: Planner, ci: CiReader, inspector: Inspector, states: BranchStates
    ) -> None:
        self._snapshot = snapshot
        self._planner = planner
        self._ci = ci
        self._inspector = inspector
        self._states = states
        self._new: dict[str, Hold] = {}
        self.findings: list[Finding] = []
        """Those that belong to no draft. They are known once `new_branches` has been called."""

    def open_branches(self) -> list[str]:
        return [ours.pull.head.ref for ours in self._states.open_holds()]

    def new_branches(self) -> list[str]:
        """Look at the base's CI. Gives the branches of the drafts that are to be opened."""
        try:
            for breakage in by_shared_suspects(list(self._new_breakages())):
                self._take_up(breakage)
        except Rejected as error:
            if not is_denied(error):
                raise
            why = Holdup.NO_ACTIONS_PERMISSION
            self.findings.append(stuck(None, self._snapshot.where, why))
        return list(self._new)

    def plan(self, branch: str, state: State) -> tuple[Plan, Verdict | None]:
        """The draft as it should be now, and what CI says of it as it is."""
        if state.open and state.open.marker.hold:
            return self._continued(branch, state, state.open.marker.hold)
        if branch in self._new:
            return self._plan(branch, self._new[branch]), None
        return Plan(self._snapshot, (), (), (), branch_name=branch), None

    def _continued(self, branch: str, state: State, hold: Hold) -> tuple[Plan, Verdict | None]:
        assert state.open and state.open.marker.trial
        marker, trial, base = state.open.marker, state.open.marker.trial, self._snapshot.base
        if all(passes_again(self._ci, base, job.key, job.failed_at) for job in hold.breakage.jobs):
            return self._plan(branch, replace(hold, ending=HoldEnding.PASSES_AGAIN)), None
        hold = replace(hold, may_be_flaky=False)
        plan = self._plan(branch, hold, is_proven=bool(trial.passed))
        if trial.passed or not (plan.changes and state.branch):
            return plan, None
        # After a push whose marker was never written, the marker's own commit is the one that it speaks of.
        head = state.branch.head if marker.commit in state.branch.tips else marker.commit
        verdict = DraftEvidence(self._ci, plan).of_hold(head, state.open.pull.number, trial.verdict)
        if verdict.attempt is None:
            return plan, verdict
        narrowed = after_attempt(hold, verdict.attempt)
        is_proven = narrowed.held == hold.held and verdict.status is Status.PASSED
        if is_proven and self._may_be_flaky(hold, verdict.attempt):
            return self._plan(branch, replace(narrowed, may_be_flaky=True)), verdict
        return self._plan(branch, narrowed, is_proven=is_proven), verdict

    def _may_be_flaky(self, hold: Hold, attempt: Attempt) -> bool:
        """One failure and then a pass is also what a flaky job gives, with any caps."""
        if all(cap.named for cap in hold.caps):
            return False
        mended = [hold.breakage.jobs[number] for number in attempt.mended]
        return not any(has_failed_twice(self._ci, self._snapshot.base, job.key) for job in mended)

    def _plan(self, branch: str, hold: Hold, *, is_proven: bool = False) -> Plan:
        plan = Plan(self._snapshot, (), (), (), hold=hold)
        if not hold.ending:
            caps = Caps(self._snapshot, hold.breakage, hold.caps)
            locks = self._planner.locks_with(self._snapshot, caps)
            if not locks.obstacle:
                plan = caps.plan(hold, locks)
        if plan.changes:
            causes = DraftEvidence(self._ci, replace(plan, branch_name=branch)).why_jobs_do_not_run()
            fact = BrokenByRelease(hold.breakage, tuple(hold.caps), is_proven)
            finding = self._finding(FindingKind.BROKEN_BY_RELEASE, hold.held[0], fact)
            findings = [finding, *(stale_lock_finding(plan, lock) for lock in plan.stale_locks)]
            plan = replace(plan, hold=replace(hold, why_not_run=causes), findings=findings)
        elif not hold.ending:
            plan = replace(plan, hold=replace(hold, ending=HoldEnding.NO_PLACE))
        return replace(plan, branch_name=branch, package=hold.held[0])

    def _new_breakages(self) -> Iterator[Breakage]:
        claimed = {job.key for hold in self._open_holds for job in hold.breakage.jobs}
        failures = [failure for failure in self._failures if failure.newest.key not in claimed]
        if not failures:
            return
        diagnoser = Diagnoser(self._planner.session, self._ci, self._snapshot)
        uncertain = []
        for failure in failures:
            if self._was_dealt_with(failure) or (diagnosis := diagnoser.diagnose(failure)) is None:
                continue
            if diagnosis.is_uncertain:
                uncertain.append(diagnosis.breakage)
            else:
                yield diagnosis.breakage
        for breakage in by_shared_suspects(uncertain):
            self.findings.append(self._finding(FindingKind.SUSPECTS, "", UncertainSuspects(breakage)))

    def _was_dealt_with(self, failure: Failure) -> bool:
        """Whether a draft for this very failure has closed itself, or was merged after the job last ran."""
        assert failure.newest.started
        for (pull, marker), ending in self._finished:
            assert marker.hold
            if all(job.passed_id != failure.passed.job_id for job in marker.hold.breakage.jobs):
                continue
            if ending is Ending.WITHDRAWN:
                return True
            if ending is Ending.MERGED and (pull.closed_at or "") >= f"{failure.newest.started:%FT%TZ}":
                return True
        return False

    def _take_up(self, breakage: Breakage) -> None:
        """Plan a draft for it, or else say why there is none."""
        accused = breakage.first_to_hold
        unplaced = Caps(self._snapshot, breakage, breakage.suspects).unplaced
        if any(unplaced.get(suspect.package) is NoPlace.SHUT_OUT_ALREADY for suspect in accused):
            return  # Somebody was quicker, and the job has not run since.
        unplaced |= dict.fromkeys(self._unlockable(breakage), NoPlace.LOCK)
        fact = BrokenByRelease(breakage, accused)
        held = tuple(suspect.package for suspect in accused if suspect.package not in unplaced)
        busy = {package for hold in (*self._open_holds, *self._new.values()) for package in hold.held}
        branch = self._snapshot.watch.hold_branch_for(self._snapshot.base, (*held, "")[0])
        if closed := self._closed_by_others(breakage):
            fact = replace(fact, closed_pull=closed.pull.number)
        elif not held:
            fact = replace(fact, no_place=unplaced[accused[0].package])
        elif busy.isdisjoint(held) and branch not in self.open_branches():
            suspects = tuple(suspect for suspect in breakage.suspects if suspect.package not in unplaced)
            self._new[branch] = Hold(replace(breakage, suspects=suspects), held)
            return
        self.findings.append(self._finding(FindingKind.BROKEN_BY_RELEASE, accused[0].package, fact))

    def _unlockable(self, breakage: Breakage) -> list[str]:
        """The suspects with whose cap a lock cannot be made, as where another extra needs the new release."""

        def is_lockable(suspects: Sequence[Suspect]) -> bool:
            caps = Caps(self._snapshot, breakage, suspects)
            return not self._planner.locks_with(self._snapshot, caps).obstacle

        if is_lockable(breakage.suspects):
            return []
        return [suspect.package for suspect in breakage.suspects if not is_lockable([suspect])]

    def _closed_by_others(self, breakage: Breakage) -> Ours | None:
        """A draft for the same failure or the same caps that was turned down, or merged and then undone."""
        passes = {job.passed_id for job in breakage.jobs}
        wanted = {(suspect.package, suspect.cap) for suspect in breakage.first_to_hold}
        for ours, ending in self._finished:
            assert ours.marker.hold
            hold = ours.marker.hold
            is_same_failure = any(job.passed_id in passes for job in hold.breakage.jobs)
            has_same_caps = not wanted.isdisjoint((suspect.package, suspect.cap) for suspect in hold.caps)
            if ending in (Ending.REFUSED, Ending.BOUNCED) and (is_same_failure or has_same_caps):
                return ours
            if ending is Ending.MERGED and is_same_failure and has_same_caps:
                return ours
        return None

    @cached_property
    def _failures(self) -> list[Failure]:
        snapshot = self._snapshot
        if not (snapshot.watch.breakage and snapshot.watch.breakage.workflows and snapshot.commit):
            return []
        globs = snapshot.watch.breakage.workflows
        workflows = self._ci.workflows(snapshot.commit).values()
        wanted = [file for file in workflows if any(fnmatchcase(file.name, glob) for glob in globs)]
        return list(failures_on(self._ci, snapshot.base, wanted))

    @cached_property
    def _open_holds(self) -> list[Hold]:
        return [ours.marker.hold for ours in self._states.open_holds() if ours.marker.hold]

    @cached_property
    def _finished(self) -> Sequence[Finished]:
        """A draft for a failure cannot be older than the pass before it."""
        since = min(failure.passed.started for failure in self._failures if failure.passed.started)
        return self._inspector.finished_holds(self._snapshot.watch.name, self._snapshot.base, since)

    def _finding(self, kind: FindingKind, package: str, fact: Fact) -> Finding:
        return Finding(kind, package, self._snapshot.where, (), fact)

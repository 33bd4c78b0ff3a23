"""From a snapshot to its pull request: look, plan, write, and look again after a lost race or reply."""

from contextlib import nullcontext
from dataclasses import dataclass

from driftbot._local.locks import locked
from driftbot._pipeline.planning import Planner
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._remote.github import Uncertain
from driftbot._remote.session import Session
from driftbot._report.proposal import propose
from driftbot._report.result import Outcome, Result
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._util.retrying import back_off
from driftbot._watcher.watcher import Watcher
from driftbot._writer.attempts import Attempts
from driftbot._writer.inspector import Inspectors
from driftbot._writer.state import Step, next_step
from driftbot._writer.writer import Outdated, Writer, predicted, rests_on_the_base

_MOST_LOOKS = 6


@dataclass
class Allowance:
    """How many more pull requests this run may open."""

    left: int

    def limit(self, step: Step) -> Step:
        """The step, unless it would open one too many."""
        if step.outcome is Outcome.OPENED and self.left <= 0:
            why = "this run has opened as many pull requests as max_new_pull_requests allows"
            return Step(Outcome.NONE, why)
        return step


@dataclass
class PullRequests:
    """Plans snapshots against what stands on GitHub, and hands the finished plans to the writer."""

    session: Session
    watcher: Watcher
    planner: Planner
    inspectors: Inspectors
    allowance: Allowance
    rereading: bool
    """While this is set, upstream is not checked again: a busy one would never be caught up with."""

    def unsent(self, plan: Plan, outcome: Outcome | None = None) -> Result:
        """The result of a plan that does not go to GitHub."""
        return Result(plan, propose(plan, self.session.settings.server_url), outcome)

    def for_checkout(self, snapshot: Snapshot) -> Result:
        """Refusals count, but no outcome is told: a run would not read this working tree."""
        plan = self.planner.plan(snapshot)
        if not plan.changes:
            return self.unsent(plan)
        branch = snapshot.watch.branch_for(snapshot.base)
        try:
            state = self.inspectors.of(snapshot.watch.repo).state(branch, snapshot.base, None)
        except DriftbotError as error:
            return self.unsent(self.planner.failed(snapshot, error))
        if state.refusals:
            plan = self.planner.plan(snapshot, state.refusals)
        return self.unsent(plan)

    def settle(self, snapshot: Snapshot, *, write: bool) -> Result:
        """Without `write` it takes the very same steps, and stops short of each request that writes."""
        # Runs on one machine take turns. Between machines, GitHub's refusals sort them out.
        turn = locked(self.session.settings.cache, f"{snapshot.where} {snapshot.watch.name}")
        try:
            with turn if write else nullcontext():
                result = self._settle(snapshot, write=write)
        except Outdated:
            raise
        except DriftbotError as error:
            return self.unsent(self.planner.failed(snapshot, error), Outcome.NONE)
        if result.outcome is Outcome.OPENED:
            self.allowance.left -= 1
        return result

    def _settle(self, snapshot: Snapshot, *, write: bool) -> Result:
        assert snapshot.commit
        base = snapshot.commit
        inspector = self.inspectors.of(snapshot.watch.repo)
        writer = Writer(self.session, inspector)
        attempts = Attempts()
        for _ in range(_MOST_LOOKS):
            state = inspector.state(snapshot.watch.branch_for(snapshot.base), snapshot.base, base)
            plan = self.planner.plan(snapshot, state.refusals)
            if plan.snapshot.errors:
                return self.unsent(plan, Outcome.NONE)
            step = self.allowance.limit(next_step(plan, state))
            result = predicted(self.unsent(plan), state, step)
            if attempts.exhausted(step, state):
                break
            if rests_on_the_base(plan, state, step, write=write):
                head = writer.base_head(snapshot)
                if head != base:
                    base = head
                    continue
            if not write:
                return result
            if step.outcome in (Outcome.UPDATED, Outcome.CLOSED) and not attempts.unconfirmed:
                self._check_upstreams(snapshot)
            try:
                return attempts.succeeded(writer.carry_out(result, state, base))
            except DriftbotError as error:
                if not attempts.note(error, step, state):
                    break
                if isinstance(error, Uncertain):
                    log.info("looking whether a write took effect", cause=error)
                    back_off(attempts.lost_replies - 1)
        return attempts.given_up(result)

    def _check_upstreams(self, snapshot: Snapshot) -> None:
        """A slow run must not undo the pull request that a quicker one made from newer commits."""
        if not self.rereading and (upstream := self.watcher.moved(snapshot)):
            raise Outdated(f"{upstream.where} has moved since it was read")

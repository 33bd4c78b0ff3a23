"""Looks, decides and acts, and after a lost race or a lost reply looks again."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from driftbot._config.repos import Repo
from driftbot._local.locks import locked
from driftbot._pipeline.planning import Planner
from driftbot._policy.findings import Finding, stuck
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._remote.github import Uncertain, back_off
from driftbot._remote.session import Session
from driftbot._report.proposal import propose
from driftbot._report.result import Outcome, Result
from driftbot._util import log
from driftbot._util.errors import DriftbotError, WriteError
from driftbot._util.safe_text import explain
from driftbot._watcher.branches import Branches, Want
from driftbot._writer.inspector import Inspector
from driftbot._writer.state import DEEDS, State, Step, next_step
from driftbot._writer.tries import Tries
from driftbot._writer.writes import Writes

_LOOKS = 6


class Outdated(WriteError):
    """What the plan was made from has changed."""


@dataclass
class Allowance:
    """How many more pull requests this run may open."""

    left: int


class Writer:
    def __init__(self, session: Session, planner: Planner, allowance: Allowance, *, rereading: bool) -> None:
        """While `rereading`, upstream is not checked again: a busy one would never be caught up with."""
        self._rereading = rereading
        self._session = session
        self.planner = planner
        self._allowance = allowance
        self._inspectors: dict[Repo, Inspector] = {}

    def inspector(self, repo: Repo) -> Inspector:
        if repo not in self._inspectors:
            self._inspectors[repo] = Inspector(self._session, repo)
        return self._inspectors[repo]

    def unsent(self, plan: Plan, outcome: Outcome | None = None) -> Result:
        return Result(plan, propose(plan, self._session.settings.server_url), outcome)

    def for_checkout(self, snapshot: Snapshot) -> Result:
        """Refusals count, but no outcome is told: a run would not read this working tree."""
        plan = self.planner.plan(snapshot)
        try:
            if plan.changes:
                branch = snapshot.watch.branch_for(snapshot.base)
                state = self.inspector(snapshot.watch.repo).state(branch, snapshot.base, None)
                plan = self.planner.plan(snapshot, state.refusals) if state.refusals else plan
        except DriftbotError as error:
            plan = self.planner.failed(snapshot, error)
        return self.unsent(plan)

    def settle(self, snapshot: Snapshot, *, write: bool) -> Result:
        """Without `write` it takes the very same steps, and stops short of each request that writes."""
        try:
            # Runs on one machine take turns. Between machines, GitHub's refusals sort them out.
            turn = locked(self._session.settings.cache, f"{snapshot.where} {snapshot.watch.name}")
            with turn if write else nullcontext():
                result = self._settle(snapshot, write=write)
        except Outdated:
            raise
        except DriftbotError as error:
            return self.unsent(self.planner.failed(snapshot, error), Outcome.NONE)
        self._allowance.left -= result.outcome == Outcome.OPENED
        return result

    def _settle(self, snapshot: Snapshot, *, write: bool) -> Result:
        assert snapshot.target
        inspector, base = self.inspector(snapshot.watch.repo), snapshot.target.commit
        tries = Tries()
        for _ in range(_LOOKS):
            state = inspector.state(snapshot.watch.branch_for(snapshot.base), snapshot.base, base)
            plan = self.planner.plan(snapshot, state.refusals)
            if plan.snapshot.errors:
                return self.unsent(plan, Outcome.NONE)
            step = self._within_allowance(next_step(plan, state))
            result = self._result(plan, state, step)
            if tries.exhausted(step, state):
                break
            if _rests_on_the_base(plan, state, step, write=write):
                base, seen = self._base_head(plan, inspector), base
                if base != seen:
                    continue
            if not write:
                return result
            if step.outcome in (Outcome.UPDATED, Outcome.CLOSED) and not (self._rereading or tries.deed):
                self._check_upstreams(snapshot)
            try:
                return tries.succeeded(self._act(Writes(inspector, plan, state), result, base))
            except DriftbotError as error:
                if not tries.note(error, step, state):
                    break
                if isinstance(error, Uncertain):
                    log.info("looking whether a write took effect", cause=error)
                    back_off(tries.doubts - 1)
        return tries.given_up(result)

    def _within_allowance(self, step: Step) -> Step:
        if step.outcome == Outcome.OPENED and self._allowance.left <= 0:
            return Step(
                Outcome.NONE, "this run has opened as many pull requests as max_new_pull_requests allows"
            )
        return step

    def _result(self, plan: Plan, state: State, step: Step) -> Result:
        found: list[Finding] = []
        if step.outcome == Outcome.BLOCKED:
            offered = state.offered
            pins = [
                decision.pin for decision in plan.decisions if decision.edit or decision.package in offered
            ]
            where, why = plan.snapshot.where, step.why or ""
            found = [stuck(pin, where, why) for pin in pins] or [stuck(None, where, why)]
        pull = state.open.pull if state.open else state.stranger
        return replace(
            self.unsent(plan, step.outcome), url=pull.html_url if pull else None, held=step.why, stuck=found
        )

    def _base_head(self, plan: Plan, inspector: Inspector) -> str:
        """Where the base stands now, provided that it still holds the files that were read."""
        snapshot = plan.snapshot
        assert snapshot.target
        head = inspector.head(snapshot.base)
        if head is None:
            raise WriteError(f"GitHub's API shows no branch {snapshot.where}; check GITHUB_API_URL")
        if head != snapshot.target.commit:
            clone = self._session.clone(snapshot.watch.repo)
            for path, document in snapshot.target.listing.documents.items():
                if clone.read(head, path) != document.data:
                    raise Outdated(f"{path} has changed on {snapshot.where} since it was read")
        return head

    def _check_upstreams(self, snapshot: Snapshot) -> None:
        """A slow run must not undo the pull request that a quicker one made from newer commits."""
        with self._session.afresh() as session:
            branches = Branches(session)
            branches.prefetch(Want(upstream.repo, (upstream.branch,), ()) for upstream in snapshot.upstreams)
            for upstream in snapshot.upstreams:
                if session.clone(upstream.repo).head(upstream.branch) != upstream.commit:
                    raise Outdated(f"{upstream.where} has moved since it was read")

    def _act(self, writes: Writes, result: Result, base: str) -> Result:
        ours, plan = writes.state.open, writes.plan
        if result.outcome == Outcome.BLOCKED:
            if ours and result.held and ours.marker.watch == plan.snapshot.watch.name:
                writes.say_blocked(ours, result.held)
            return result
        if result.outcome == Outcome.CLOSED and ours:
            writes.withdraw(ours)
            return result
        if result.outcome in (Outcome.OPENED, Outcome.UPDATED) and result.proposal:
            clone = self._session.clone(plan.snapshot.watch.repo)
            modes = {
                change.path: blob.mode for change in plan.changes if (blob := clone.blob(base, change.path))
            }
            ours = writes.offer(result.proposal, base, modes)
            result = replace(result, url=ours.pull.html_url)
        try:
            if ours and ours.marker.unfinished:
                writes.finish(ours)
        except Uncertain:
            raise
        except DriftbotError as error:  # the pull request stands all the same
            return replace(result, write_errors=[explain(error)])
        return result


def _rests_on_the_base(plan: Plan, state: State, step: Step, *, write: bool) -> bool:
    """Whether the step would be wrong if the base had moved since it was read.

    Seen from an old base, the base's own new commits on the branch look like a person's, and a pull request
    that was merged a moment ago looks undone.
    """
    if step.outcome == Outcome.BLOCKED or (write and step.outcome in DEEDS):
        return True
    lately = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%dT%H:%M:%SZ}"
    return any(decision.reason == "refused" for decision in plan.decisions) and any(
        ending == "merged" and (ours.pull.closed_at or "") > lately for ours, ending in state.finished
    )

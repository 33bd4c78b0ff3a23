"""From a snapshot to its pull requests: look, plan, write, and look again after a lost race or reply."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime

from driftbot._evidence.ci.drafts import DraftEvidence
from driftbot._evidence.ci.reader import CiReader
from driftbot._github.api import Uncertain
from driftbot._pipeline.allowance import Allowance
from driftbot._pipeline.branch_states import BranchStates
from driftbot._pipeline.holds import Holds
from driftbot._pipeline.splitting import shared_slot
from driftbot._policy.holdups import Holdup, TooManyOpen
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._report.result import Outcome, Result
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._util.records import replace
from driftbot._util.retrying import back_off
from driftbot._util.safe_text import explain
from driftbot._writer.attempts import WriteAttempts
from driftbot._writer.state import State
from driftbot._writer.steps import Step, TrialEvidence, last_try, next_step
from driftbot._writer.workflows import NeedsWorkflows, edits_workflows, without_workflows
from driftbot._writer.writer import Writer, rests_on_the_base


class PullRequests:
    """Hands the writer one finished plan after another, until each pull request of a snapshot is settled."""

    def __init__(
        self,
        branch_states: BranchStates,
        writer: Writer,
        ci: CiReader,
        holds: Holds,
        allowance: Allowance,
        check_upstreams: Callable[[Snapshot], None],
        *,
        write: bool,
    ) -> None:
        """Without `write` it takes the very same steps, and stops short of each request that writes."""
        self._branch_states = branch_states
        self._writer = writer
        self._ci = ci
        self._holds = holds
        self._allowance = allowance
        self._check_upstreams = check_upstreams
        self._write = write
        self._attempts: dict[str, WriteAttempts] = defaultdict(WriteAttempts)
        self._workflows_refused = False
        self.settled: dict[str, Result] = {}
        """By branch. If `settle` raises, this tells how far it came."""

    def settle(self) -> list[Result]:
        """Raises `Outdated` if the snapshot has to be read again."""
        snapshot = self._branch_states.plans()[0].snapshot
        errors = [] if snapshot.errors else self._settle_holds()
        results = self._settle_plans()
        if not (errors or self._holds.findings):
            return results
        # What belongs to no pull request goes with the watch's own entry.
        shared = Plan(snapshot, (), (), (), branch_name=shared_slot(snapshot).branch)
        own = next((r for r in results if r.plan.branch == shared.branch), Result(shared, None, Outcome.NONE))
        more = replace(
            own, stuck=[*own.stuck, *self._holds.findings], write_errors=[*own.write_errors, *errors]
        )
        self.settled[shared.branch] = more
        return [*(result for result in results if result is not own), more]

    def _settle_holds(self) -> list[str]:
        """Holds go first, since CI is red meanwhile. Gives the failed reads, which stop nothing else."""
        errors = []
        branches = self._holds.open_branches()
        try:
            branches += self._holds.new_branches()
        except DriftbotError as error:
            errors.append(explain(error))
        for branch in branches:
            while branch not in self.settled:
                try:
                    plan, verdict = self._holds.plan(branch, self._branch_states.state(branch))
                except DriftbotError as error:
                    errors.append(explain(error))
                    break
                self._note(self._attempt(plan, TrialEvidence(verdict)))
        return errors

    def _settle_plans(self) -> list[Result]:
        while True:
            plans = self._branch_states.plans()
            if plans[0].snapshot.errors:
                return [self._writer.unsent(plans[0], Outcome.NONE)]
            for plan in self._in_turn(plans):
                if plan.branch not in self.settled and not self._note(self._attempt_with_evidence(plan)):
                    # What the new look has found may change every plan.
                    break
            else:
                order = {plan.branch: place for place, plan in enumerate(plans)}
                return sorted(self.settled.values(), key=lambda result: order.get(result.plan.branch, -1))

    def _note(self, result: Result | None) -> bool:
        """Record the result, if there is one, and tell whether the pull request is settled."""
        if result:
            self.settled[result.plan.branch] = result
            if result.outcome is Outcome.OPENED:
                self._allowance.left -= 1
        return result is not None

    def _in_turn(self, plans: list[Plan]) -> list[Plan]:
        """Under `max_open` the open ones go first, since one that closes frees its place."""
        if plans[0].snapshot.watch.max_open is None:
            return plans
        return sorted(plans, key=lambda plan: self._branch_states.state(plan.branch).open is None)

    def _attempt_with_evidence(self, plan: Plan) -> Result | None:
        state = self._branch_states.state(plan.branch)
        try:
            evidence = self._evidence(plan, state)
        except DriftbotError as error:
            # A trial whose checks cannot be read does not hold up the other pull requests.
            unread = self._writer.predicted(plan, state, Step(Outcome.NONE))
            return replace(unread, write_errors=[explain(error)])
        return self._attempt(plan, evidence)

    def _attempt(self, plan: Plan, evidence: TrialEvidence) -> Result | None:
        """The pull request's result, or None after another look at it."""
        state, attempts = self._branch_states.state(plan.branch), self._attempts[plan.branch]
        plan, step = self._step(plan, state, evidence)
        result = self._writer.predicted(plan, state, step)
        if not attempts.may_try(step, state):
            return attempts.given_up(result)
        if rests_on_the_base(plan, state, step, write=self._write):
            head = self._writer.base_head(plan)
            if head != self._branch_states.base:
                self._branch_states.base_moved(head)
                return None
        if not self._write:
            return result
        if step.outcome in (Outcome.UPDATED, Outcome.CLOSED) and not attempts.unconfirmed:
            self._check_upstreams(plan.snapshot)
        return self._carry_out(result, state, step, attempts)

    def _evidence(self, plan: Plan, state: State) -> TrialEvidence:
        if not (plan.is_trial and plan.changes):
            return TrialEvidence()
        draft, latest = DraftEvidence(self._ci, plan), state.open or last_try(state)
        trial = latest.marker.trial if latest else None
        if trial is None or trial.passed:
            return TrialEvidence()
        verdict = None
        if state.open and state.branch:
            verdict = draft.of_trial(state.branch.head, state.open.pull.number, trial.verdict)
        last_word = verdict or trial.verdict
        if plan.snapshot.watch.auto and last_word and last_word.is_untested:
            return TrialEvidence(verdict, draft.testing_jobs())
        return TrialEvidence(verdict)

    def _step(self, plan: Plan, state: State, evidence: TrialEvidence) -> tuple[Plan, Step]:
        """The next step, and the plan less any edits that GitHub is known not to take."""
        now = datetime.now(UTC)
        step = next_step(plan, state, evidence, now)
        if step.needs_commit and edits_workflows(plan) and self._lacks_workflows():
            plan = without_workflows(plan)
            step = next_step(plan, state, evidence, now)
        max_open = None if plan.hold else plan.snapshot.watch.max_open
        if step.outcome is Outcome.OPENED and max_open is not None and self._count_open() >= max_open:
            step = Step(Outcome.NONE, TooManyOpen(max_open))
        if step.outcome is Outcome.OPENED and self._allowance.left <= 0:
            step = Step(Outcome.NONE, Holdup.TOO_MANY_NEW)
        return plan, step

    def _count_open(self) -> int:
        """The watch's open pull requests, after what this run has done so far."""
        branches = self._branch_states.open_branches()
        for branch, result in self.settled.items():
            if result.outcome is Outcome.CLOSED:
                branches.discard(branch)
            elif result.url and not result.plan.hold:
                branches.add(branch)
        return len(branches)

    def _lacks_workflows(self) -> bool:
        return self._workflows_refused or self._writer.lacks_workflows(predicting=not self._write)

    def _carry_out(self, result: Result, state: State, step: Step, attempts: WriteAttempts) -> Result | None:
        assert self._branch_states.base
        try:
            return attempts.succeeded(self._writer.carry_out(result, state, step, self._branch_states.base))
        except NeedsWorkflows:
            self._workflows_refused = True
            return None
        except DriftbotError as error:
            if not attempts.note(error, step, state):
                return attempts.given_up(result)
            if isinstance(error, Uncertain):
                log.info("looking whether a write took effect", cause=error)
                back_off(attempts.lost_replies - 1)
        self._branch_states.look_again(result.plan.branch)
        return None

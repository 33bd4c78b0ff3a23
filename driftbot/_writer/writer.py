"""Carries out a finished plan: opens, updates or closes its pull request."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from driftbot._policy.decisions import Reason
from driftbot._policy.findings import Finding, stuck
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._remote.github import Uncertain
from driftbot._remote.session import Session
from driftbot._report.result import Outcome, Result
from driftbot._util.errors import DriftbotError, WriteError
from driftbot._util.safe_text import explain
from driftbot._writer.inspector import Inspector
from driftbot._writer.state import Ending, State, Step
from driftbot._writer.writes import Writes


class Outdated(WriteError):
    """What the plan was made from has changed, so it must be made again."""


class Writer:
    """Writes to one repository. It never plans, and sends each write once."""

    def __init__(self, session: Session, inspector: Inspector) -> None:
        self._session = session
        self._inspector = inspector

    def base_head(self, snapshot: Snapshot) -> str:
        """Where the base stands now. Raises `Outdated` unless it still holds the files that were read."""
        head = self._inspector.head(snapshot.base)
        if head is None:
            raise WriteError(f"GitHub's API shows no branch {snapshot.where}; check GITHUB_API_URL")
        if head == snapshot.commit:
            return head
        clone = self._session.clone(snapshot.watch.repo)
        for target in snapshot.targets:
            for path, document in target.listing.documents.items():
                if clone.read(head, path) != document.data:
                    raise Outdated(f"{path} has changed on {snapshot.where} since it was read")
        return head

    def carry_out(self, result: Result, state: State, base: str) -> Result:
        """Make the predicted `result` true, starting from `state` and the base's commit `base`."""
        ours, plan = state.open, result.plan
        writes = Writes(self._inspector, plan, state)
        if result.outcome is Outcome.BLOCKED:
            if ours and result.held and ours.marker.watch == plan.snapshot.watch.name:
                writes.say_blocked(ours, result.held)
            return result
        if result.outcome is Outcome.CLOSED and ours:
            writes.withdraw(ours)
            return result
        if result.outcome in (Outcome.OPENED, Outcome.UPDATED) and result.proposal:
            ours = writes.offer(result.proposal, base, self._modes(plan, base))
            result = replace(result, url=ours.pull.html_url)
        try:
            if ours and ours.marker.unfinished:
                writes.finish(ours)
        except Uncertain:
            raise
        except DriftbotError as error:
            # The pull request stands all the same.
            return replace(result, write_errors=[explain(error)])
        return result

    def _modes(self, plan: Plan, base: str) -> dict[str, str]:
        """The mode of each edited file, such as 100755 for a script."""
        clone = self._session.clone(plan.snapshot.watch.repo)
        blobs = {change.path: clone.blob(base, change.path) for change in plan.changes}
        return {path: blob.mode for path, blob in blobs.items() if blob}


def predicted(result: Result, state: State, step: Step) -> Result:
    """The result as it will be once the step is taken."""
    pull = state.open.pull if state.open else state.stranger
    url = pull.html_url if pull else None
    findings = _stuck_findings(result.plan, state, step)
    return replace(result, outcome=step.outcome, url=url, held=step.why, stuck=findings)


def _stuck_findings(plan: Plan, state: State, step: Step) -> list[Finding]:
    if step.outcome is not Outcome.BLOCKED:
        return []
    offered = state.offered
    pins = [decision.pin for decision in plan.decisions if decision.edit or decision.package in offered]
    where, why = plan.snapshot.where, step.why or ""
    return [stuck(pin, where, why) for pin in pins] or [stuck(None, where, why)]


def rests_on_the_base(plan: Plan, state: State, step: Step, *, write: bool) -> bool:
    """Whether the step would be wrong if the base had moved since it was read.

    Seen from an old base, the base's own new commits on the branch look like a person's, and a pull request
    that was merged a moment ago looks undone.
    """
    if step.outcome is Outcome.BLOCKED or (write and step.outcome.is_write):
        return True
    if not any(decision.reason is Reason.REFUSED for decision in plan.decisions):
        return False
    yesterday = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%dT%H:%M:%SZ}"
    merged = [ours.pull for ours, ending in state.finished if ending is Ending.MERGED]
    return any((pull.closed_at or "") > yesterday for pull in merged)

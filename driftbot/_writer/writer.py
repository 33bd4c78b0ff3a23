"""Carries out a finished plan: opens, updates or closes its pull request."""

from datetime import UTC, datetime, timedelta

from driftbot._config.repos import Repo
from driftbot._config.schema import FromTarget, Ref
from driftbot._github.api import Uncertain
from driftbot._policy.decisions import Reason
from driftbot._policy.findings import Finding, stuck
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._report.proposal import propose
from driftbot._report.result import Outcome, Result
from driftbot._session import Session
from driftbot._util.errors import DriftbotError, WriteError
from driftbot._util.fact import Why
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._writer.inspector import Inspector
from driftbot._writer.state import Ending, Ours, State
from driftbot._writer.steps import Step
from driftbot._writer.workflows import NeedsWorkflows, edits_workflows
from driftbot._writer.writes import Writes


class Outdated(WriteError):
    """What the plan was made from has changed, so it must be made again."""


class Writer:
    """Writes to one repository. It never plans, and sends each write once."""

    def __init__(self, session: Session, repo: Repo, inspector: Inspector) -> None:
        self._session = session
        self._repo = repo
        self._inspector = inspector
        self._workflows_key = ("workflows refused", repo.url)

    def unsent(self, plan: Plan, outcome: Outcome) -> Result:
        return Result(plan, propose(plan, self._session.settings.server_url), outcome)

    def predicted(self, plan: Plan, state: State, step: Step) -> Result:
        """The result as it will be once the step is taken."""
        pull = state.open.pull if state.open else state.stranger
        url = pull.html_url if pull else None
        findings = _stuck_findings(plan, state, step.why) if step.stuck and step.why else []
        return replace(self.unsent(plan, step.outcome), url=url, why=step.why, stuck=findings)

    def lacks_workflows(self, *, predicting: bool) -> bool:
        """Whether GitHub is known to refuse edits of workflow files.

        An App's permissions can be read. A token's cannot, so a run finds out by trying, and a prediction
        goes by how the last such try ended.
        """
        assert self._repo.slug
        permissions = self._session.permissions(self._repo.slug)
        if permissions is not None:
            return permissions.get("workflows") != "write"
        return predicting and bool(self._session.store.get(self._workflows_key, bool))

    def base_head(self, plan: Plan) -> str:
        """Where the base stands now. Raises `Outdated` unless it still holds the files that were read."""
        snapshot = plan.snapshot
        assert snapshot.commit
        head = self._inspector.head(snapshot.base)
        if head is None:
            raise WriteError(f"GitHub's API shows no branch {snapshot.where}; check GITHUB_API_URL")
        if head == snapshot.commit:
            return head
        clone = self._session.clone(self._repo)
        paths = [*_paths_read(snapshot), *(change.path for change in plan.changes)]
        clone.load((commit, path) for commit in (snapshot.commit, head) for path in paths)
        for path in paths:
            if clone.read(head, path) != clone.read(snapshot.commit, path):
                raise Outdated(f"{path} has changed on {snapshot.where} since it was read")
        for path in _submodules_followed(snapshot):
            if clone.submodule(head, path) != clone.submodule(snapshot.commit, path):
                raise Outdated(f"the submodule {path} has moved on {snapshot.where} since it was read")
        return head

    def carry_out(self, result: Result, state: State, step: Step, base: str) -> Result:
        """Make the predicted `result` true, starting from `state` and the base's commit `base`."""
        ours, plan = state.open, result.plan
        writes = Writes(self._inspector, plan, state)
        if step.outcome is Outcome.BLOCKED:
            if ours and result.held and ours.marker.watch == plan.snapshot.watch.name:
                writes.say_blocked(ours, result.held)
            return result
        if step.outcome is Outcome.CLOSED and ours:
            writes.withdraw(ours, step, result.proposal)
            return result
        if step.trial and ours and result.proposal:
            if step.marks_ready:
                return _with_problems(result, writes.mark_ready(ours, result.proposal, step.trial))
            ours = writes.keep_verdict(ours, result.proposal, step.trial)
        if step.needs_commit:
            ours = self._offer(writes, result, base)
            result = replace(result, url=ours.pull.html_url)
        if not (ours and ours.marker.unfinished):
            return result
        try:
            return _with_problems(result, writes.finish(ours))
        except Uncertain:
            raise
        except DriftbotError as error:
            # The pull request stands all the same.
            return _with_problems(result, [str(error)])

    def _offer(self, writes: Writes, result: Result, base: str) -> Ours:
        assert result.proposal
        try:
            ours = writes.offer(result.proposal, base, self._modes(result.plan, base))
        except NeedsWorkflows:
            self._session.store.put(self._workflows_key, True)
            raise
        if edits_workflows(result.plan):
            self._session.store.put(self._workflows_key, False)
        return ours

    def _modes(self, plan: Plan, base: str) -> dict[str, str]:
        """The mode of each edited file, such as 100755 for a script."""
        clone = self._session.clone(self._repo)
        blobs = {change.path: clone.blob(base, change.path) for change in plan.changes}
        return {path: blob.mode for path, blob in blobs.items() if blob}


def _with_problems(result: Result, problems: list[str]) -> Result:
    return replace(result, write_errors=[explain(problem) for problem in problems])


def _paths_read(snapshot: Snapshot) -> list[str]:
    """The files of the base that the plan was made from."""
    watch = snapshot.watch
    same_repo = [upstream for upstream in snapshot.upstreams if upstream.same_repo]
    paths: list[str] = []
    for tracked in (*snapshot.targets, *same_repo, *snapshot.companions):
        paths += tracked.listing.whole.documents
    # These keys may name a file that holds their value.
    keys = [watch.python, *(key for upstream in watch.upstream for key in (upstream.branches, upstream.ref))]
    paths += [key.file for key in keys if isinstance(key, FromTarget | Ref) and key.file]
    return list(dict.fromkeys(paths))


def _submodules_followed(snapshot: Snapshot) -> list[str]:
    refs = [upstream.ref for upstream in snapshot.watch.upstream]
    return [ref.submodule for ref in refs if isinstance(ref, Ref) and ref.submodule]


def _stuck_findings(plan: Plan, state: State, why: Why) -> list[Finding]:
    pins = dict.fromkeys(decision.pin for decision in (*plan.edited, *state.offered(plan.decisions)))
    return [stuck(pin, plan.snapshot.where, why) for pin in pins or [None]]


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

"""The requests that change a pull request. After a lost reply, the caller looks again before any other."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from msgspec import Struct

from driftbot._github import replies
from driftbot._github.api import Rejected
from driftbot._github.rejections import RejectionCause
from driftbot._policy.plan import Plan
from driftbot._policy.verdict import TrialRecord
from driftbot._report.proposal.hold import ended_body, ending_note
from driftbot._report.proposal.notes import blocked_comment, closing_note, with_notes, withdrawal_note
from driftbot._report.result import Proposal
from driftbot._util import log
from driftbot._util.errors import WriteError
from driftbot._util.records import replace
from driftbot._util.retrying import retry
from driftbot._util.words import listed
from driftbot._writer.commits import Commits
from driftbot._writer.inspector import Inspector
from driftbot._writer.marker import (
    BLOCKED_MARK,
    Marker,
    marker_for,
    pull_trailer,
    signoff_trailer,
    trial_trailer,
    with_marker,
)
from driftbot._writer.state import Ours, State
from driftbot._writer.steps import Step

T = TypeVar("T")

_MOST_BODY_CHARACTERS = 65_536
_MARK_READY = (
    "mutation($input: MarkPullRequestReadyForReviewInput!) "
    "{ markPullRequestReadyForReview(input: $input) { clientMutationId } }"
)
_MAKE_DRAFT = (
    "mutation($input: ConvertPullRequestToDraftInput!) "
    "{ convertPullRequestToDraft(input: $input) { clientMutationId } }"
)
# GitHub has the same words for a team that the token cannot see. Its id has a new form and an old one.
_TEAM_ID = re.compile(r"\b(T_|MDQ6VGVhb)")
_TEAM_ADVICE = (
    ", or grant the organisation permission Members: read, which a workflow's own token cannot have"
)


class _NotThereYet(WriteError):
    """Just after a pull request is made, parts of GitHub do not know of it."""


class Writes(Struct, frozen=True):
    """The writes for one plan, starting from one state of its branch and pull requests."""

    inspector: Inspector
    plan: Plan
    state: State

    def offer(self, proposal: Proposal, base: str, modes: Mapping[str, str]) -> Ours:
        """Bring the branch to the wanted content, and open or update the pull request."""
        settings, current = self.plan.snapshot.watch.pull_request, self.state.open
        trial = self._trial()
        message = proposal.message
        if current:
            message += f"\n{pull_trailer(current.pull.number)}"
        trailers = [trial_trailer(trial)] if trial else []
        if signoff := signoff_trailer(self.plan):
            trailers.append(signoff)
        if current and not current.pull.draft and self._stops_being_ready(current.marker, trial):
            self._start_draft(current.pull)
        pushed = Commits(self.inspector, self.plan, self.state, base, modes, message, trailers).push()
        marker = replace(marker_for(self.plan, pushed.head), no_rebase=pushed.no_rebase, trial=trial)
        if current:
            marker = replace(marker, unfinished=current.marker.unfinished)
            updated = self._update(current.pull, proposal, marker)
            may_be_ready = trial.passed if trial else not settings.draft
            was_a_draft_for_its_locks = current.marker.stale_locks and may_be_ready
            if was_a_draft_for_its_locks and not marker.stale_locks and updated.pull.draft:
                self._end_draft(updated.pull)
            return updated
        has_reviewers = bool(settings.reviewers) and not trial
        return self._open(proposal, replace(marker, unfinished=bool(settings.labels) or has_reviewers))

    def _trial(self) -> TrialRecord | None:
        """Each new commit is a new try, until one has passed. A pass vouches for no other locked release."""
        if not self.plan.needs_ci:
            return None
        earlier = self.state.open.marker.trial if self.state.open else None
        if earlier and earlier.passed and not self._locks_another_release(earlier):
            return earlier
        return TrialRecord(self.plan.trial_versions, datetime.now(UTC).replace(microsecond=0))

    def _locks_another_release(self, tried: TrialRecord) -> bool:
        package = self.plan.package or ""
        is_locked = self.plan.is_trial and bool(self.plan.locks)
        return is_locked and tried.versions.get(package) != self.plan.trial_versions.get(package)

    def _stops_being_ready(self, marker: Marker, trial: TrialRecord | None) -> bool:
        """Only a new cause counts, so that a draft which a person has marked ready stays so."""
        is_tried_again = marker.trial and marker.trial.passed and trial and not trial.passed
        return bool(is_tried_again or (self.plan.stale_locks and not marker.stale_locks))

    def _words(self, proposal: Proposal, marker: Marker) -> dict[str, object]:
        body = with_notes(proposal.body, self.plan, marker.trial, no_rebase=marker.no_rebase)
        return {"title": proposal.title, "body": with_marker(body, marker)}

    def _open(self, proposal: Proposal, marker: Marker) -> Ours:
        snapshot = self.plan.snapshot
        draft = snapshot.watch.pull_request.draft or bool(marker.trial or self.plan.stale_locks)
        fields = self._words(proposal, marker) | {
            "head": proposal.branch,
            "base": snapshot.base,
            "draft": draft,
        }
        try:
            return Ours(self.inspector.api.write("POST", "/pulls", fields, replies.Pull), marker)
        except Rejected as error:
            if error.cause is not RejectionCause.NO_DRAFTS:
                raise
            if self.plan.stale_locks and not (marker.trial or snapshot.watch.pull_request.draft):
                # Its first line still says what to run.
                fields["draft"] = False
                return Ours(self.inspector.api.write("POST", "/pulls", fields, replies.Pull), marker)
            advice = "; a trial needs drafts" if marker.trial else "; set pull_request.draft = false"
            raise Rejected(str(error), error.status, advice) from None

    def _update(self, pull: replies.Pull, proposal: Proposal, marker: Marker) -> Ours:
        updated = self._edit(pull, self._words(proposal, marker))
        if updated.state != "open":
            # Its marker must say what the person saw when they merged or refused it.
            self._undo(pull, "it was closed", title=pull.title)
        return Ours(updated, marker)

    def finish(self, ours: Ours) -> list[str]:
        """Add labels and reviewers, once: from then on they are people's to change.

        Gives what GitHub would not have. A trial's reviewers are not asked before it has passed.
        """
        pull, marker = ours
        problems = self._add_labels(pull)
        if not marker.trial:
            problems += self._ask_reviewers(pull)
        self._edit(pull, {"body": with_marker(pull.body, replace(marker, unfinished=False))})
        return problems

    def mark_ready(self, ours: Ours, proposal: Proposal, trial: TrialRecord) -> list[str]:
        """End a trial that has passed. Gives what GitHub would not have."""
        pull, marker = ours
        problems = self._add_labels(pull) if marker.unfinished else []
        if pull.draft and not marker.stale_locks:
            self._end_draft(pull)
        problems += self._ask_reviewers(pull)
        # The marker goes last, so that the next run does whatever a fault has left undone.
        passed = replace(marker, trial=trial, hold=self.plan.hold, unfinished=False)
        self._update(pull, proposal, passed)
        return problems

    def keep_verdict(self, ours: Ours, proposal: Proposal, trial: TrialRecord) -> Ours:
        return self._update(ours.pull, proposal, replace(ours.marker, trial=trial, hold=self.plan.hold))

    def _start_draft(self, pull: replies.Pull) -> None:
        variables = {"input": {"pullRequestId": pull.node_id}}
        try:
            self.inspector.api.graphql(_MAKE_DRAFT, variables, replies.Anything)
        except Rejected as error:
            # Not every repository has drafts, and the first line still says what is missing.
            log.warning("a pull request was not made a draft", number=pull.number, cause=str(error))

    def _end_draft(self, pull: replies.Pull) -> None:
        variables = {"input": {"pullRequestId": pull.node_id}}
        try:
            _patiently(lambda: self.inspector.api.graphql(_MARK_READY, variables, replies.Anything))
        except Rejected as error:
            advice = f"; the trial has passed, so you can mark pull request {pull.number} ready yourself"
            raise Rejected(str(error), error.status, advice) from None

    def _add_labels(self, pull: replies.Pull) -> list[str]:
        wanted = self.plan.snapshot.watch.pull_request.labels
        missing = [label for label in wanted if not pull.has_label(label)]
        if not missing or self._label(pull, missing) is None:
            return []
        # One label that does not exist yet must not cost the others.
        refusals = [self._label(pull, [label]) for label in missing]
        return [refusal for refusal in refusals if refusal]

    def _label(self, pull: replies.Pull, labels: Sequence[str]) -> str | None:
        """Gives the reason if GitHub will not have these labels."""
        try:
            self._write("POST", f"/issues/{pull.number}/labels", {"labels": labels}, list[replies.IssueLabel])
        except Rejected as error:
            if error.status not in (403, 422):
                raise
            return f"the label {listed(labels)} was not added: {error}"
        return None

    def _ask_reviewers(self, pull: replies.Pull) -> list[str]:
        names = [name.removeprefix("@") for name in self.plan.snapshot.watch.pull_request.reviewers]
        # GitHub refuses the whole request if it names the author, who may be a maintainer.
        author = pull.user.login.lower() if pull.user else None
        people = [name for name in names if "/" not in name and name.lower() != author]
        teams = [name.partition("/")[2] for name in names if "/" in name]
        # Teams go by themselves, so that their refusal does not cost the others.
        refusals = [self._ask(pull, "reviewers", people), self._ask(pull, "team_reviewers", teams)]
        return [refusal for refusal in refusals if refusal]

    def _ask(self, pull: replies.Pull, kind: str, names: list[str]) -> str | None:
        """Request reviews. Gives the reason if GitHub will not have these reviewers."""
        if not names:
            return None
        try:
            self._write("POST", f"/pulls/{pull.number}/requested_reviewers", {kind: names}, replies.Anything)
        except Rejected as error:
            if error.status != 422:
                raise
            advice = _TEAM_ADVICE if kind == "team_reviewers" else ""
            return (
                f"no review was requested of {listed(names)}: {error}; correct pull_request.reviewers{advice}"
            )
        return None

    def withdraw(self, ours: Ours, step: Step, proposal: Proposal | None) -> None:
        """The mark and the closing go in one request, so no fault can make it look like a refusal."""
        pull, marker = ours
        events = [event.event for event in self.inspector.closings_and_reopenings(pull)]
        if events[-1:] == ["closed"]:
            raise Rejected(f"pull request {pull.number} was not withdrawn: it was closed meanwhile", 409)
        marker = replace(marker, withdrawn=events.count("closed") + 1, trial=step.trial or marker.trial)
        if step.trial and step.why and proposal:
            note, rest = closing_note(step.trial, step.why), proposal.body
        elif self.plan.hold and self.plan.hold.ending:
            marker = replace(marker, hold=self.plan.hold)
            note, rest = ending_note(self.plan.hold), ended_body(self.plan, self.plan.hold)
        else:
            note, rest = withdrawal_note(marker.changes, self.plan), pull.body or ""
        body = with_marker(f"{note}\n\n{rest}", marker)
        if len(body) > _MOST_BODY_CHARACTERS:
            body = with_marker(note, marker)
        closed = self._edit(pull, {"state": "closed", "body": body})
        seen = [pull.head.sha]
        if self.state.branch:
            seen.append(self.state.branch.head)
        if closed.head.sha not in seen:
            self._undo(pull, "it got a new commit", state="open")

    def _undo(self, pull: replies.Pull, because: str, **fields: str) -> None:
        self._edit(pull, {"body": pull.body, **fields})
        raise Rejected(f"pull request {pull.number} was not changed: {because} meanwhile", 409)

    def say_blocked(self, ours: Ours, why: str) -> None:
        api, path = self.inspector.api, f"/issues/{ours.pull.number}/comments"

        def said() -> list[int]:
            comments = api.pages(path, list[replies.IssueComment])
            return [c.id for c in comments if c.body.startswith(BLOCKED_MARK) and self.inspector.trusts(c)]

        if said():
            return
        body = f"{BLOCKED_MARK}\n{blocked_comment(why)}"
        own = api.write("POST", path, {"body": body}, replies.IssueComment).id
        if own != min(said(), default=own):
            log.info("another run commented first")
            api.write("DELETE", f"/issues/comments/{own}", None, replies.Anything)

    def _edit(self, pull: replies.Pull, fields: Mapping[str, object]) -> replies.Pull:
        return self._write("PATCH", f"/pulls/{pull.number}", fields, replies.Pull)

    def _write(self, verb: str, path: str, body: object, kind: type[T]) -> T:
        return _patiently(lambda: self.inspector.api.write(verb, path, body, kind))


def _patiently(write: Callable[[], T]) -> T:
    """Repeat a write while GitHub says that it cannot find the pull request. Such a write has no effect."""

    def attempt() -> T:
        try:
            return write()
        except Rejected as error:
            if error.cause is RejectionCause.UNKNOWN_NODE and not _TEAM_ID.search(str(error)):
                raise _NotThereYet(f"{error}; the next run tries again") from None
            raise

    return retry(attempt, on=_NotThereYet)

"""The requests that change something. Each is sent once: after a doubt, the caller looks again first."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from driftbot._policy.plan import Plan
from driftbot._remote import replies
from driftbot._remote.clone import blob_id
from driftbot._remote.github import Rejected
from driftbot._report.markup import code, prose
from driftbot._report.result import Proposal
from driftbot._util import log
from driftbot._util.errors import WriteError
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed
from driftbot._writer.inspector import Inspector
from driftbot._writer.marker import BLOCKED_MARK, marker_for, with_marker, with_trailer
from driftbot._writer.state import Ours, State, parents_for

_BODY = 65_536
_TEAM_ADVICE = (
    ", or grant the organisation permission Members: read, which a workflow's own token cannot have"
)


@dataclass(frozen=True)
class Writes:
    """The writes for one plan, starting from one state of its branch and pull requests."""

    inspector: Inspector
    plan: Plan
    state: State

    def offer(self, proposal: Proposal, base: str, modes: Mapping[str, str]) -> Ours:
        """Bring the branch to the wanted content, and open or update the pull request."""
        api, settings = self.inspector.api, self.plan.snapshot.watch.pull_request
        current = self.state.open
        unfinished = current.marker.unfinished if current else bool(settings.labels or settings.reviewers)
        marker = replace(marker_for(self.plan, self._commit(proposal, base, modes)), unfinished=unfinished)
        words = {"title": proposal.title, "body": with_marker(proposal.body, marker)}
        if current:
            pull = api.write("PATCH", f"/pulls/{current.pull.number}", words, replies.Pull)
            if pull.state != "open":
                # Its marker must say what the person saw when they merged or refused it.
                self._undo(current.pull, "it was closed", title=current.pull.title)
            return Ours(pull, marker)
        where = {"head": proposal.branch, "base": self.plan.snapshot.base, "draft": settings.draft}
        try:
            return Ours(api.write("POST", "/pulls", words | where, replies.Pull), marker)
        except Rejected as error:
            advice = "; set pull_request.draft = false" if "draft" in str(error).lower() else ""
            raise Rejected(str(error), error.status, advice) from None

    def finish(self, ours: Ours) -> None:
        """Add labels and reviewers, once: from then on they are people's to change."""
        api, settings, pull = self.inspector.api, self.plan.snapshot.watch.pull_request, ours.pull
        if missing := [label for label in settings.labels if not pull.has_label(label)]:
            api.write("POST", f"/issues/{pull.number}/labels", {"labels": missing}, list[replies.Label])
        # GitHub refuses the whole request if it names the author, who may be a maintainer.
        author = pull.user.login.lower() if pull.user else None
        names = [name for given in settings.reviewers if (name := given.removeprefix("@")).lower() != author]
        # Teams go by themselves, so that their refusal does not cost the others.
        refusals = (
            self._ask(pull, "reviewers", [name for name in names if "/" not in name]),
            self._ask(pull, "team_reviewers", [name.partition("/")[2] for name in names if "/" in name]),
        )
        body = with_marker(pull.body, replace(ours.marker, unfinished=False))
        api.write("PATCH", f"/pulls/{pull.number}", {"body": body}, replies.Pull)
        if any(refusals):
            raise WriteError("; ".join(filter(None, refusals)))

    def _ask(self, pull: replies.Pull, kind: str, names: list[str]) -> str | None:
        """Request reviews. Gives the reason if GitHub will not have these reviewers."""
        try:
            if names:
                path = f"/pulls/{pull.number}/requested_reviewers"
                self.inspector.api.write("POST", path, {kind: names}, replies.Anything)
        except Rejected as error:
            if error.status != 422:
                raise
            advice = _TEAM_ADVICE if kind == "team_reviewers" else ""
            return (
                f"no review was requested of {listed(names)}: {error}; correct pull_request.reviewers{advice}"
            )
        return None

    def withdraw(self, ours: Ours) -> None:
        """The mark and the closing go in one request, so no fault can make it look like a refusal."""
        pull, marker = ours
        now = {decision.package: decision.detail for decision in self.plan.decisions}
        reasons = [
            f"> - {code(change.package)}: {prose(shorten(now.get(change.package, 'not listed now'), 150))}"
            for change in marker.changes[:5]
        ]
        note = "\n".join(("> **Withdrawn by driftbot:** these edits are no longer wanted.", *reasons))
        turns = [turn.event for turn in self.inspector.turns(pull)]
        if turns[-1:] == ["closed"]:
            raise Rejected(f"pull request {pull.number} was not withdrawn: it was closed meanwhile", 409)
        marker = replace(marker, withdrawn=turns.count("closed") + 1)
        body = with_marker(f"{note}\n\n{pull.body}", marker)
        change = {"state": "closed", "body": body if len(body) <= _BODY else with_marker(note, marker)}
        closed = self.inspector.api.write("PATCH", f"/pulls/{pull.number}", change, replies.Pull)
        if closed.head.sha not in (pull.head.sha, self.state.branch and self.state.branch.head):
            self._undo(pull, "it got a new commit", state="open")

    def _undo(self, pull: replies.Pull, because: str, **fields: str) -> None:
        self.inspector.api.write(
            "PATCH", f"/pulls/{pull.number}", {"body": pull.body, **fields}, replies.Pull
        )
        raise Rejected(f"pull request {pull.number} was not changed: {because} meanwhile", 409)

    def say_blocked(self, ours: Ours, why: str) -> None:
        api, path = self.inspector.api, f"/issues/{ours.pull.number}/comments"

        def said() -> list[int]:
            comments = api.pages(path, list[replies.Comment])
            return [c.id for c in comments if c.body.startswith(BLOCKED_MARK) and self.inspector.trusts(c)]

        if said():
            return
        body = f"{BLOCKED_MARK}\ndriftbot will neither update nor close this pull request: {prose(why)}."
        own = api.write("POST", path, {"body": body}, replies.Comment).id
        if own != min(said(), default=own):
            log.info("another run commented first")
            api.write("DELETE", f"/issues/comments/{own}", None, replies.Anything)

    def _commit(self, proposal: Proposal, base: str, modes: Mapping[str, str]) -> str:
        api, branch = self.inspector.api, self.state.branch
        parents = parents_for(self.plan, self.state, base)
        wanted = {change.path: blob_id(change.data) for change in self.plan.changes}
        if branch and branch.files == wanted and self.inspector.base_kept(branch, self.plan):
            return branch.head
        entries = []
        for change in self.plan.changes:
            content = {"content": base64.b64encode(change.data).decode(), "encoding": "base64"}
            sha = api.write("POST", "/git/blobs", content, replies.Sha).sha
            entries.append({"path": change.path, "mode": modes[change.path], "type": "blob", "sha": sha})
        on_its_own = branch and branch.behind and base not in parents
        start = (
            branch.tree
            if branch and on_its_own
            else api.get(f"/git/commits/{base}", replies.GitCommit).tree.sha
        )
        tree = api.write("POST", "/git/trees", {"base_tree": start, "tree": entries}, replies.Sha).sha
        # With no author or committer given, GitHub signs an App's commit.
        fields = {"message": with_trailer(proposal.message, tree), "tree": tree, "parents": parents}
        commit = api.write("POST", "/git/commits", fields, replies.Sha).sha
        try:
            if branch:
                api.write(
                    "PATCH",
                    f"/git/refs/heads/{proposal.branch}",
                    {"sha": commit, "force": False},
                    replies.Ref,
                )
            else:
                api.write(
                    "POST", "/git/refs", {"ref": f"refs/heads/{proposal.branch}", "sha": commit}, replies.Ref
                )
        except Rejected as error:
            if error.status not in (409, 422) or error.advice:
                raise
            advice = (
                f"; if a ruleset forbids the branch {proposal.branch}, set pull_request.branch to a name "
                "that it allows, or let the bot bypass it"
            )
            raise Rejected(str(error), error.status, advice) from None
        return commit

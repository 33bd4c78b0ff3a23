"""Brings a pull request's branch to the content that its plan wants."""

import base64
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from driftbot._formats.changes import FileChange
from driftbot._git.clone import blob_id
from driftbot._github import replies
from driftbot._github.api import Rejected
from driftbot._github.rejections import RejectionCause
from driftbot._policy.plan import Plan
from driftbot._util import log
from driftbot._writer.inspector import Inspector
from driftbot._writer.marker import lacks_signoff, signoff_by_author, with_trailer
from driftbot._writer.rulesets import refusing_rules
from driftbot._writer.state import Branch, State
from driftbot._writer.workflows import NeedsWorkflows, edits_workflows, is_workflow

_UPDATE_REFS = "mutation($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }"


class Pushed(NamedTuple):
    """Where the branch stands afterwards."""

    head: str
    no_rebase: bool = False
    """Earlier commits are still on it."""


class Commits(Struct, frozen=True, dict=True):
    """Makes the branch one commit on the base, so that a merge, a squash and a rebase all land the same."""

    inspector: Inspector
    plan: Plan
    state: State
    base: str
    """The base's commit."""
    modes: Mapping[str, str]
    message: str
    trailers: Sequence[str]
    """A commit without these is replaced, even if its files are right: a sign-off, or a trial's versions."""

    def push(self) -> Pushed:
        branch = self.state.branch
        if branch is None or not branch.ahead:
            commit = self._commit([self.base])
            self._move(commit)
            return Pushed(commit)
        has_content = self._has_content(branch)
        if has_content and branch.single:
            return Pushed(branch.head)
        commit = self._commit([self.base])
        if self._rewrite(branch, commit):
            return Pushed(commit)
        if has_content:
            return Pushed(branch.head, no_rebase=True)
        return Pushed(self._go_forward(branch), no_rebase=True)

    def _has_content(self, branch: Branch) -> bool:
        wanted = {change.path: blob_id(change.new) for change in self.plan.changes}
        if branch.files != wanted:
            return False
        has_trailers = set(self.trailers) <= set(branch.message.splitlines())
        if not has_trailers or lacks_signoff(self.plan, branch.message):
            return False
        return self.inspector.base_kept(branch, self.plan)

    def _rewrite(self, branch: Branch, commit: str) -> bool:
        """Replace the branch's commits, unless someone has pushed to it. False if a rule forbids that."""
        name = self.plan.branch
        # A REST update that forces has no compare-and-swap, and would lose a push made at the same moment.
        update = {"name": f"refs/heads/{name}", "beforeOid": branch.head, "afterOid": commit, "force": True}
        change = {"repositoryId": self.inspector.repository.node_id, "refUpdates": [update]}
        try:
            self.inspector.api.graphql(_UPDATE_REFS, {"input": change}, replies.Anything)
        except Rejected as error:
            # GitHub's words for a lost race and for a rule are not documented, but the branch tells.
            if self.inspector.head(name) != branch.head:
                raise Rejected(f"{name} was not rewritten: it was pushed to meanwhile", 409) from None
            log.info("the branch cannot be rewritten, so it goes forward", cause=error)
            return False
        return True

    def _go_forward(self, branch: Branch) -> str:
        """Add a commit. The base is merged in only where that is needed."""
        same_files = branch.files.keys() == {change.path for change in self.plan.changes}
        if not branch.behind:
            commit = self._commit([branch.head])
        elif same_files and self.inspector.base_kept(branch, self.plan):
            commit = self._commit([branch.head], self._edited(branch.tree))
        else:
            commit = self._commit([branch.head, self.base])
        self._move(commit)
        return commit

    def _commit(self, parents: list[str], tree: str | None = None) -> str:
        """The tree is by default the base's, with the plan's edits."""
        tree = tree or self._edited_base
        commit = self._new_commit(parents, tree, self.trailers)
        if self.plan.snapshot.watch.pull_request.signoff is True:
            commit = self._new_commit(parents, tree, [*self.trailers, signoff_by_author(commit)])
        return commit.sha

    def _new_commit(self, parents: list[str], tree: str, trailers: Sequence[str]) -> replies.NewCommit:
        message = with_trailer("\n".join((self.message, *trailers)), tree)
        # With no author or committer given, GitHub signs an App's commit.
        fields = {"message": message, "tree": tree, "parents": parents}
        return self.inspector.api.write("POST", "/git/commits", fields, replies.NewCommit)

    @cached_property
    def _edited_base(self) -> str:
        return self._edited(self.inspector.api.get(f"/git/commits/{self.base}", replies.GitCommit).tree.sha)

    def _edited(self, tree: str) -> str:
        """Workflow files go first, so that a refusal of them comes before all the others are sent."""
        if workflows := [change for change in self.plan.changes if is_workflow(change.path)]:
            entries = self._uploaded(workflows)
            try:
                tree = self._tree(tree, entries)
            except Rejected as error:
                if error.cause is RejectionCause.WORKFLOWS:
                    raise NeedsWorkflows from None
                raise
        if others := [change for change in self.plan.changes if not is_workflow(change.path)]:
            tree = self._tree(tree, self._uploaded(others))
        return tree

    def _uploaded(self, changes: Sequence[FileChange]) -> list[dict[str, str]]:
        entries = []
        for change in changes:
            content = {"content": base64.b64encode(change.new).decode(), "encoding": "base64"}
            sha = self.inspector.api.write("POST", "/git/blobs", content, replies.Sha).sha
            mode = self.modes.get(change.path, "100644")  # A new file has none yet.
            entries.append({"path": change.path, "mode": mode, "type": "blob", "sha": sha})
        return entries

    def _tree(self, start: str, entries: list[dict[str, str]]) -> str:
        fields = {"base_tree": start, "tree": entries}
        return self.inspector.api.write("POST", "/git/trees", fields, replies.Sha).sha

    def _move(self, commit: str) -> None:
        """Make the branch, or fast-forward it."""
        api, name = self.inspector.api, self.plan.branch
        try:
            if self.state.branch:
                api.write(
                    "PATCH", f"/git/refs/heads/{name}", {"sha": commit, "force": False}, replies.Reference
                )
            else:
                api.write(
                    "POST", "/git/refs", {"ref": f"refs/heads/{name}", "sha": commit}, replies.Reference
                )
        except Rejected as error:
            if edits_workflows(self.plan) and error.cause is RejectionCause.WORKFLOWS:
                raise NeedsWorkflows from None
            if error.status not in (409, 422) or error.advice:
                raise
            raise Rejected(str(error), error.status, self._advice_on_rules()) from None

    def _advice_on_rules(self) -> str:
        name = self.plan.branch
        way_out = "set pull_request.branch to a name that it allows, or let the bot bypass it"
        if not self.state.branch and (rules := refusing_rules(self.inspector.api, name)):
            return f"; {rules[0]} forbids the branch {name}; {way_out}"
        return f"; if a ruleset forbids the branch {name}, {way_out}"

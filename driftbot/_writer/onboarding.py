"""The one pull request that offers a config to a repository which has none."""

from collections.abc import Sequence

from driftbot._config.auto import AUTO_CONFIG
from driftbot._git.clone import blob_id
from driftbot._github import replies
from driftbot._github.api import Api, Uncertain
from driftbot._report.onboarding import BRANCH, CONFIG_PATH, NOT_NEEDED, onboarding_proposal
from driftbot._report.result import Outcome, Proposal, Result
from driftbot._report.visit import Notice, Subject
from driftbot._util.digest import digest
from driftbot._util.errors import WriteError
from driftbot._util.retrying import retry
from driftbot._writer.marker import signoff_by_author
from driftbot._writer.rulesets import refusing_rules

_MARK = "<!-- driftbot:onboarding:1 "


class Onboarding:
    """Opens and updates it. Its branch is written only once, so people can edit the config there."""

    def __init__(self, api: Api, owner: str, base: str) -> None:
        self._api = api
        self._owner = owner
        self._base = base
        self._known: list[replies.Pull] | None = None

    def has_ended(self) -> bool:
        """Whether it was merged or closed. Neither brings another."""
        return bool(self._pulls()) and all(pull.state != "open" for pull in self._pulls())

    def offer(self, results: Sequence[Result], commit: str) -> Notice | None:
        """Open it if the results have something to do, or bring its list up to date."""

        def attempt() -> Notice | None:
            try:
                return self._offer(results, commit)
            finally:
                # After a lost reply the next attempt looks again, and so makes no second one.
                self._known = None

        return retry(attempt, on=Uncertain)

    def withdraw(self) -> Notice | None:
        """Close it, since a config has come in another way."""
        pull = self._ours()
        if pull is None:
            return None
        self._edit(pull, {"state": "closed", "body": f"{NOT_NEEDED}\n\n{pull.body}"})
        return Notice(Subject.ONBOARDING, Outcome.CLOSED, pull.html_url)

    def _offer(self, results: Sequence[Result], commit: str) -> Notice | None:
        proposal = onboarding_proposal(results)
        # The evidence can name commits and ages, which change when nothing new would follow.
        titles = [result.proposal.title for result in results if result.proposal]
        mark = f"{_MARK}{digest(*titles)[:16]} -->"
        body = f"{proposal.body}\n\n{mark}"
        if pull := self._ours():
            if mark in (pull.body or ""):
                return None
            self._edit(pull, {"body": body})
            return Notice(Subject.ONBOARDING, Outcome.UPDATED, pull.html_url)
        if self._pulls() or not titles:
            return None
        self._make_branch(
            proposal, commit, signs_off=bool(results[0].plan.snapshot.watch.pull_request.signoff)
        )
        fields = {"title": proposal.title, "body": body, "head": BRANCH, "base": self._base}
        pull = self._api.write("POST", "/pulls", fields, replies.Pull)
        return Notice(Subject.ONBOARDING, Outcome.OPENED, pull.html_url)

    def _make_branch(self, proposal: Proposal, base: str, *, signs_off: bool) -> None:
        api = self._api
        if branch := api.find(f"/git/ref/heads/{BRANCH}", replies.Reference):
            self._check_is_ours(branch.object.sha, base)
            return
        if rules := refusing_rules(api, BRANCH):
            raise WriteError(
                f"{rules[0]} forbids the branch {BRANCH}; "
                f"let the App bypass it, or add {CONFIG_PATH} with `driftbot init`"
            )
        start = api.get(f"/git/commits/{base}", replies.GitCommit).tree.sha
        entry = {"path": CONFIG_PATH, "mode": "100644", "type": "blob", "content": AUTO_CONFIG}
        tree = api.write("POST", "/git/trees", {"base_tree": start, "tree": [entry]}, replies.Sha)
        fields = {"message": proposal.message, "tree": tree.sha, "parents": [base]}
        commit = api.write("POST", "/git/commits", fields, replies.NewCommit)
        if signs_off:
            message = f"{proposal.message}\n{signoff_by_author(commit)}\n"
            commit = api.write("POST", "/git/commits", fields | {"message": message}, replies.NewCommit)
        api.write("POST", "/git/refs", {"ref": f"refs/heads/{BRANCH}", "sha": commit.sha}, replies.Reference)

    def _check_is_ours(self, head: str, base: str) -> None:
        """An interrupted run leaves a branch that adds the config and nothing else."""
        files = self._api.get(f"/compare/{base}...{head}", replies.CommitRange).files
        if [(file.filename, file.sha) for file in files] != [(CONFIG_PATH, blob_id(AUTO_CONFIG.encode()))]:
            raise WriteError(f"the branch {BRANCH} holds someone's work; delete or rename it")

    def _ours(self) -> replies.Pull | None:
        for pull in self._pulls():
            if pull.state == "open" and _MARK in (pull.body or ""):
                return pull
        return None

    def _pulls(self) -> list[replies.Pull]:
        if self._known is None:
            pulls = self._api.pages("/pulls", list[replies.Pull], state="all", head=f"{self._owner}:{BRANCH}")
            self._known = [pull for pull in pulls if not pull.is_from_a_fork]
        return self._known

    def _edit(self, pull: replies.Pull, fields: dict[str, str]) -> None:
        self._api.write("PATCH", f"/pulls/{pull.number}", fields, replies.Pull, repeatable=True)

"""Asks GitHub about fixes, and keeps the answers that cannot change. See docs/until.md."""

from dataclasses import replace

from driftbot._conditions.landing import Landing, landing_of
from driftbot._conditions.standing import ADVICE, Search
from driftbot._config.repos import Repo, locate
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Answer, Evidence
from driftbot._remote import replies
from driftbot._remote.clone import Clone
from driftbot._remote.session import Session
from driftbot._util.names import PullRef


class Fixes:
    """The pull requests that one run's pins wait for. Each is looked up once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._landings: dict[PullRef, Landing | Evidence] = {}

    def evidence(self, pull: PullRef, branch: Tracked, home: Repo) -> Evidence:
        """`home` is the watch's target, whose installation an App reads other repositories with."""
        if pull not in self._landings:
            self._session.progress(f"looking up {pull}")
            self._landings[pull] = self._look_up(pull, home)
        landing = self._landings[pull]
        if isinstance(landing, Evidence):
            return replace(landing, branch=branch.where)
        api = self._session.api(branch.repo.slug, visitor_from=home) if branch.repo.slug else None
        search = Search(
            pull, landing, self._origin(pull), self._session.clone(branch.repo), branch.commit, api
        )
        key = "fix stands", branch.repo.url, branch.commit, pull, landing
        return replace(self._session.store.remember(key, Evidence, search.evidence), branch=branch.where)

    def _look_up(self, ref: PullRef, home: Repo) -> Landing | Evidence:
        """The landed change, or the answer for every branch if there is none."""
        api = self._session.api(ref.repo, visitor_from=home)
        pull = api.find(f"/pulls/{ref.number}", replies.Pull)
        if pull is None:
            why = f"GitHub shows no pull request {ref}; correct the number, or {ADVICE}"
            return Evidence(Answer.UNKNOWN, why)
        if pull.state == "open":
            again = " again, though labelled Merged: it was reverted" if pull.has_label("Merged") else ""
            return Evidence(Answer.NO, f"the pull request is open{again}")
        key = "landed", self._session.settings.api_url, ref, pull.head.sha, pull.closed_at, pull.updated_at
        landing = self._session.store.remember(
            key, Landing, lambda: landing_of(ref, pull, api, self._origin(ref))
        )
        return landing or Evidence(Answer.NO, "the pull request was closed without landing")

    def _origin(self, ref: PullRef) -> Clone:
        return self._session.clone(locate(ref.repo, self._session.settings.server_url, None))

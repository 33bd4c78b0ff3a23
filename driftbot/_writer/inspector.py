"""Reads driftbot's branches and pull requests from GitHub."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from itertools import islice

from msgspec import Struct

from driftbot._config.repos import Repo
from driftbot._github import replies
from driftbot._github.api import Rejected
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._session import Session
from driftbot._util.errors import ReadError
from driftbot._writer.branches import Branches, NotCompared
from driftbot._writer.marker import has_tree_trailer, pull_trailer, read_marker
from driftbot._writer.state import Branch, Ending, Finished, Ours, State

# GitHub shows this login in place of a deleted account's.
_GHOST = "ghost"
_PAGES_OF_CLOSED = 20


class RepositoryFacts(Struct):
    """What GitHub says of the repository itself. `full_name` is today's, also after a rename."""

    full_name: str
    node_id: str = ""
    parent: replies.Repository | None = None


class Inspector:
    """Tells how driftbot's branches and pull requests stand in one repository. It only reads."""

    def __init__(self, session: Session, repo: Repo) -> None:
        assert repo.slug
        self.api = session.api(repo.slug)
        self._session = session
        self._repo = repo
        self._owner = _owner_of(repo.slug)
        self._branches = Branches(session, repo, self.api)
        self._writers: dict[str, bool] = {}
        self._all_pulls: list[replies.Pull] | None = None

    @cached_property
    def repository(self) -> RepositoryFacts:
        return self.api.get("", RepositoryFacts)

    def forget(self) -> None:
        """Have the next look read the pull requests afresh, where one list serves all the branches."""
        self._all_pulls = None

    def state(self, branch: str, base: str, base_commit: str | None) -> State:
        """Without `base_commit` the branch itself is not looked at."""
        current = stranger = None
        ended = []
        for pull in self._pulls(branch):
            ours = self._ours(pull, base)
            if pull.state == "open" and ours:
                current = ours
            elif pull.state == "open":
                stranger = pull
            elif ours:
                ended.append(ours)
        commits = None
        heads = self._heads_starting_with(branch) if base_commit else {}
        if base_commit and (head := heads.get(branch)):
            commits = self._branch(head, base_commit, current, ended)
        finished = [Finished(ours, self._ending(ours)) for ours in ended]
        has_offshoots = any(name.startswith(f"{branch}--") for name in heads)
        return State(commits, current, stranger, sorted(finished, key=Finished.order), has_offshoots)

    def _heads_starting_with(self, start: str) -> dict[str, str]:
        refs = self.api.find(f"/git/matching-refs/heads/{start}", list[replies.Reference]) or []
        return {ref.ref.removeprefix("refs/heads/"): ref.object.sha for ref in refs}

    def open_pulls(self, watch: str, base: str | None) -> list[Ours]:
        """The watch's open pull requests to one base or to any, whichever branches they come from."""
        pulls = self._list(state="open", base=base) if base else self._list(state="open")
        return self._of_watch(pulls, watch)

    def lately_closed(self, base: str, since: datetime | None = None) -> list[replies.Pull]:
        """The latest closed pull requests from this repository's branches, whoever opened them."""
        query = {"state": "closed", "base": base, "sort": "updated", "direction": "desc"}
        pulls = []
        for page in islice(self.api.each_page("/pulls", list[replies.Pull], **query), _PAGES_OF_CLOSED):
            pulls += [pull for pull in page if not pull.is_from_a_fork]
            if not page or (since and (page[-1].updated_at or "") < f"{since:%FT%TZ}"):
                break
        return pulls

    def finished_holds(self, watch: str, base: str, since: datetime) -> list[Finished]:
        """The watch's holds that have ended since then, unless a person has asked for them again."""
        pulls = self.lately_closed(base, since)
        wanted = [
            pull for pull in pulls if pull.head.ref.endswith("--hold") and not pull.has_label(RETRY_LABEL)
        ]
        return [
            Finished(ours, self._ending(ours)) for ours in self._of_watch(wanted, watch) if ours.marker.hold
        ]

    def _of_watch(self, pulls: Sequence[replies.Pull], watch: str) -> list[Ours]:
        found = []
        for pull in pulls:
            marker = read_marker(pull.body)
            if not marker or marker.watch != watch:
                continue
            # A maintainer may copy a body to a branch of their own. A marker that names no branch is older.
            is_in_place = marker.branch == pull.head.ref if marker.branch else marker.commit == pull.head.sha
            if is_in_place and (ours := self._ours(pull, pull.base.ref)):
                found.append(ours)
        return found

    def head(self, branch: str) -> str | None:
        ref = self.api.find(f"/git/ref/heads/{branch}", replies.Reference)
        return ref.object.sha if ref else None

    def trusts(self, written: replies.Issue | replies.IssueComment) -> bool:
        """Whether its author is a bot account or has write access. Anybody can paste a marker."""
        user = written.user
        if user is None:
            return False
        if user.type == "Bot":
            return True
        if user.login not in self._writers:
            try:
                access = self.api.find(f"/collaborators/{user.login}/permission", replies.Permission)
            except Rejected as error:
                if error.status != 403:
                    raise
                # Only those who may push can ask. Anyone else can only predict, and this is near enough.
                return written.author_association in ("OWNER", "MEMBER", "COLLABORATOR")
            self._writers[user.login] = bool(access and access.permission in ("admin", "maintain", "write"))
        return self._writers[user.login]

    def base_kept(self, branch: Branch, plan: Plan) -> bool:
        """Whether the base's edited files are still as they were where the branch left it."""
        if not branch.behind:
            return True
        clone = self._session.clone(self._repo)
        clone.load((branch.fork, change.path) for change in plan.changes)
        return all(clone.read(branch.fork, change.path) == change.old for change in plan.changes)

    def closings_and_reopenings(self, pull: replies.Pull) -> list[replies.Event]:
        events = self.api.pages(f"/issues/{pull.number}/events", list[replies.Event])
        return [event for event in events if event.event in ("closed", "reopened")]

    def _pulls(self, branch: str) -> list[replies.Pull]:
        """Those from the branch. GitHub's filter finds none in two cases that only the repository shows."""
        pulls = self._list(state="all", head=f"{self._owner}:{branch}")
        if not pulls:
            owner, parent = _owner_of(self.repository.full_name), self.repository.parent
            if parent and _owner_of(parent.full_name).lower() == owner.lower():
                # In a fork that has its parent's owner, the filter may look in the parent.
                if self._all_pulls is None:
                    self._all_pulls = self._list(state="all")
                pulls = self._all_pulls
            elif owner.lower() != self._owner.lower():
                # The repository has moved to another owner.
                self._owner = owner
                return self._pulls(branch)
        return [pull for pull in pulls if pull.head.ref == branch]

    def _list(self, **filters: str) -> list[replies.Pull]:
        """Only those from this very repository: a fork's branch of the same name is not ours."""
        try:
            pulls = self.api.pages("/pulls", list[replies.Pull], **filters)
        except Rejected as error:
            raise ReadError(f"cannot list the pull requests of {self._repo}: {error}") from None
        return [pull for pull in pulls if not pull.is_from_a_fork]

    def _ours(self, pull: replies.Pull, base: str) -> Ours | None:
        marker = read_marker(pull.body)
        if marker and pull.base.ref == base and (self.trusts(pull) or self._was_opened_by_us(pull)):
            return Ours(pull, marker)
        return None

    def _was_opened_by_us(self, pull: replies.Pull) -> bool:
        """Whether its commits show that it was driftbot's, although its author cannot write today.

        Only someone with write access can put a commit on a branch of this repository. So it counts if a
        commit of ours was made by the pull request's author, or names the pull request.
        """
        key = ("pull commits", self._repo.url, pull.number, pull.created_at, pull.head.sha)
        commits = self._session.store.remember(
            key,
            list[replies.CommitReply],
            lambda: self.api.pages(f"/pulls/{pull.number}/commits", list[replies.CommitReply]),
        )
        opener = pull.user.login if pull.user else _GHOST
        for commit in commits:
            if not has_tree_trailer(commit.commit.message):
                continue
            author = commit.author.login if commit.author and commit.author.login else _GHOST
            if author == opener or pull_trailer(pull.number) in commit.commit.message.splitlines():
                return True
        return False

    def _ending(self, ours: Ours) -> Ending:
        pull, marker = ours
        # Some projects land a pull request by pushing a commit, and label it so.
        if pull.merged_at or pull.has_label("Merged"):
            return Ending.MERGED
        if pull.has_label(RETRY_LABEL):
            return Ending.WITHDRAWN
        closings = self._closings(ours)
        if marker.withdrawn and len(closings) <= marker.withdrawn:
            return Ending.WITHDRAWN
        last = closings[-1] if closings else replies.Event("closed")
        if last.commit_id:
            return Ending.MERGED
        if last.actor and last.actor.type == "Bot":
            return Ending.BOUNCED
        return Ending.REFUSED

    def _closings(self, ours: Ours) -> list[replies.Event]:
        pull, marker = ours
        times = (pull.created_at, pull.closed_at, pull.updated_at)
        key = ("closings", self._repo.url, pull.number, *times, marker)
        closings = self._session.store.get(key, list[replies.Event])
        if not closings:
            closings = [event for event in self.closings_and_reopenings(pull) if event.event == "closed"]
            self._session.store.put(key, closings)
        return closings

    def _branch(self, head: str, base: str, current: Ours | None, ended: Sequence[Ours]) -> Branch:
        finished_heads = {ours.pull.head.sha for ours in ended}
        try:
            return self._branches.read(head, base, finished_heads)
        except NotCompared:
            # A head that a pull request of ours accounts for holds nobody's work, whatever else is unknown.
            if head in finished_heads or (current and current.marker.commit == head):
                return Branch(head, behind=True, tips=(head,))
            raise


class Inspectors:
    """One inspector for each repository, so that what it has learnt serves every watch of a run."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_repo: dict[Repo, Inspector] = {}

    def of(self, repo: Repo) -> Inspector:
        if repo not in self._by_repo:
            self._by_repo[repo] = Inspector(self._session, repo)
        return self._by_repo[repo]


def _owner_of(full_name: str) -> str:
    return full_name.partition("/")[0]

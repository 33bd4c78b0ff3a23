"""Reads a watch's branch and pull requests from GitHub."""

from collections.abc import Collection, Mapping

from driftbot._config.repos import Repo
from driftbot._local.git import merged
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._remote import replies
from driftbot._remote.clone import NotAFile
from driftbot._remote.github import Rejected
from driftbot._remote.session import Session
from driftbot._util.errors import ReadError
from driftbot._writer.marker import is_own_commit, read_marker
from driftbot._writer.state import Branch, Ending, Finished, Ours, State

_COMPARE_PAGES = 20
# GitHub lists no more files than this in a comparison.
_COMPARE_FILES = 300


class Inspector:
    """Tells how driftbot's branches and pull requests stand in one repository. It only reads."""

    def __init__(self, session: Session, repo: Repo) -> None:
        assert repo.slug
        self.api = session.api(repo.slug)
        self._session = session
        self._repo = repo
        self._slug = repo.slug
        self._writers: dict[str, bool] = {}

    def state(self, branch: str, base: str, base_commit: str | None) -> State:
        """Without `base_commit` the branch itself is not looked at."""
        pulls = self._pulls(branch)
        ours = [
            Ours(pull, marker)
            for pull in pulls
            if pull.base.ref == base and (marker := read_marker(pull.body)) and self.trusts(pull)
        ]
        current = next((item for item in ours if item.pull.state == "open"), None)
        others = (p for p in pulls if p.state == "open" and all(p is not item.pull for item in ours))
        ended = sorted(
            (o for o in ours if o.pull.state != "open"), key=lambda o: (o.pull.closed_at or "", o.pull.number)
        )
        head = self.head(branch) if base_commit else None
        return State(
            self._branch(head, base_commit, {o.pull.head.sha for o in ended})
            if head and base_commit
            else None,
            current,
            next(others, None),
            list(map(self._finished, ended)),
        )

    def head(self, branch: str) -> str | None:
        ref = self.api.find(f"/git/ref/heads/{branch}", replies.Ref)
        return ref.object.sha if ref else None

    def trusts(self, written: replies.Issue | replies.Comment) -> bool:
        """Whether its author is a bot account or has write access. Anybody can paste a marker."""
        user = written.user
        if user is None or user.type == "Bot":
            return user is not None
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
        clone = self._session.clone(self._repo)
        return not branch.behind or all(
            clone.read(branch.fork, c.path) == c.document.data for c in plan.changes
        )

    def turns(self, pull: replies.Pull) -> list[replies.Event]:
        """Its closings and reopenings."""
        events = self.api.pages(f"/issues/{pull.number}/events", list[replies.Event])
        return [event for event in events if event.event in ("closed", "reopened")]

    def _pulls(self, branch: str) -> list[replies.Pull]:
        """From our branch in this very repository: a fork's branch of the same name is not it."""
        owner = self._slug.partition("/")[0]
        try:
            pulls = self.api.pages("/pulls", list[replies.Pull], state="all", head=f"{owner}:{branch}")
        except Rejected as error:
            raise ReadError(f"cannot list the pull requests of {self._repo}: {error}") from None
        return [p for p in pulls if p.head.ref == branch and p.head.repo and p.head.repo == p.base.repo]

    def _finished(self, ours: Ours) -> Finished:
        pull, marker = ours
        # Some projects land a pull request by pushing a commit, and label it so.
        if pull.merged_at or pull.has_label("Merged"):
            return Finished(ours, Ending.MERGED)
        if pull.has_label(RETRY_LABEL):
            return Finished(ours, Ending.WITHDRAWN)
        key = (
            "closings",
            self._repo.url,
            pull.number,
            pull.created_at,
            pull.closed_at,
            pull.updated_at,
            marker,
        )
        closings = self._session.store.get(key, list[replies.Event])
        if not closings:
            closings = [turn for turn in self.turns(pull) if turn.event == "closed"]
            self._session.store.put(key, closings)
        if marker.withdrawn and len(closings) <= marker.withdrawn:
            return Finished(ours, Ending.WITHDRAWN)
        last = closings[-1] if closings else replies.Event("closed")
        if last.commit_id:
            return Finished(ours, Ending.MERGED)
        if last.actor and last.actor.type == "Bot":
            return Finished(ours, Ending.BOUNCED)
        return Finished(ours, Ending.REFUSED)

    def _branch(self, head: str, base: str, finished_heads: Collection[str]) -> Branch:
        compared = self._compare(base, head)
        if compared is None or len(compared.commits) < compared.ahead_by:
            return Branch(head, foreign=(head,))
        ahead = {commit.sha: commit for commit in compared.commits}
        own = {sha for sha, c in ahead.items() if is_own_commit(c.commit.message, c.commit.tree.sha)}
        over = _with_ancestors(finished_heads, ahead)
        others = [commit for sha, commit in ahead.items() if sha not in own and sha not in over]
        merges = {c.sha: parent for c in others if (parent := self._merged_cleanly_into(c, ahead))}
        tips = [head]
        while tips[-1] in merges:
            tips.append(merges[tips[-1]])
        foreign = tuple(commit.sha for commit in others if commit.sha not in merges)
        return Branch(
            head,
            fork=compared.merge_base_commit.sha,
            tree=ahead[head].commit.tree.sha if head in ahead else "",
            ahead=bool(ahead),
            behind=compared.behind_by > 0,
            files={file.filename: file.sha for file in compared.files},
            tips=tuple(tips),
            foreign=foreign,
            orphaned=_has_lost_base(own, finished_heads, ahead)
            and set(foreign) <= _with_ancestors(own, ahead),
        )

    def _merged_cleanly_into(self, commit: replies.Commit, ahead: Collection[str]) -> str | None:
        """The branch's side of a merge of the base, if the merge holds what git makes of it and no more."""
        own = [parent.sha for parent in commit.parents if parent.sha in ahead]
        base = [parent.sha for parent in commit.parents if parent.sha not in ahead]
        if len(own) != 1 or len(base) != 1:
            return None
        before, after = self._compare(base[0], own[0]), self._compare(base[0], commit.sha)
        if before is None or after is None or len(before.files) >= _COMPARE_FILES:
            return None
        paths = {file.filename for file in before.files}
        if any(file.filename not in paths or file.status != "modified" for file in after.files):
            return None
        clone = self._session.clone(self._repo)
        for path in paths:
            commits = (own[0], before.merge_base_commit.sha, base[0], commit.sha)
            try:
                ours, ancestor, theirs, result = (clone.read(sha, path) or b"" for sha in commits)
            except NotAFile:
                return None
            timeout = self._session.settings.git_timeout
            if result != (ours if theirs == ancestor else merged(ours, ancestor, theirs, timeout)):
                return None
        return own[0]

    def _compare(self, base: str, head: str) -> replies.Comparison | None:
        """None if the two have nothing in common."""

        def ask() -> replies.Comparison | None:
            path = f"/compare/{base}...{head}"
            whole = self.api.find(path, replies.Comparison, per_page=100)
            for page in range(2, _COMPARE_PAGES + 1):
                if whole and len(whole.commits) < whole.ahead_by:
                    whole.commits += self.api.get(path, replies.Comparison, per_page=100, page=page).commits
            return whole

        return self._session.store.remember(("compare", self._repo.url, base, head), replies.Comparison, ask)


class Inspectors:
    """One inspector for each repository, so that what it has learnt serves every watch of a run."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_repo: dict[Repo, Inspector] = {}

    def of(self, repo: Repo) -> Inspector:
        if repo not in self._by_repo:
            self._by_repo[repo] = Inspector(self._session, repo)
        return self._by_repo[repo]


def _has_lost_base(
    own: set[str], finished_heads: Collection[str], ahead: Mapping[str, replies.Commit]
) -> bool:
    """We commit only on top of the base, or of what grew from our commits or a finished pull request.

    So any other parent that the base lacks was the base's once, and must not come back with a merge.
    """
    roots = own.union(finished_heads)
    parents = {parent.sha for sha in own for parent in ahead[sha].parents if parent.sha in ahead}
    return any(roots.isdisjoint(_with_ancestors([sha], ahead)) for sha in parents - roots)


def _with_ancestors(heads: Collection[str], commits: Mapping[str, replies.Commit]) -> set[str]:
    found, queue = set(), list(heads)
    for sha in queue:
        if sha in commits and sha not in found:
            found.add(sha)
            queue += [parent.sha for parent in commits[sha].parents]
    return found

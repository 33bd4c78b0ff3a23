"""Reads whose commits a pull request's branch holds, and how it stands to the base."""

from collections.abc import Collection, Mapping

from driftbot._config.repos import Repo
from driftbot._git.clone import NotAFile
from driftbot._git.merge import merged
from driftbot._github import replies
from driftbot._github.api import Api, Rejected
from driftbot._github.rejections import RejectionCause
from driftbot._session import Session
from driftbot._util.errors import ReadError
from driftbot._util.retrying import retry
from driftbot._writer.marker import is_own_commit
from driftbot._writer.state import Branch

_COMPARE_PAGES = 20
# GitHub lists no more files than this in a comparison.
_COMPARE_FILES = 300


class NotCompared(ReadError):
    """GitHub has given up on a comparison. That says nothing about whose the commits are."""


class Branches:
    """Compares branches of one repository with their bases."""

    def __init__(self, session: Session, repo: Repo, api: Api) -> None:
        self._session = session
        self._repo = repo
        self._api = api

    def read(self, head: str, base: str, finished_heads: Collection[str]) -> Branch:
        """`finished_heads` are the last commits of the branch's finished pull requests."""
        compared = self._compare(base, head)
        if compared is None or len(compared.commits) < compared.ahead_by:
            return Branch(head, foreign=(head,))
        ahead = {commit.sha: commit for commit in compared.commits}
        own = {sha for sha, c in ahead.items() if is_own_commit(c.commit.message, c.commit.tree.sha)}
        finished = _with_ancestors(finished_heads, ahead)
        # A clean merge of the base leads back to the branch's commit before it.
        merges: dict[str, str] = {}
        foreign = []
        for sha, commit in ahead.items():
            if sha in own or sha in finished:
                continue
            if parent := self._merged_cleanly_into(commit, ahead):
                merges[sha] = parent
            else:
                foreign.append(sha)
        tips = [head]
        while tips[-1] in merges:
            tips.append(merges[tips[-1]])
        has_own_merge = any(len(ahead[sha].parents) > 1 for sha in own)
        only_below_ours = set(foreign) <= _with_ancestors(own, ahead)
        return Branch(
            head,
            fork=compared.merge_base_commit.sha,
            tree=ahead[head].commit.tree.sha if head in ahead else "",
            message=ahead[tips[-1]].commit.message if tips[-1] in ahead else "",
            ahead=bool(ahead),
            behind=compared.behind_by > 0,
            files={file.filename: file.sha for file in compared.files},
            tips=tuple(tips),
            single=len(own) == 1 and not finished,
            rebases_wrongly=has_own_merge or bool(finished - {tips[-1]}),
            foreign=tuple(foreign),
            orphaned=only_below_ours and _has_lost_base(own, finished_heads, ahead),
        )

    def _merged_cleanly_into(self, commit: replies.CommitReply, ahead: Collection[str]) -> str | None:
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
        commits = (own[0], before.merge_base_commit.sha, base[0], commit.sha)
        clone.load((sha, path) for sha in commits for path in paths)
        for path in paths:
            try:
                ours, ancestor, theirs, result = (clone.read(sha, path) or b"" for sha in commits)
            except NotAFile:
                return None
            timeout = self._session.settings.git_timeout
            expected = ours if theirs == ancestor else merged(ours, ancestor, theirs, timeout)
            if result != expected:
                return None
        return own[0]

    def _compare(self, base: str, head: str) -> replies.CommitRange | None:
        """None if the two have nothing in common."""

        def ask() -> replies.CommitRange | None:
            return retry(lambda: self._ask(f"/compare/{base}...{head}"), on=NotCompared)

        return self._session.store.remember(("compare", self._repo.url, base, head), replies.CommitRange, ask)

    def _ask(self, path: str) -> replies.CommitRange | None:
        try:
            whole = self._api.get(path, replies.CommitRange, per_page=100)
            for page in range(2, _COMPARE_PAGES + 1):
                if len(whole.commits) < whole.ahead_by:
                    whole.commits += self._api.get(path, replies.CommitRange, per_page=100, page=page).commits
        except Rejected as error:
            if error.cause is RejectionCause.NO_COMMON_ANCESTOR:
                return None
            if error.status == 422:
                raise NotCompared(str(error)) from None
            raise
        return whole


def _has_lost_base(
    own: set[str], finished_heads: Collection[str], ahead: Mapping[str, replies.CommitReply]
) -> bool:
    """We commit only on top of the base, or of what grew from our commits or a finished pull request.

    So any other parent that the base lacks was the base's once, and must not come back with a merge.
    """
    roots = own.union(finished_heads)
    parents = {parent.sha for sha in own for parent in ahead[sha].parents if parent.sha in ahead}
    return any(roots.isdisjoint(_with_ancestors([sha], ahead)) for sha in parents - roots)


def _with_ancestors(heads: Collection[str], commits: Mapping[str, replies.CommitReply]) -> set[str]:
    found, queue = set(), list(heads)
    for sha in queue:
        if sha in commits and sha not in found:
            found.add(sha)
            queue += [parent.sha for parent in commits[sha].parents]
    return found

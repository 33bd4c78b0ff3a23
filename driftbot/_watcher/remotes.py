"""Finds revisions on their servers, and fetches many at once."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from msgspec import Struct

from driftbot._config.repos import Repo
from driftbot._config.schema import DEFAULT_BRANCH, Config
from driftbot._git.refs import GitRef, RefKind
from driftbot._session import Session, side_by_side
from driftbot._util import limits
from driftbot._util.errors import DriftbotError, NoSuchCommit, ReadError
from driftbot._util.names import is_among, is_branch, is_glob, natural
from driftbot._watcher.revisions import RemoteRevision, Revision

if TYPE_CHECKING:
    from driftbot._git.clone import Clone


class Want(Struct, frozen=True):
    """Files that will be read soon."""

    repo: Repo
    revisions: Callable[[], Iterable[Revision]]
    """Finding them may cost a request, so it is done beside the work on other repositories."""
    paths: tuple[str, ...]

    @classmethod
    def of(cls, revision: Revision, paths: tuple[str, ...] = ()) -> "Want":
        """Files of a revision that is known already."""
        return cls(revision.repo, lambda: [revision], paths)


class Remotes:
    """The repositories that one run reads over the network."""

    def __init__(self, session: Session, config: Config | None = None) -> None:
        """With a config, a glob never matches a branch that driftbot's pull requests come from."""
        self.session = session
        self._config = config
        self._matches: dict[tuple[Repo, str], list[str]] = {}
        self._default_branches: dict[Repo, str] = {}
        self._followers: dict[Repo, Repo] = {}
        for watch in config.watch if config else ():
            for upstream in watch.upstream:
                self._followers.setdefault(upstream.repo, watch.repo)

    def at(self, repo: Repo, ref: GitRef) -> RemoteRevision:
        return RemoteRevision(repo, ref, self._clone(repo))

    def branch(self, repo: Repo, name: str) -> RemoteRevision:
        return self.at(repo, GitRef(RefKind.BRANCH, name))

    def tag_or_commit(self, repo: Repo, name: str) -> RemoteRevision:
        return self.at(repo, GitRef.tag_or_commit(name))

    def tags(self, repo: Repo, prefixes: Sequence[str]) -> list[str]:
        """The names of the tags that start with one of the prefixes."""
        return self._clone(repo).tags(prefixes)

    def branches(
        self, repo: Repo, patterns: Sequence[str], exclude: Sequence[str] = ()
    ) -> list[RemoteRevision]:
        """The branches that a list of names and globs stands for, less those that `exclude` matches."""
        found = []
        for pattern in patterns:
            if pattern == DEFAULT_BRANCH:
                found.append(self.default_branch(repo))
            elif is_glob(pattern):
                found += self._matching(repo, pattern)
            else:
                found.append(pattern)
        names = [name for name in dict.fromkeys(found) if not is_among(name, exclude)]
        if found and not names:
            raise ReadError(f"`exclude` leaves no branch of {repo}@{', '.join(patterns)}")
        if len(names) > limits.BRANCHES:
            raise ReadError(
                f"{repo}: {len(names)} branches match, and one list may have {limits.BRANCHES} at most"
            )
        return [self.branch(repo, name) for name in names]

    def default_branch(self, repo: Repo) -> str:
        if repo not in self._default_branches:
            self._default_branches[repo] = self._ask_default_branch(repo)
        return self._default_branches[repo]

    def _ask_default_branch(self, repo: Repo) -> str:
        clone = self._clone(repo)
        if name := clone.default_branch():
            return name
        names = clone.branches()
        if len(names) == 1:
            return names[0]
        raise NoSuchCommit(f"{repo} names no default branch; list its `branches` in the config")

    def prefetch(self, wants: Iterable[Want]) -> None:
        """Fetch the repositories side by side, each in one go. A fault shows when the file is read."""
        by_repo: dict[Repo, list[Want]] = {}
        for want in wants:
            by_repo.setdefault(want.repo, []).append(want)
        self.session.progress(f"reading {', '.join(map(str, list(by_repo)[:4]))}")
        side_by_side(lambda repo: self._prefetch(repo, by_repo[repo]), by_repo)

    def _prefetch(self, repo: Repo, wants: Iterable[Want]) -> None:
        paths: dict[RemoteRevision, list[str]] = {}
        for want in wants:
            with suppress(DriftbotError):
                for revision in want.revisions():
                    if isinstance(revision, RemoteRevision):
                        paths.setdefault(revision, []).extend(want.paths)
        if not paths:
            return
        clone = self._clone(repo)
        with suppress(DriftbotError):
            clone.fetch(revision.ref for revision in paths)
        files = []
        for revision, wanted in paths.items():
            with suppress(DriftbotError):
                files += [(revision.commit, path) for path in wanted]
        clone.load(files)

    def _clone(self, repo: Repo) -> "Clone":
        """Where an App is not installed on an upstream, it signs in as it does for the target."""
        return self.session.clone(repo, visitor_from=self._followers.get(repo))

    def _matching(self, repo: Repo, glob: str) -> list[str]:
        if (repo, glob) not in self._matches:
            names = [name for name in self._clone(repo).branches() if fnmatchcase(name, glob)]
            usable = [name for name in names if is_branch(name) and not self._is_own(repo, name)]
            self._matches[repo, glob] = sorted(usable, key=natural)
        if not self._matches[repo, glob]:
            raise ReadError(f"no branch matches {repo}@{glob}; correct the list of branches")
        return self._matches[repo, glob]

    def _is_own(self, repo: Repo, branch: str) -> bool:
        return self._config is not None and self._config.is_own_branch(repo, branch)

"""The `CommitSource` of a repository on a server."""

from collections.abc import Callable, Collection
from typing import TypeVar

from driftbot._git.bare import BareRepository
from driftbot._git.cache import GitCache
from driftbot._git.command import GitFailed
from driftbot._git.objects import GitObjects
from driftbot._git.server import GitServer
from driftbot._util import limits

T = TypeVar("T")

_FIRST_DEPTH = 100


class RemoteCommits:
    """A blobless copy of a server's history in the cache. Nothing is fetched until it is needed.

    The trees come with the commits, since a treeless copy would cost a fetch for each commit.
    """

    def __init__(self, name: str, tip: str, server: GitServer, cache: GitCache, *, whole: bool) -> None:
        self.name = name
        self.has_fixed_depth = not whole
        self._tip = tip
        self._server = server
        self._cache = cache
        self._depth = None if whole else min(_FIRST_DEPTH, limits.RECENT_COMMITS)
        self._is_tidy = False

    def tip(self) -> str | None:
        return self._tip

    def prefix(self) -> str:
        return ""

    def use(self, work: Callable[[GitObjects], T]) -> T:
        def with_commits(bare: BareRepository) -> T:
            try:
                return work(bare)
            except GitFailed:
                self._fetch(bare)
            return work(bare)

        result = self._cache.use(with_commits, tidy=not self._is_tidy)
        self._is_tidy = True
        return result

    def deepen(self) -> bool:
        if self._depth in (None, limits.RECENT_COMMITS):
            return False
        self._depth = limits.RECENT_COMMITS
        self._cache.use(self._fetch)
        return True

    def sizes(self, shas: Collection[str]) -> dict[str, int]:
        return self._cache.use(lambda bare: self._server.fetch_blobs(bare, shas))

    def contents(self, shas: Collection[str]) -> dict[str, bytes]:
        return self._cache.use(lambda bare: bare.contents(self._server.fetch_blobs(bare, shas)))

    def _fetch(self, bare: BareRepository) -> None:
        self._server.fetch_history(bare, self._tip, self._depth)

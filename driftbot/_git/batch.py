"""Many files of one commit, which have been fetched together."""

from collections.abc import Callable, Collection, Mapping, Sequence

from driftbot._git.tree_entry import TreeEntry
from driftbot._util import limits
from driftbot._util.errors import BadFile

_WINDOW_BYTES = 8 * 2**20


class Batch:
    """Gives the files quickly when they are read in order, and holds only a few megabytes at a time."""

    def __init__(
        self,
        entries: Sequence[TreeEntry],
        sizes: Mapping[str, int],
        load: Callable[[Collection[str]], dict[str, bytes]],
    ) -> None:
        """`sizes` has the size of each entry's blob, and `load` takes blobs out of the cache."""
        self.paths = {entry.path: position for position, entry in enumerate(entries)}
        self._shas = [entry.sha for entry in entries]
        self._sizes = sizes
        self._load = load
        self._window: dict[str, bytes] = {}

    def read(self, path: str) -> bytes:
        """One of `paths`."""
        position = self.paths[path]
        sha = self._shas[position]
        if self._sizes[sha] > limits.SOURCE_BYTES:
            raise BadFile(f"will not read {path}: a file may have {limits.SOURCE_BYTES:,} bytes at most")
        if sha not in self._window:
            self._window = self._load(self._next_blobs(position))
        return self._window[sha]

    def _next_blobs(self, first: int) -> set[str]:
        shas = {self._shas[first]}
        total = self._sizes[self._shas[first]]
        for sha in self._shas[first + 1 :]:
            total += self._sizes[sha]
            if total > _WINDOW_BYTES:
                break
            shas.add(sha)
        return shas

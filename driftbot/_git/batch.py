"""Many blobs that are read one after another."""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Generic, TypeVar

from driftbot._util import limits
from driftbot._util.errors import BadFile

Name = TypeVar("Name", bound=Hashable)

_WINDOW_BYTES = 8 * 2**20


class Batch(Generic[Name]):
    """Gives the blobs quickly when they are read in order, and holds only a few megabytes at a time."""

    def __init__(
        self,
        shas: Mapping[Name, str],
        sizes: Mapping[str, int],
        load: Callable[[Collection[str]], dict[str, bytes]],
    ) -> None:
        """`shas` has each blob by a name, such as its path. `load` takes blobs out of the repository."""
        self.names = {name: position for position, name in enumerate(shas)}
        self._shas = list(shas.values())
        self._sizes = sizes
        self._load = load
        self._window: dict[str, bytes] = {}

    def read(self, name: Name) -> bytes:
        """One of `names`."""
        position = self.names[name]
        sha = self._shas[position]
        if self._sizes[sha] > limits.SOURCE_BYTES:
            raise BadFile(f"will not read {name}: a file may have {limits.SOURCE_BYTES:,} bytes at most")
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

"""The folder in the cache that holds what has been fetched from one repository."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from driftbot._git.bare import BareRepository
from driftbot._git.command import GitFailed
from driftbot._local.process_lock import locked
from driftbot._util import log
from driftbot._util.errors import ReadError

T = TypeVar("T")

# Each fetch of something new adds a pack. Starting afresh is cheaper than git's gc, and bounds the size.
_MOST_PACKS = 150


class GitCache:
    """Lends its folder to one process at a time, and replaces it when it is damaged or has grown."""

    def __init__(self, cache: Path, name: str, timeout: float) -> None:
        self._cache = cache
        self._bare = BareRepository(cache / "git" / name, timeout)
        self._spare = BareRepository(cache / "git" / f"{name}.new", timeout)

    def use(self, work: Callable[[BareRepository], T], *, tidy: bool = False) -> T:
        """Do `work`. If git fails in a folder that was there before, do it again in a new one.

        With `tidy`, a folder that has too many packs is not tried at all.
        """
        # The lock is named after the folder, since one repository has many spellings.
        with locked(self._cache, f"git/{self._bare.folder.name}"):
            try:
                return self._use(work, tidy)
            except OSError as error:
                raise ReadError(f"cannot use the cache {self._bare.folder}: {error.strerror}") from None

    def _use(self, work: Callable[[BareRepository], T], tidy: bool) -> T:
        is_overgrown = tidy and self._bare.count_packs() > _MOST_PACKS
        if self._bare.exists() and not is_overgrown:
            try:
                return work(self._bare)
            except GitFailed as error:
                log.info("trying a new cache folder", folder=self._bare.folder, cause=error)
        return self._start_afresh(work)

    def _start_afresh(self, work: Callable[[BareRepository], T]) -> T:
        """The old folder goes only if the work succeeds in a new one, for else the fault was not in it."""
        try:
            self._spare.create()
            result = work(self._spare)
            self._bare.remove()
            self._spare.folder.rename(self._bare.folder)
            return result
        finally:
            self._spare.remove()

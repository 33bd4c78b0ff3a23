"""Locks between processes that share a cache. The system frees them when a process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from driftbot._util.digest import digest
from driftbot._util.errors import ReadError

_PATIENCE = 900


@contextmanager
def locked(cache: Path, name: str) -> Iterator[None]:
    """Wait until no other thread or process holds the lock of this name, and hold it."""
    import filelock

    lock = filelock.FileLock(cache / "locks" / digest(name))
    try:
        lock.acquire(_PATIENCE, poll_interval=0.02)
    except filelock.Timeout:
        raise ReadError(f"another driftbot has been at work on {name} for {_PATIENCE} s") from None
    except OSError as error:
        raise ReadError(f"cannot use the cache {cache}: {error.strerror}; set DRIFTBOT_CACHE_DIR") from None
    try:
        yield
    finally:
        lock.release()

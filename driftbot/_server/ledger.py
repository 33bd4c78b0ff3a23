"""What servers and workers share through Huey's storage: who waits, who is at work, and how it went."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from huey import RedisHuey, SqliteHuey
from huey.constants import EmptyData
from redis import ConnectionPool, RedisError

from driftbot._util import log
from driftbot._util.digest import digest
from driftbot._util.errors import UsageError

QUEUE_FAULTS = (RedisError, sqlite3.Error, OSError)
SWEEP = "sweep"
"""The cause of a run that no event has asked for."""
_LEASE_SECONDS = 15


class Mark(StrEnum):
    """Why a watch is due. The values are part of the keys that a queue stores."""

    OWED = "owed"
    """Its run has started and has not ended."""
    WAITING = "waiting"
    """An event has come, and its run has not started."""


class Record(msgspec.Struct):
    """How the runs of a watch, or of an installed repository, have gone."""

    runs: int = 0
    failed_runs: int = 0
    failures_in_a_row: int = 0
    last_success: float | None = None
    tracked: list[str] | None = None
    config: bytes | None = None
    """An installed repository's own config, which tells the events that concern it."""


def open_huey(queue_url: str | None, cache: Path, config: str) -> Any:
    """Servers with different configs may share a cache, so each has a SQLite file of its own."""
    try:
        if queue_url:
            pool = ConnectionPool.from_url(queue_url, socket_connect_timeout=3, socket_timeout=3)
            return RedisHuey("driftbot", results=False, blocking=False, connection_pool=pool)
        cache.mkdir(parents=True, exist_ok=True)
        return SqliteHuey(
            "driftbot",
            results=False,
            filename=str(cache / f"queue-{digest(config)}.sqlite"),
            fsync=False,
            timeout=3,
        )
    except ValueError:
        raise UsageError("DRIFTBOT_QUEUE_URL must be a redis://, rediss:// or unix:// address") from None
    except (sqlite3.Error, OSError) as error:
        raise UsageError(f"cannot open the queue in {cache}: {error}; the folder is safe to delete") from None


class Ledger:
    """The marks and records of all watches. Marks outlive a killed worker, and the next job takes them up."""

    def __init__(self, huey: Any, cache: Path, config: str) -> None:
        self._config = config
        self._storage = huey.storage
        self._redis = huey.storage.conn if isinstance(huey, RedisHuey) else None
        self._cache = cache

    def mark(self, watch: str, cause: str) -> bool:
        """Have the watch wait for a run. False if it does already."""
        key = f"{Mark.WAITING}:{watch}"
        if earlier := self._get(key):  # A read is cheaper than a write that is turned down.
            if earlier.decode() != SWEEP or cause == SWEEP:
                return False
            # An event does not wait for the sweep's turn.
            self._storage.put_data(key, cause.encode())
            return True
        return bool(self._storage.put_if_empty(key, cause.encode()))

    def marked(self, mark: Mark) -> list[str]:
        return list(self._all(mark))

    def due(self) -> dict[str, str]:
        """The watches that have either mark, each with its cause. Those that are owed a run come first."""
        marks = self._all(Mark.OWED) | self._all(Mark.WAITING)
        return {watch: cause.decode() for watch, cause in marks.items()}

    def start(self, watch: str) -> str | None:
        """The cause of the run that is due, if one is. An event from now on makes the watch wait again."""
        waiting, owed = f"{Mark.WAITING}:{watch}", f"{Mark.OWED}:{watch}"
        cause = self._get(waiting) or self._get(owed)
        if not cause:
            return None
        self._storage.put_data(owed, cause)
        self._storage.delete_data(waiting)
        return cause.decode()

    def finish(self, watch: str, record: Record | None = None) -> None:
        if record:
            self.keep(watch, record)
        self._storage.delete_data(f"{Mark.OWED}:{watch}")

    def keep(self, watch: str, record: Record) -> None:
        self._storage.put_data(f"record:{watch}", msgspec.json.encode(record))

    def forget(self, watch: str) -> None:
        self._storage.delete_data(f"record:{watch}")

    def record(self, watch: str) -> Record:
        return msgspec.json.decode(self._get(f"record:{watch}") or b"{}", type=Record)

    def records(self) -> dict[str, Record]:
        stored = self._all("record")
        return {watch: msgspec.json.decode(value, type=Record) for watch, value in stored.items()}

    @contextlib.contextmanager
    def claims(self) -> Iterator[Callable[[str], bool]]:
        """Gives a function that claims a watch until the block ends, or says that another worker has it.

        A claim dies with its worker: it is a file lock, or in Redis a lease that a thread renews.
        """
        held: list[Any] = []
        over = threading.Event()

        def claim(watch: str) -> bool:
            lock: Any
            if self._redis:
                lock = self._redis.lock(f"driftbot.claim.{watch}", timeout=_LEASE_SECONDS, thread_local=False)
            else:
                lock = FileLock(self._cache / "locks" / digest("claim", self._config, watch))
            with contextlib.suppress(TimeoutError):
                if lock.acquire(blocking=False):
                    held.append(lock)
                    return True
            return False

        def renew() -> None:
            while not over.wait(_LEASE_SECONDS / 4):
                for lock in tuple(held):
                    try:
                        lock.reacquire()
                    except RedisError as error:
                        log.warning("a claim was not renewed", cause=error)

        if self._redis:
            threading.Thread(target=renew, daemon=True).start()
        try:
            yield claim
        finally:
            over.set()
            for lock in held:
                with contextlib.suppress(RedisError):  # The lease lapses by itself.
                    lock.release()

    def _get(self, key: str) -> bytes | None:
        value = self._storage.peek_data(key)
        return None if value is EmptyData else bytes(value)

    def _all(self, kind: str) -> dict[str, bytes]:
        """What is stored under `kind:WATCH`, by watch."""
        values = {}
        for key, value in self._storage.result_items().items():
            # Redis gives its keys as bytes, and SQLite as text.
            found, _, watch = os.fsdecode(key).partition(":")
            if found == kind:
                values[watch] = bytes(value)
        return values

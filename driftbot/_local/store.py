"""Answers kept on disk. Losing one costs a request and nothing else."""

import contextlib
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from driftbot import __version__
from driftbot._util import log
from driftbot._util.digest import digest

T = TypeVar("T")
Asked = TypeVar("Asked")

_DAY = 86400
_KEPT = 14 * _DAY
_CHECKSUM_BYTES = 4


class Store:
    """Values by key, kept for two weeks as plain data. A damaged one counts as missing."""

    def __init__(self, cache: Path) -> None:
        self._folder = cache / "answers"

    def get(self, key: object, kind: type[T]) -> T | None:
        try:
            stored = self._path(key).read_bytes()
            checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum != _checksum(data):
                return None
            return msgspec.msgpack.decode(data, type=kind)
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, key: object, value: object) -> None:
        try:
            data = msgspec.msgpack.encode(value)
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(_checksum(data) + data)
            Path(draft.name).replace(self._path(key))
            self._forget_old()
        except (OSError, UnicodeError) as error:
            log.debug("an answer was not cached", cause=error)

    def remember(self, key: object, kind: type[T], ask: Callable[[], Asked]) -> T | Asked:
        """The stored answer, else a new one. None is never stored."""
        if (stored := self.get(key, kind)) is not None:
            return stored
        if (answer := ask()) is not None:
            self.put(key, answer)
        return answer

    def _path(self, key: object) -> Path:
        return self._folder / digest(__version__, key)

    def _forget_old(self) -> None:
        """Once a day, delete the old answers, and any draft that a full disk left behind."""
        stamp = self._folder / "tidied"
        if stamp.exists() and stamp.stat().st_mtime > time.time() - _DAY:
            return
        stamp.touch()
        for path in self._folder.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _KEPT:
                    path.unlink()


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)

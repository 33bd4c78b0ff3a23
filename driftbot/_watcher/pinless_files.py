"""Remembers the files that were parsed and held no pin, as most workflows and scripts do."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

import driftbot
from driftbot._local.store import Store
from driftbot._util.digest import digest

_PARSERS = ("_formats", "_pins", "_util")
"""The folders whose code decides what a file holds."""


class PinlessFiles:
    """The `File.digest` of each such file that the last search of one place met."""

    def __init__(self, store: Store, place: object) -> None:
        self._store = store
        self._key = "files without pins", place, _stamp_of_the_parsers()
        self.digests = store.get(self._key, frozenset[bytes]) or frozenset()

    def keep(self, digests: frozenset[bytes]) -> None:
        if digests != self.digests:
            self._store.put(self._key, digests)


@cache
def _stamp_of_the_parsers() -> str:
    """A newer driftbot may see a pin where this one sees none, and one from git has the same version."""
    package = Path(driftbot.__file__).parent
    stamps = sorted(stamp for name in _PARSERS for stamp in _stamps_in(str(package / name)))
    # Upgrading a library adds and removes entries of the folder that holds them all.
    libraries = Path(msgspec.__file__).parent.parent.stat().st_mtime_ns
    return digest(stamps, libraries, sys.version)


def _stamps_in(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _stamps_in(entry.path)

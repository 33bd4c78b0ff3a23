"""Finds a repository's locks, and the order in which they are made."""

from collections.abc import Iterable
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from driftbot._formats.listing import Read
from driftbot._locks.interface import Inputs, LockFile, LockTool
from driftbot._locks.registry import tool_for
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile


class FoundLock(NamedTuple):
    """A lock, with its tool and what it is made from."""

    file: LockFile
    data: bytes
    tool: LockTool
    inputs: Inputs

    def encoded(self, text: str) -> bytes:
        """A new text, saved as the old one was."""
        old, encoding = decode(self.data, self.file.path)
        return encoding.encode(text.replace("\n", "\r\n") if "\r\n" in old else text)


def find_locks(paths: Iterable[str], read: Read) -> list[FoundLock]:
    """The locks among these files. Each comes after those that it is made from."""
    found = {}
    for path in sorted(paths):
        # A file that is no text is no lock.
        with suppress(BadFile):
            data = read(path) or b""
            lock = LockFile.of(path, data)
            if data and (tool := tool_for(lock)):
                found[path] = FoundLock(lock, data, tool, tool.inputs(lock, read))
    made_from = {path: sorted(found.keys() & lock.inputs.keys() - {path}) for path, lock in found.items()}
    try:
        return [found[path] for path in TopologicalSorter(made_from).static_order()]
    except CycleError:
        return list(found.values())

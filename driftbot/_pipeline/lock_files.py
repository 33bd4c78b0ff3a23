"""Finds the files of a base that may be locks, and reads what the lock tools ask for."""

import threading
from functools import cached_property

from driftbot._formats.listing import Read
from driftbot._formats.locks.names import may_be_made_by_a_tool, possible_locks
from driftbot._git.checkout import GitRefuses
from driftbot._util.errors import BadFile
from driftbot._watcher.revisions import Revision, WorkingRevision


class LockFiles:
    """All the watches of one base share it, so that the base is searched once."""

    def __init__(self, base: Revision) -> None:
        self.base = base
        self._reading = threading.Lock()
        self._files: dict[str, bytes | None] = {}

    @cached_property
    def named_like_locks(self) -> set[str]:
        return possible_locks(self._paths)

    @cached_property
    def made_by_a_tool(self) -> list[str]:
        """Those of them whose content does not speak against it."""
        return [path for path in self.named_like_locks if may_be_made_by_a_tool(path, self._or_nothing(path))]

    def read(self, path: str) -> bytes | None:
        with self._reading:
            if path not in self._files:
                self._files[path] = self._read_file(path) if path in self._paths else None
            return self._files[path]

    @cached_property
    def _paths(self) -> set[str]:
        try:
            return set(self.base.paths())
        except GitRefuses:
            # Its files can be edited all the same, so their locks must be found too.
            assert isinstance(self.base, WorkingRevision)
            return set(self.base.checkout.paths_on_disk())

    @cached_property
    def _read_file(self) -> Read:
        if isinstance(self.base, WorkingRevision):
            return self.base.read
        # One fetch brings most of what the tools will need.
        inputs = ("pyproject.toml", ".in")
        return self.base.files(lambda path: path in self.named_like_locks or path.endswith(inputs)).read

    def _or_nothing(self, path: str) -> bytes:
        """A file that is too large to read, or is a link, is no lock."""
        try:
            return self.read(path) or b""
        except BadFile:
            return b""

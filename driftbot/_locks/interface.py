"""What each lock tool is given, and what it offers."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct, field

from driftbot._formats.listing import Read
from driftbot._formats.locks.packages import LockedPackage
from driftbot._locks.scratch import Machine
from driftbot._util.encoding import decode

Inputs = Mapping[str, tuple[str, ...]]
"""The files that a lock is made from. For each, how the names of the sections that count begin."""

WHOLE_FILE = ("",)


class LockFile(NamedTuple):
    """A file that may be a lock. Its text has plain line feeds, however it was saved."""

    path: str
    text: str

    @classmethod
    def of(cls, path: str, data: bytes) -> "LockFile":
        return cls(path, decode(data, path)[0].replace("\r\n", "\n"))

    @property
    def data(self) -> bytes:
        """What a tool is given."""
        return self.text.encode(errors="surrogateescape")

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def beside(self, name: str) -> str:
        return posixpath.join(self.folder, name)


class LockJob(Struct, frozen=True):
    """One lock to renew."""

    lock: LockFile
    read: Read
    """Gives the repository's files with the edits, and with the locks that have been renewed so far."""
    read_unedited: Read
    machine: Machine
    upgrades: Sequence[str] = ()
    """The packages that move up as far as they can. Any other stays, unless it has to move."""
    hidden: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For some packages, the versions that must not be chosen."""
    pythons: Sequence[str] = ()
    """The Pythons that the project tests, the oldest first."""


class LockTool(Protocol):
    """One program that writes locks."""

    def takes(self, lock: LockFile) -> bool:
        """Whether this tool wrote the file."""

    def inputs(self, lock: LockFile, read: Read) -> Inputs:
        """As many as can be told. A damaged lock is no error here."""

    def packages(self, lock: LockFile) -> list[LockedPackage]: ...

    def command(self, lock: LockFile, read: Read, upgrades: Sequence[str]) -> str:
        """What a person would run at the top of the repository, to do what `renew` does."""

    def renew(self, job: LockJob) -> str:
        """The lock's new text. Raises `CannotRenew`, or `ReadError`."""

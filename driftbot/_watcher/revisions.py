"""A repository's files at one moment: on its server, or in a working tree."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol
from urllib.parse import quote

from msgspec import Struct

from driftbot._config.repos import Repo
from driftbot._formats.listing import Read
from driftbot._git.checkout import Checkout, GitRefuses
from driftbot._git.refs import GitRef, RefKind
from driftbot._util import log

if TYPE_CHECKING:
    from driftbot._git.clone import Clone


class Files(Struct, frozen=True):
    """Some of a revision's files."""

    paths: Collection[str]
    read: Read
    """It is quick for `paths`, and reads any other file of the revision too."""


class Revision(Protocol):
    """One state of a repository. Nothing is read until it is asked for. A failed read raises `ReadError`."""

    @property
    def repo(self) -> Repo: ...

    @property
    def ref(self) -> GitRef:
        """The branch, tag or commit that it is, or stands for."""

    @property
    def label(self) -> str:
        """What errors call it."""

    @property
    def commit(self) -> str:
        """It is empty for a working tree that has none."""

    @property
    def link(self) -> str | None:
        """Its page on the web, if it has one."""

    def read(self, path: str) -> bytes | None:
        """The file at the path, or None if there is none."""

    def paths(self) -> Collection[str]:
        """All its plain files."""

    def files(self, is_wanted: Callable[[str], bool]) -> Files:
        """The plain files whose paths are wanted. Symlinks and submodules are passed over."""

    def submodule(self, path: str) -> str | None:
        """The commit that it records for the submodule at the path, or None if there is none."""


def is_same_ref(one: Revision, other: Revision) -> bool:
    """It is true of a working tree and the branch that it stands for."""
    return one.repo == other.repo and one.ref == other.ref


@dataclass(frozen=True)
class RemoteRevision:
    """A branch, a tag or a commit on the repository's server."""

    repo: Repo
    ref: GitRef
    clone: "Clone" = field(compare=False)

    @property
    def label(self) -> str:
        return f"{self.repo}@{self.ref.name}"

    @property
    def commit(self) -> str:
        return self.clone.commit(self.ref)

    @property
    def link(self) -> str | None:
        if not self.repo.slug:
            return None
        if self.ref.kind is RefKind.TAG:
            return f"{self.repo.page}/releases/tag/{quote(self.ref.name)}"
        return f"{self.repo.page}/commit/{self.commit}"

    def read(self, path: str) -> bytes | None:
        return self.clone.read(self.commit, path)

    def paths(self) -> Collection[str]:
        return self.clone.paths(self.commit)

    def files(self, is_wanted: Callable[[str], bool]) -> Files:
        batch = self.clone.fetch_files(self.commit, is_wanted)

        def read(path: str) -> bytes | None:
            return batch.read(path) if path in batch.names else self.read(path)

        return Files(batch.names, read)

    def submodule(self, path: str) -> str | None:
        return self.clone.submodule(self.commit, path)


class WorkingRevision(Struct, frozen=True, dict=True):
    """A working tree that stands for a base branch, with all that has not been committed."""

    repo: Repo
    ref: GitRef
    checkout: Checkout

    @property
    def label(self) -> str:
        return f"{self.repo}@{self.ref.name} (checkout)"

    @cached_property
    def commit(self) -> str:
        try:
            return self.checkout.commit() or ""
        except GitRefuses as error:
            # The files can be planned and edited all the same, as root must in a container.
            log.warning("the checkout's commit is not known", cause=error)
            return ""

    @property
    def link(self) -> None:
        return None

    def read(self, path: str) -> bytes | None:
        return self.checkout.read(path)

    def paths(self) -> Collection[str]:
        return self._paths

    @cached_property
    def _paths(self) -> Collection[str]:
        return tuple(self.checkout.paths())

    def files(self, is_wanted: Callable[[str], bool]) -> Files:
        return Files(list(filter(is_wanted, self.paths())), self.read)

    def submodule(self, path: str) -> str | None:
        return self.checkout.submodules().get(path)

"""A repository's files at one moment: on its server, or in a working tree."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from driftbot._config.repos import Repo
from driftbot._local.checkout import Checkout
from driftbot._remote.clone import Clone


class Revision(Protocol):
    """One state of a repository. Nothing is read until it is asked for. A failed read raises `ReadError`."""

    @property
    def repo(self) -> Repo: ...

    @property
    def name(self) -> str:
        """What comments and reports call it."""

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


@dataclass(frozen=True)
class RemoteRevision:
    """A branch on the repository's server, or one commit there."""

    repo: Repo
    name: str
    clone: Clone = field(compare=False)
    fixed_commit: str | None = None

    @property
    def label(self) -> str:
        return f"{self.repo}@{self.name}"

    @property
    def commit(self) -> str:
        return self.fixed_commit or self.clone.head(self.name)

    @property
    def link(self) -> str | None:
        if not self.repo.slug:
            return None
        return f"{self.repo.url.removesuffix('.git')}/commit/{self.commit}"

    def read(self, path: str) -> bytes | None:
        return self.clone.read(self.commit, path)


@dataclass(frozen=True)
class WorkingRevision:
    """A working tree that stands for a base branch, with all that has not been committed."""

    repo: Repo
    name: str
    checkout: Checkout

    @property
    def label(self) -> str:
        return f"{self.repo}@{self.name} (checkout)"

    @cached_property
    def commit(self) -> str:
        return self.checkout.commit() or ""

    @property
    def link(self) -> None:
        return None

    def read(self, path: str) -> bytes | None:
        return self.checkout.read(path)

"""A shallow, blobless copy of one repository in the cache."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from driftbot._config.repos import Repo
from driftbot._config.settings import Settings
from driftbot._local.bare import BareRepository
from driftbot._local.bare import blob_id as blob_id
from driftbot._local.git import GitFailed
from driftbot._local.git_cache import GitCache
from driftbot._local.locks import digest
from driftbot._local.tree_entry import TreeEntry
from driftbot._remote.git_server import GitServer, Renew
from driftbot._util import limits
from driftbot._util.errors import ReadError

_NO_REF = re.compile(r"couldn't find remote ref refs/heads/([^\s;]+)")
_NO_OBJECT = re.compile("not our ref|unadvertised object|no such remote ref")

_File = tuple[str, str]
"""A commit and a path."""


class Blob(NamedTuple):
    """A file's content, with git's name and mode for it."""

    sha: str
    mode: str
    data: bytes


class NoSuchCommit(ReadError):
    """The server does not have the commit."""


class NotAFile(ReadError):
    """What stands at the path is no plain file, or is too large to read."""


class Clone:
    """The branches and files of one repository. It remembers what it has read, so each run makes its own."""

    def __init__(self, repo: Repo, settings: Settings, renew: Renew) -> None:
        self._repo = repo
        self._server = GitServer(repo, settings, renew)
        self._cache = GitCache(settings.cache, repo, settings.git_timeout)
        self._heads: dict[str, str | ReadError] = {}
        self._files: dict[_File, Blob | ReadError | None] = {}
        self._branches: list[str] | ReadError | None = None

    def branches(self) -> list[str]:
        """Every branch's name. That is costly in a large repository, so only globs ask."""
        if self._branches is None:
            try:
                self._branches = self._cache.use(self._server.branches)
            except ReadError as error:
                self._branches = error
        if isinstance(self._branches, ReadError):
            raise ReadError(f"cannot list the branches of {self._repo}: {self._branches}")
        return self._branches

    def default_branch(self) -> str | None:
        return self._cache.use(self._server.default_branch)

    def fetch(self, branches: Iterable[str]) -> None:
        """Fetch in one go those that have not been. `head` tells how each fared."""
        wanted = [branch for branch in dict.fromkeys(branches) if branch not in self._heads]
        if not wanted:
            return
        try:
            self._heads |= self._cache.use(partial(self._fetch_heads, wanted), tidy=True)
        except ReadError as error:
            self._heads |= dict.fromkeys(wanted, error)

    def head(self, branch: str) -> str:
        self.fetch([branch])
        head = self._heads[branch]
        if isinstance(head, ReadError):
            raise ReadError(f"cannot read {self._repo}@{branch}: {head}")
        return head

    def load(self, files: Iterable[_File]) -> None:
        """Read these (commit, path) pairs, with one fetch for all. `blob` tells how each fared."""
        wanted = [file for file in dict.fromkeys(files) if file not in self._files]
        if not wanted:
            return
        try:
            self._files |= self._cache.use(partial(self._read_files, wanted))
        except ReadError as error:
            self._files |= dict.fromkeys(wanted, error)

    def blob(self, commit: str, path: str) -> Blob | None:
        """None means that the commit has no such file, never that it could not be read."""
        self.load([(commit, path)])
        blob = self._files[commit, path]
        if isinstance(blob, ReadError):
            raise type(blob)(f"cannot read {self._repo} {path} at {commit[:12]}: {blob}")
        return blob

    def read(self, commit: str, path: str) -> bytes | None:
        blob = self.blob(commit, path)
        return blob.data if blob else None

    def _fetch_heads(self, branches: list[str], bare: BareRepository) -> dict[str, str | ReadError]:
        # Local names are digests, since `a` and `a/b` cannot both be refs.
        local = {branch: f"refs/driftbot/{digest(branch)}" for branch in branches}
        heads: dict[str, str | ReadError] = {}
        while local:
            try:
                self._server.fetch_commits(bare, [f"+refs/heads/{b}:{name}" for b, name in local.items()])
                return heads | dict(zip(local, bare.commits(local.values()), strict=True))
            except GitFailed as error:
                # git stops at the first ref that is missing, so the others are asked for again.
                missing = _NO_REF.search(str(error))
                if not missing or missing[1] not in local:
                    raise
                del local[missing[1]]
                heads[missing[1]] = ReadError("there is no such branch; correct the list of branches")
        return heads

    def _read_files(self, files: list[_File], bare: BareRepository) -> dict[_File, Blob | NotAFile | None]:
        by_commit: dict[str, list[str]] = {}
        for commit, path in files:
            by_commit.setdefault(commit, []).append(path)
        entries: dict[_File, TreeEntry] = {}
        for commit, paths in by_commit.items():
            for entry in self._entries(bare, commit, paths):
                entries[commit, entry.path] = entry
        sizes = self._fetch_blobs(bare, {entry.sha for entry in entries.values() if entry.is_plain_file})
        contents = bare.contents({sha: size for sha, size in sizes.items() if size <= limits.SOURCE_BYTES})
        found: dict[_File, Blob | NotAFile | None] = dict.fromkeys(files)
        for file, entry in entries.items():
            found[file] = _blob_of(entry, contents.get(entry.sha))
        return found

    def _entries(self, bare: BareRepository, commit: str, paths: list[str]) -> Iterator[TreeEntry]:
        try:
            return bare.entries(commit, paths)
        except GitFailed:
            self._fetch_commit(bare, commit)
        return bare.entries(commit, paths)

    def _fetch_commit(self, bare: BareRepository, commit: str) -> None:
        try:
            self._server.fetch_commits(bare, [commit])
        except GitFailed as error:
            if _NO_OBJECT.search(str(error)):
                raise NoSuchCommit("there is no such commit") from None
            raise

    def _fetch_blobs(self, bare: BareRepository, shas: Collection[str]) -> dict[str, int]:
        """Fetch those that are not here yet, and give the sizes of all."""
        sizes = bare.sizes(shas)
        if missing := [sha for sha in shas if sha not in sizes]:
            self._server.fetch_blobs(bare, missing)
            sizes = bare.sizes(shas)
        if len(sizes) < len(shas):
            raise GitFailed("the server did not send the file")
        return sizes


def _blob_of(entry: TreeEntry, data: bytes | None) -> Blob | NotAFile:
    if entry.is_symlink:
        return NotAFile("it is a symlink")
    if not entry.is_plain_file:
        return NotAFile("it is a folder or a submodule")
    if data is None:
        return NotAFile(f"a file may have {limits.SOURCE_BYTES:,} bytes at most")
    return Blob(entry.sha, entry.mode, data)

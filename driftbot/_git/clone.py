"""A shallow, blobless copy of one repository in the cache."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from driftbot._config.repos import Repo
from driftbot._config.settings import Settings
from driftbot._git.bare import BareRepository
from driftbot._git.bare import blob_id as blob_id
from driftbot._git.batch import Batch
from driftbot._git.cache import GitCache
from driftbot._git.command import GitFailed
from driftbot._git.refs import GitRef, RefKind
from driftbot._git.remote_commits import RemoteCommits
from driftbot._git.server import Admit, GitServer, Renew
from driftbot._git.tree_entry import TreeEntry
from driftbot._local.store import Store
from driftbot._util import limits, log
from driftbot._util.digest import digest
from driftbot._util.errors import BadFile, NoSuchCommit, ReadError
from driftbot._util.names import SHORT_COMMIT, inside_path, is_branch

T = TypeVar("T")

_NO_REF = re.compile(r"couldn't find remote ref ([^\s;]+)")
_NO_OBJECT = re.compile(r"(?:not our ref|unadvertised object|no such remote ref) ([0-9a-f]{40})")
_MISSING = {
    RefKind.BRANCH: "there is no such branch; correct the list of branches",
    RefKind.TAG: "there is no such tag; `ref` takes tags and full commit ids, and `branches` takes branches",
    RefKind.COMMIT: "there is no such commit",
}

_File = tuple[str, str]
"""A commit and a path."""


class Blob(NamedTuple):
    """A file's content, with git's name and mode for it."""

    sha: str
    mode: str
    data: bytes


class NotAFile(BadFile):
    """What stands at the path is no plain file, or is too large to read."""


class Clone:
    """The refs and files of one repository. It remembers what it has read, so each run makes its own."""

    def __init__(self, repo: Repo, settings: Settings, renew: Renew, admit: Admit | None = None) -> None:
        self._repo = repo
        self._settings = settings
        self._server = GitServer(repo, settings, renew, admit)
        self._cache = GitCache(settings.cache, digest(repo.url), settings.git_timeout)
        self._tag_cache = GitCache(settings.cache, digest(repo.url, "tags"), settings.git_timeout)
        self._store = Store(settings.cache)
        self._commits: dict[GitRef, str | ReadError] = {}
        self._files: dict[_File, Blob | ReadError | None] = {}
        self._names: dict[tuple[str, ...], list[str] | ReadError] = {}

    def branches(self) -> list[str]:
        """Every branch's name. That is costly in a large repository, so only globs ask."""
        return self._listed("branches", partial(self._cache.use, self._server.branches))

    def tags(self, prefixes: Sequence[str]) -> list[str]:
        """The names of the tags that start with one of the prefixes. The server sends no others."""

        def ask() -> list[str]:
            return list(self._tag_cache.use(partial(self._server.tags, prefixes), tidy=True))

        return self._listed("tags", ask, prefixes)

    def find_tags(self, names: Sequence[str]) -> dict[str, str]:
        """The commit of each of these tags that exists, found with one fetch."""
        wanted = [name for name in dict.fromkeys(names) if is_branch(name)]

        def find(bare: BareRepository) -> dict[str, str]:
            there = self._server.tags(wanted, bare)
            return {name: there[name] for name in wanted if name in there}

        try:
            return self._tag_cache.use(find, tidy=True) if wanted else {}
        except ReadError as error:
            raise type(error)(f"cannot list the tags of {self._repo}: {error}") from None

    def default_branch(self) -> str | None:
        return self._cache.use(self._server.default_branch)

    def fetch(self, refs: Iterable[GitRef]) -> None:
        """Fetch in one go those that have not been. `commit` tells how each fared."""
        wanted = []
        for ref in dict.fromkeys(refs):
            self._recall(ref)
            if ref not in self._commits:
                wanted.append(ref)
        if not wanted:
            return
        try:
            self._commits |= self._cache.use(partial(self._fetch_refs, wanted), tidy=True)
        except ReadError as error:
            self._commits |= dict.fromkeys(wanted, error)
        for ref in wanted:
            if not ref.moves and isinstance(self._commits[ref], str):
                self._store.put(self._key(ref), self._commits[ref])

    def commit(self, ref: GitRef) -> str:
        """The commit that the ref leads to. An annotated tag is peeled."""
        self.fetch([ref])
        commit = self._commits[ref]
        if isinstance(commit, ReadError):
            raise type(commit)(f"cannot read {self._repo}@{ref.name}: {commit}")
        return commit

    def head(self, branch: str) -> str:
        return self.commit(GitRef(RefKind.BRANCH, branch))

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
            raise type(blob)(f"cannot read {self._repo} {path} at {commit[:SHORT_COMMIT]}: {blob}")
        return blob

    def read(self, commit: str, path: str) -> bytes | None:
        blob = self.blob(commit, path)
        return blob.data if blob else None

    def submodule(self, commit: str, path: str) -> str | None:
        """The commit that is recorded for the submodule at the path; None if there is none."""
        entries = self._at(commit, lambda bare: list(self._entries(bare, commit, [path])))
        return next((entry.sha for entry in entries if entry.is_submodule), None)

    def paths(self, commit: str) -> list[str]:
        """The commit's plain files. None of them is fetched."""
        entries = self._at(
            commit, lambda bare: self._with_commit(bare, commit, partial(bare.all_entries, commit))
        )
        return [entry.path for entry in entries if entry.is_plain_file]

    def fetch_files(self, commit: str, is_wanted: Callable[[str], bool]) -> Batch[str]:
        """Fetch in one go all the plain files whose paths are wanted."""

        def fetch(bare: BareRepository) -> Batch[str]:
            entries = self._with_commit(bare, commit, partial(bare.all_entries, commit))
            wanted = {}
            for entry in entries:
                if not (entry.is_plain_file and is_wanted(entry.path)):
                    continue
                if inside_path(entry.path) == entry.path:
                    wanted[entry.path] = entry.sha
                else:
                    log.warning(
                        "a file is not read, since its name is not safe to use", file=ascii(entry.path)
                    )
            return Batch(wanted, self._server.fetch_blobs(bare, set(wanted.values())), read)

        def read(shas: Collection[str]) -> dict[str, bytes]:
            return self._at(commit, lambda bare: bare.contents(self._server.fetch_blobs(bare, shas)))

        return self._at(commit, fetch)

    def history(self, commit: str, *, whole: bool) -> RemoteCommits:
        """The commits behind this one: all, or only the newest. Each kind has a folder of its own."""
        name = digest(self._repo.url, "whole history" if whole else "recent history")
        cache = GitCache(self._settings.cache, name, self._settings.git_timeout)
        return RemoteCommits(name, commit, self._server, cache, whole=whole)

    def _at(self, commit: str, work: Callable[[BareRepository], T]) -> T:
        try:
            return self._cache.use(work)
        except ReadError as error:
            raise type(error)(f"cannot read {self._repo} at {commit[:SHORT_COMMIT]}: {error}") from None

    def _listed(self, what: str, ask: Callable[[], list[str]], prefixes: Sequence[str] = ()) -> list[str]:
        key = (what, *prefixes)
        if key not in self._names:
            try:
                self._names[key] = ask()
            except ReadError as error:
                self._names[key] = error
        names = self._names[key]
        if isinstance(names, ReadError):
            raise ReadError(f"cannot list the {what} of {self._repo}: {names}")
        return names

    def _recall(self, ref: GitRef) -> None:
        """A commit that has been fetched before, by this run or an earlier one, needs no request."""
        if ref.moves or ref in self._commits:
            return
        if ref.name in self._commits.values():
            self._commits[ref] = ref.name
        elif commit := self._store.get(self._key(ref), str):
            self._commits[ref] = commit

    def _key(self, ref: GitRef) -> object:
        return "ref", self._repo.url, ref.full_name

    def _fetch_refs(self, refs: list[GitRef], bare: BareRepository) -> dict[GitRef, str | ReadError]:
        # Local names are digests, since `a` and `a/b` cannot both be refs.
        local = {ref: f"refs/driftbot/{digest(ref.full_name)}" for ref in refs}
        commits: dict[GitRef, str | ReadError] = {}
        while local:
            try:
                self._server.fetch_commits(bare, [f"+{ref.full_name}:{name}" for ref, name in local.items()])
                found = bare.commits(local.values())
                no_commit = NoSuchCommit("it names a folder or a file, and no commit")
                return commits | {ref: found.get(name, no_commit) for ref, name in local.items()}
            except GitFailed as error:
                # git stops at the first ref that is missing, so the others are asked for again.
                missing = _missing_ref(error, local)
                if missing is None:
                    raise
                del local[missing]
                commits[missing] = NoSuchCommit(_MISSING[missing.kind])
        return commits

    def _read_files(self, files: list[_File], bare: BareRepository) -> dict[_File, Blob | NotAFile | None]:
        by_commit: dict[str, list[str]] = {}
        for commit, path in files:
            by_commit.setdefault(commit, []).append(path)
        entries: dict[_File, TreeEntry] = {}
        for commit, paths in by_commit.items():
            for entry in self._entries(bare, commit, paths):
                entries[commit, entry.path] = entry
        sizes = self._server.fetch_blobs(
            bare, {entry.sha for entry in entries.values() if entry.is_plain_file}
        )
        contents = bare.contents({sha: size for sha, size in sizes.items() if size <= limits.SOURCE_BYTES})
        found: dict[_File, Blob | NotAFile | None] = dict.fromkeys(files)
        for file, entry in entries.items():
            found[file] = _blob_of(entry, contents.get(entry.sha))
        return found

    def _entries(self, bare: BareRepository, commit: str, paths: list[str]) -> Iterator[TreeEntry]:
        return self._with_commit(bare, commit, partial(bare.entries, commit, paths))

    def _with_commit(self, bare: BareRepository, commit: str, work: Callable[[], T]) -> T:
        """Do `work`. If it fails, fetch the commit and do it again."""
        try:
            return work()
        except GitFailed:
            log.debug("the commit is not in the cache", repo=self._repo, commit=commit)
        try:
            self._server.fetch_commits(bare, [commit])
        except GitFailed as error:
            if _NO_OBJECT.search(str(error)):
                raise NoSuchCommit(_MISSING[RefKind.COMMIT]) from None
            raise
        return work()


def _missing_ref(error: GitFailed, asked: Iterable[GitRef]) -> GitRef | None:
    found = _NO_REF.search(str(error)) or _NO_OBJECT.search(str(error))
    return next((ref for ref in asked if found and ref.full_name == found[1]), None)


def _blob_of(entry: TreeEntry, data: bytes | None) -> Blob | NotAFile:
    if entry.is_symlink:
        return NotAFile("it is a symlink")
    if not entry.is_plain_file:
        return NotAFile("it is a folder or a submodule")
    if data is None:
        return NotAFile(f"a file may have {limits.SOURCE_BYTES:,} bytes at most")
    return Blob(entry.sha, entry.mode, data)

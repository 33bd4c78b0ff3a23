"""A shallow, blobless copy of one repository in the cache."""

import hashlib
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

from driftbot._config.repos import Repo
from driftbot._config.settings import Settings
from driftbot._local.git import GitFailed, run_git
from driftbot._local.locks import digest, locked
from driftbot._remote.github import ATTEMPTS, back_off
from driftbot._util import limits, log
from driftbot._util.errors import ReadError

T = TypeVar("T")

# Each fetch of something new adds a pack. Starting afresh is cheaper than git's gc, and bounds the size.
_MOST_PACKS = 150
_NO_REF = re.compile(r"couldn't find remote ref refs/heads/([^\s;]+)")
_NO_OBJECT = re.compile("not our ref|unadvertised object|no such remote ref")
_NO_ENTRY = re.compile("could not read (Username|Password)|Authentication failed|unable to get password")
_PASSING = re.compile(r"(returned error:|HTTP) (5\d\d|429)|Connection reset|Empty reply from server")
_HELPER = (
    '!f() { test "$1" != get || printf "username=x-access-token\\npassword=%s\\n" "$DRIFTBOT_GIT_TOKEN"; }; f'
)


class Blob(NamedTuple):
    sha: str
    mode: str
    data: bytes


class NoSuchCommit(ReadError):
    pass


class NotAFile(ReadError):
    pass


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class Clone:
    """Remembers what it has read, so each run makes its own."""

    def __init__(self, repo: Repo, settings: Settings, renew: Callable[[str | None], str | None]) -> None:
        """`renew` is given the token that the server turned down, and may have another."""
        self._repo = repo
        self._settings = settings
        self._renew = renew
        self._token = settings.token
        self._folder = settings.cache / "git" / digest(repo.url)
        self._heads: dict[str, str | ReadError] = {}
        self._files: dict[tuple[str, str], Blob | ReadError | None] = {}
        self._names: list[str] | ReadError | None = None

    def branches(self) -> list[str]:
        """Every branch's name. Costly in a large repository: only globs ask."""
        if self._names is None:
            try:
                listing = self._healing(lambda: self._remote("ls-remote", "--heads", "origin"))
                self._names = re.findall(r"\trefs/heads/(.+)", listing.decode(errors="replace"))
            except ReadError as error:
                self._names = error
        if isinstance(self._names, ReadError):
            raise ReadError(f"cannot list the branches of {self._repo}: {self._names}")
        return self._names

    def default_branch(self) -> str | None:
        listing = self._healing(lambda: self._remote("ls-remote", "--symref", "origin", "HEAD"))
        found = re.match(r"ref: refs/heads/(\S+)", listing.decode(errors="replace"))
        return found[1] if found else None

    def fetch(self, branches: Iterable[str]) -> None:
        """Fetch in one go those that have not been. `head` tells how each fared."""
        wanted = [branch for branch in dict.fromkeys(branches) if branch not in self._heads]
        try:
            if wanted:
                self._heads |= self._healing(lambda: self._fetch_heads(wanted), tidy=True)
        except ReadError as error:
            self._heads |= dict.fromkeys(wanted, error)

    def head(self, branch: str) -> str:
        self.fetch([branch])
        head = self._heads[branch]
        if isinstance(head, ReadError):
            raise ReadError(f"cannot read {self._repo}@{branch}: {head}")
        return head

    def load(self, files: Iterable[tuple[str, str]]) -> None:
        """Read these (commit, path) pairs, with one fetch for all that are missing. `blob` tells."""
        wanted = [file for file in dict.fromkeys(files) if file not in self._files]
        try:
            if wanted:
                self._files |= self._healing(lambda: self._read_files(wanted))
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

    def _healing(self, work: Callable[[], T], *, tidy: bool = False) -> T:
        """Do `work` under the lock; if git fails in a folder that was there before, again in a new one."""
        with locked(self._settings.cache, self._repo.name):
            try:
                worn = tidy and len(list(self._folder.glob("objects/pack/*.pack"))) > _MOST_PACKS
                if (self._folder / "HEAD").is_file() and not worn:
                    try:
                        return work()
                    except GitFailed as error:
                        log.info("starting the cache afresh", repo=self._repo, cause=error)
                self._create()
                return work()
            except OSError as error:
                raise ReadError(f"cannot use the cache {self._folder}: {error.strerror}") from None

    def _create(self) -> None:
        if self._folder.is_dir():
            shutil.rmtree(self._folder)
        self._folder.unlink(missing_ok=True)
        self._folder.mkdir(parents=True)
        self._git("init", "--quiet", "--bare", "--template=", environment={"GIT_DEFAULT_HASH": "sha1"})

    def _fetch_heads(self, branches: list[str]) -> dict[str, str | ReadError]:
        # Local names are digests, since `a` and `a/b` cannot both be refs.
        refs = {branch: f"refs/driftbot/{digest(branch)}" for branch in branches}
        heads: dict[str, str | ReadError] = {}
        while refs:
            try:
                self._fetch(f"+refs/heads/{branch}:{ref}" for branch, ref in refs.items())
                commits = self._git("rev-parse", *(f"{ref}^{{commit}}" for ref in refs.values()))
                return heads | dict(zip(refs, commits.decode().split(), strict=True))
            except GitFailed as error:
                missing = _NO_REF.search(str(error))
                if not missing or not refs.pop(missing[1], None):
                    raise
                heads[missing[1]] = ReadError("there is no such branch; correct the list of branches")
        return heads

    def _read_files(self, files: list[tuple[str, str]]) -> dict[tuple[str, str], Blob | NotAFile | None]:
        by_commit: dict[str, list[str]] = {}
        for commit, path in files:
            by_commit.setdefault(commit, []).append(path)
        entries: dict[tuple[str, str], tuple[str, str]] = {}
        for commit, paths in by_commit.items():
            for row in self._list(commit, paths).split(b"\0")[:-1]:
                fields, _, name = row.partition(b"\t")
                mode, _, sha = fields.decode().split()
                entries[commit, name.decode(errors="replace")] = mode, sha
        contents = self._contents({sha for mode, sha in entries.values() if mode.startswith("100")})
        found: dict[tuple[str, str], Blob | NotAFile | None] = dict.fromkeys(files)
        for file, (mode, sha) in entries.items():
            if not mode.startswith("100"):
                found[file] = NotAFile(
                    "it is a symlink" if mode == "120000" else "it is a folder or a submodule"
                )
            elif sha not in contents:
                found[file] = NotAFile(f"a file may have {limits.SOURCE_BYTES:,} bytes at most")
            else:
                found[file] = Blob(sha, mode, contents[sha])
        return found

    def _list(self, commit: str, paths: list[str]) -> bytes:
        try:
            return self._git("ls-tree", "-z", commit, "--", *paths)
        except GitFailed:
            try:
                self._fetch([commit])
            except GitFailed as error:
                raise (
                    NoSuchCommit("there is no such commit") if _NO_OBJECT.search(str(error)) else error
                ) from None
        return self._git("ls-tree", "-z", commit, "--", *paths)

    def _contents(self, shas: Collection[str]) -> dict[str, bytes]:
        """The blobs that are within the size limit."""
        sizes = self._sizes(shas) if shas else {}
        if missing := [sha for sha in shas if sha not in sizes]:
            self._fetch(missing, blobs=True)
            sizes = self._sizes(shas)
            if len(sizes) < len(shas):
                raise GitFailed("the server did not send the file")
        small = [sha for sha, size in sizes.items() if size <= limits.SOURCE_BYTES]
        output = self._git("cat-file", "--batch=", stdin="\n".join(small).encode()) if small else b""
        contents, position = {}, 1
        for sha in small:
            contents[sha] = output[position : position + sizes[sha]]
            position += sizes[sha] + 2
            if blob_id(contents[sha]) != sha:
                raise GitFailed("a file in the cache is damaged")
        return contents

    def _sizes(self, shas: Collection[str]) -> dict[str, int]:
        listing = self._git("cat-file", "--batch-check", stdin="\n".join(shas).encode()).decode()
        return {sha: int(size) for sha, size in re.findall(r"(\w+) blob (\d+)", listing)}

    def _fetch(self, wanted: Iterable[str], *, blobs: bool = False) -> None:
        self._remote(
            *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--filter=blob:none"),
            *("--recurse-submodules=no", *(() if blobs else ("--depth=1",)), "--stdin", "origin"),
            stdin="\n".join(wanted).encode(),
            config=[("fetch.negotiationAlgorithm", "noop")] if blobs else [],
        )

    def _remote(self, *arguments: str, stdin: bytes = b"", config: Sequence[tuple[str, str]] = ()) -> bytes:
        for attempt in range(ATTEMPTS):
            if attempt:
                back_off(attempt - 1)
            try:
                return self._signed_in(arguments, stdin, config)
            except GitFailed as error:
                if not _PASSING.search(fault := str(error)):
                    raise
        raise ReadError(fault)  # the server's fault, so the cache is not started afresh

    def _signed_in(self, arguments: Sequence[str], stdin: bytes, config: Sequence[tuple[str, str]]) -> bytes:
        # Only these calls know the remote, so no other can go to the network for a missing object.
        config = [
            *config,
            ("protocol.version", "2"),
            ("remote.origin.url", self._repo.url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialCloneFilter", "blob:none"),
        ]
        # git asks this helper only for our server, also after a redirect. The empty value turns off the
        # user's own helpers there, which would store the token.
        helper = f"credential.{self._settings.server_url}.helper"
        for last in (False, True):
            token = self._token if self._repo.slug and self._repo.url.startswith("http") else None
            try:
                return self._git(
                    *arguments,
                    stdin=stdin,
                    config=[*config, (helper, ""), (helper, _HELPER)] if token else config,
                    environment={"DRIFTBOT_GIT_TOKEN": token or ""},
                )
            except GitFailed as error:
                if not _NO_ENTRY.search(str(error)):
                    raise
                if last or not (renewed := self._renew(self._token)):
                    break
                self._token = renewed
        raise ReadError(
            "the repository does not exist, or it is private and no token that is set can read it"
        )

    def _git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        config: Iterable[tuple[str, str]] = (),
        environment: dict[str, str] | None = None,
    ) -> bytes:
        return run_git(
            *arguments,
            timeout=self._settings.git_timeout,
            stdin=stdin,
            config=[*config, ("core.hooksPath", "/dev/null"), ("fetch.writeCommitGraph", "false")],
            environment={"GIT_DIR": str(self._folder), **(environment or {})},
        )

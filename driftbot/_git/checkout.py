"""A working tree on this machine, read and written without ever leaving it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from driftbot._config.repos import name_of_remote
from driftbot._formats.changes import FileChange
from driftbot._git.command import GitFailed, run_git
from driftbot._git.tree_entry import TreeEntry, index_entries
from driftbot._local.files import replace_files
from driftbot._util import limits, log
from driftbot._util.errors import BadFile, ReadError, WriteError
from driftbot._util.names import inside_path


class Refused(ReadError):
    """The folder is in a repository that git will not read, as when it belongs to another user."""


class Checkout:
    """A folder that holds a project's files. It need not be a git repository."""

    def __init__(self, root: Path, timeout: float) -> None:
        self.root = root.resolve()
        self._timeout = timeout

    def read(self, path: str) -> bytes | None:
        """None means that there is no such file, never that it could not be read."""
        file = self.root / path
        try:
            if file.resolve() != file:
                raise BadFile(f"will not read {path} in the checkout: it is a symlink, or behind one")
            if not file.exists():
                return None
            if not file.is_file():
                raise BadFile(f"will not read {path} in the checkout: it is not a plain file")
            if file.stat().st_size > limits.SOURCE_BYTES:
                raise BadFile(f"will not read {path}: a file may have {limits.SOURCE_BYTES:,} bytes at most")
            return file.read_bytes()
        except (OSError, RuntimeError) as error:  # A loop of symlinks raises RuntimeError.
            raise ReadError(f"cannot read {path} in the checkout: {error}") from None

    def write(self, changes: Sequence[FileChange]) -> None:
        for change in changes:
            if self.read(change.path) != change.old:
                raise WriteError(f"{change.path} has changed since it was read; run the command again")
        try:
            replace_files({self.root / change.path: change.new for change in changes})
        except OSError as error:
            raise WriteError(f"cannot write {', '.join(c.path for c in changes)}: {error.strerror}") from None

    def paths(self) -> Iterator[str]:
        """The plain files that git tracks here; outside git, all of them. A deleted one may be among them.

        Symlinks and submodules are passed over, and so are names that are not safe to print or to edit.
        """
        paths = self._tracked() if self.is_repository() else self._walk()
        return (path for path in paths if inside_path(path) == path)

    def submodules(self) -> dict[str, str]:
        """The commit that the index records for each submodule, by its path."""
        if not self.is_repository():
            return {}
        return {entry.path: entry.sha for entry in self._index() if entry.is_submodule}

    def read_at(self, commit: str, path: str) -> bytes | None:
        """A file as it was committed; None if the history that is here does not have it."""
        try:
            return self._git("cat-file", "blob", f"{commit}:./{path}")
        except GitFailed:
            return None

    def is_repository(self) -> bool:
        """Whether the folder is in a git repository. Raises `Refused` if git will not read that."""
        try:
            self._git("rev-parse", "--git-dir")
        except GitFailed as error:
            if "not a git repository" in str(error):
                return False
            # git's own words hold the cure, such as the command that marks the folder as safe.
            words = " ".join(error.output.removeprefix("fatal: ").replace("'\n", "'. ").split())
            raise Refused(f"git refuses to read {self.root}: {words}") from None
        return True

    def ask(self, *arguments: str) -> str | None:
        """What git says here; None if it has no answer, as in a folder that is no repository."""
        try:
            return self._git(*arguments).decode(errors="replace").strip() or None
        except GitFailed:
            self.is_repository()  # It raises if the cause is that git refuses the checkout.
            return None

    def commit(self) -> str | None:
        return self.ask("rev-parse", "--verify", "HEAD")

    def branch(self) -> str | None:
        return self.ask("symbolic-ref", "--short", "HEAD")

    def remotes(self) -> dict[str, str]:
        """Each remote's address, by its name."""
        settings = self.ask("config", "--get-regexp", r"^remote\.") or ""
        return dict(re.findall(r"remote\.(\S+)\.url (.+)", settings))

    def remote_name(self, server_url: str) -> str | None:
        """The repository that `origin`, or else the first remote, leads to, as a config names it."""
        remotes = self.remotes()
        url = remotes.get("origin") or next(iter(remotes.values()), None)
        return name_of_remote(url, server_url) if url else None

    def _index(self) -> Iterator[TreeEntry]:
        try:
            return index_entries(self._git("ls-files", "-z", "--stage"))
        except GitFailed as error:
            raise ReadError(f"cannot list the files of {self.root}: {error}") from None

    def _tracked(self) -> Iterator[str]:
        return (entry.path for entry in self._index() if entry.is_plain_file)

    def _walk(self) -> Iterator[str]:
        def warn(error: OSError) -> None:
            log.warning("a folder cannot be listed", folder=error.filename, cause=error.strerror)

        for folder, subfolders, names in os.walk(self.root, onerror=warn):
            subfolders[:] = sorted(name for name in subfolders if name != ".git")
            for name in sorted(names):
                file = Path(folder, name)
                if file.is_file() and not file.is_symlink():
                    yield file.relative_to(self.root).as_posix()

    def _git(self, *arguments: str) -> bytes:
        return run_git(
            *("-C", str(self.root), *arguments),
            timeout=self._timeout,
            # The checkout's own config can name a program for git to run, and a partial clone would fetch.
            config=[("core.fsmonitor", "false")],
            environment={"GIT_ALLOW_PROTOCOL": ""},
        )

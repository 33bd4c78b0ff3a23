"""A working tree on this machine, read and written without ever leaving it."""

import io
import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from driftbot._config.repos import name_of_remote
from driftbot._formats.changes import FileChange
from driftbot._formats.lists import may_hold_pins
from driftbot._git.command import GitFailed
from driftbot._git.objects import GitObjects
from driftbot._git.tree_entry import TreeEntry, index_entries
from driftbot._local.files import write_changes
from driftbot._local.installed import holds_installed_packages
from driftbot._util import limits, log
from driftbot._util.errors import BadFile, ReadError
from driftbot._util.names import inside_path


class GitRefuses(ReadError):
    """The folder is in a repository that git will not read, as when it belongs to another user."""


class Checkout:
    """A folder that holds a project's files. It need not be a git repository."""

    def __init__(self, root: Path, timeout: float) -> None:
        self.root = root.resolve()
        self.objects = GitObjects(self.root, timeout, is_bare=False)
        self.staged: dict[str, FileChange] = {}
        """Changes that are not written yet, by path. Reading gives their new content."""
        self._is_known_repository = False
        self._commit = ""

    def read(self, path: str) -> bytes | None:
        """None means that there is no such file, never that it could not be read."""
        if path in self.staged:
            return self.staged[path].new
        try:
            status = self._status_of(path)
            if not stat.S_ISREG(status.st_mode):
                raise BadFile(f"will not read {path} in the checkout: it is not a plain file")
            if status.st_size > limits.SOURCE_BYTES:
                raise BadFile(f"will not read {path}: a file may have {limits.SOURCE_BYTES:,} bytes at most")
            with io.FileIO(f"{self.root}/{path}") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise ReadError(f"cannot read {path} in the checkout: {error}") from None

    def _status_of(self, path: str) -> os.stat_result:
        """Each step of the way is looked at, since a symlink may lead out of the checkout."""
        if path.startswith("/") or ".." in path.split("/"):
            raise BadFile(f"will not read {path}: it is outside the checkout")
        place = str(self.root)
        for name in path.split("/"):
            place += f"/{name}"
            status = os.lstat(place)
            if stat.S_ISLNK(status.st_mode):
                raise BadFile(f"will not read {path} in the checkout: it is a symlink, or behind one")
        return status

    def stage(self, changes: Iterable[FileChange]) -> None:
        """Let later reads see these changes. Several changes of one file become one."""
        for change in changes:
            first = self.staged.get(change.path, change)
            self.staged[change.path] = FileChange(change.path, first.old, change.new)

    def write(self, changes: Iterable[FileChange] = ()) -> None:
        """Write these changes and the staged ones: all of them, or none."""
        try:
            self.stage(changes)
            write_changes(self.root, self.staged.values())
        finally:
            self.staged.clear()

    def paths(self) -> list[str]:
        """The plain files that git tracks here; outside git, all of them. A deleted one may be among them.

        Symlinks, submodules and installed packages are passed over, and so are names that are not safe to
        print or to edit.
        """
        return self._safe(self._tracked() if self.is_repository() else self._walk())

    def paths_on_disk(self) -> list[str]:
        """As `paths`, without asking git."""
        return self._safe(self._walk())

    def _safe(self, found: Iterable[str]) -> list[str]:
        paths = []
        for path in found:
            if inside_path(path) == path:
                paths.append(path)
            elif may_hold_pins(path):
                log.warning("a file is not read, since its name is not safe to use", file=ascii(path))
        return paths

    def submodules(self) -> dict[str, str]:
        """The commit that the index records for each submodule, by its path."""
        if not self.is_repository():
            return {}
        return {entry.path: entry.sha for entry in self._index() if entry.is_submodule}

    def read_at(self, commit: str, path: str) -> bytes | None:
        """A file as it was committed; None if the history that is here does not have it."""
        try:
            return self.objects.git("cat-file", "blob", f"{commit}:./{path}")
        except GitFailed:
            return None

    def is_repository(self) -> bool:
        """Whether the folder is in a git repository. Raises `GitRefuses` if git will not read that."""
        if self._is_known_repository:
            return True
        try:
            self.objects.git("rev-parse", "--git-dir")
        except GitFailed as error:
            if "not a git repository" in str(error):
                return False
            # git's own words hold the cure, such as the command that marks the folder as safe.
            words = " ".join(error.output.removeprefix("fatal: ").replace("'\n", "'. ").split())
            raise GitRefuses(f"git refuses to read {self.root}: {words}") from None
        self._is_known_repository = True
        return True

    def is_committed(self, path: str, data: bytes) -> bool:
        """Whether the commit that is checked out has these lines there, whatever their line ends."""
        committed = self.read_at("HEAD", path)
        return committed is not None and committed.splitlines() == data.splitlines()

    def top(self) -> Path | None:
        """The repository's top folder; None outside git."""
        top = self._ask("rev-parse", "--show-toplevel")
        return Path(top) if top else None

    def prefix(self) -> str:
        """The way from the repository's top folder to this one, such as `docs/`. At the top it is empty."""
        return self._ask("rev-parse", "--show-prefix")

    def commit(self) -> str | None:
        """It is asked once, so that the files and the history are those of one commit."""
        self._commit = self._commit or self._ask("rev-parse", "--verify", "HEAD")
        return self._commit or None

    def branch(self) -> str | None:
        return self._ask("symbolic-ref", "--short", "HEAD") or None

    def default_branch(self) -> str | None:
        """The default branch of `origin`, if the clone has noted it."""
        ref = self._ask("symbolic-ref", "refs/remotes/origin/HEAD")
        return ref.removeprefix("refs/remotes/origin/") or None

    def untracked_paths(self) -> list[str]:
        """The files that git neither tracks nor ignores."""
        paths = self._ask("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        return [path for path in paths if path and inside_path(path) == path]

    def submodule_urls(self) -> dict[str, str]:
        """The address that .gitmodules gives for each submodule in the index, by the submodule's path."""
        recorded = self.submodules()
        if not recorded:
            return {}
        listing = self._ask("config", "--null", "--no-includes", "--file", ".gitmodules", "--list")
        settings = dict(item.partition("\n")[::2] for item in listing.split("\0"))
        urls = {}
        for key, path in settings.items():
            url = settings.get(key.removesuffix(".path") + ".url")
            if key.endswith(".path") and path in recorded and url:
                urls[path] = url
        return urls

    def remotes(self) -> dict[str, str]:
        """Each remote's address, by its name."""
        settings = self._ask("config", "--get-regexp", r"^remote\.")
        return dict(re.findall(r"remote\.(\S+)\.url (.+)", settings))

    def remote_name(self, server_url: str) -> str | None:
        """The repository that `origin`, or else the first remote, leads to, as a config names it."""
        remotes = self.remotes()
        url = remotes.get("origin") or next(iter(remotes.values()), None)
        return name_of_remote(url, server_url) if url else None

    def _ask(self, *arguments: str) -> str:
        """What git says here. It is empty if git has no answer, as in a folder that is no repository."""
        try:
            answer = self.objects.git(*arguments)
        except GitFailed:
            self.is_repository()  # It raises if the cause is that git refuses the checkout.
            return ""
        if arguments[0] in ("ls-files", "rev-parse", "symbolic-ref"):  # These answer only in a repository.
            self._is_known_repository = True
        return answer.decode(errors="replace").removesuffix("\n")

    def _index(self) -> Iterator[TreeEntry]:
        try:
            return index_entries(self.objects.git("ls-files", "-z", "--stage"))
        except GitFailed as error:
            raise ReadError(f"cannot list the files of {self.root}: {error}") from None

    def _tracked(self) -> Iterator[str]:
        @cache
        def is_installed(folder: str) -> bool:
            if not folder:
                return False
            parent = folder.rpartition("/")[0]
            return is_installed(parent) or holds_installed_packages(f"{self.root}/{folder}")

        for entry in self._index():
            if entry.is_plain_file and not is_installed(entry.path.rpartition("/")[0]):
                yield entry.path

    def _walk(self) -> Iterator[str]:
        def warn(error: OSError) -> None:
            log.warning("a folder cannot be listed", folder=error.filename, cause=error.strerror)

        for folder, subfolders, names in os.walk(self.root, onerror=warn):
            subfolders[:] = sorted(
                name
                for name in subfolders
                if name != ".git" and not holds_installed_packages(Path(folder, name))
            )
            for name in sorted(names):
                file = Path(folder, name)
                if file.is_file() and not file.is_symlink():
                    yield file.relative_to(self.root).as_posix()

"""A working tree on this machine, read and written without ever leaving it."""

import re
from collections.abc import Sequence
from pathlib import Path

from driftbot._formats.changes import FileChange
from driftbot._local.files import replace_files
from driftbot._local.git import GitFailed, run_git
from driftbot._util import limits
from driftbot._util.errors import ReadError, WriteError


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
                raise ReadError(f"will not read {path} in the checkout: it is a symlink, or behind one")
            if not file.exists():
                return None
            if not file.is_file():
                raise ReadError(f"will not read {path} in the checkout: it is not a plain file")
            if file.stat().st_size > limits.SOURCE_BYTES:
                raise ReadError(
                    f"will not read {path}: a file may have {limits.SOURCE_BYTES:,} bytes at most"
                )
            return file.read_bytes()
        except (OSError, RuntimeError) as error:  # A loop of symlinks raises RuntimeError.
            raise ReadError(f"cannot read {path} in the checkout: {error}") from None

    def write(self, changes: Sequence[FileChange]) -> None:
        for change in changes:
            if self.read(change.path) != change.document.data:
                raise WriteError(f"{change.path} has changed since it was read; run the command again")
        try:
            replace_files({self.root / change.path: change.data for change in changes})
        except OSError as error:
            raise WriteError(f"cannot write {', '.join(c.path for c in changes)}: {error.strerror}") from None

    def ask(self, *arguments: str) -> str | None:
        """What git says here; None if it has no answer, as in a folder that is no repository."""
        try:
            output = run_git("-C", str(self.root), *arguments, timeout=self._timeout)
        except GitFailed:
            return None
        return output.decode(errors="replace").strip() or None

    def commit(self) -> str | None:
        return self.ask("rev-parse", "--verify", "HEAD")

    def branch(self) -> str | None:
        return self.ask("symbolic-ref", "--short", "HEAD")

    def remotes(self) -> dict[str, str]:
        """Each remote's address, by its name."""
        settings = self.ask("config", "--get-regexp", r"^remote\.") or ""
        return dict(re.findall(r"remote\.(\S+)\.url (.+)", settings))

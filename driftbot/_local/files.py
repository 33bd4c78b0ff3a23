"""Writes a set of changes into a working tree: all of them, or none."""

import os
import shutil
import signal
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from driftbot._formats.changes import FileChange
from driftbot._local.installed import holds_installed_packages
from driftbot._util.errors import WriteError
from driftbot._util.names import inside_path


def write_changes(root: Path, changes: Collection[FileChange]) -> None:
    """Raises `WriteError`, with every file as it was. Call it from the main thread.

    Both versions of each file are written aside first, so that replacing it and undoing that need no space.
    """
    with _interruptions_held_back(), ExitStack() as cleanup:
        drafts = [_prepare(root, change, cleanup) for change in changes]
        with ExitStack() as undo:
            for draft in drafts:
                _replace(draft)
                undo.callback(_restore, draft)
            undo.pop_all()


class _Draft(Struct, frozen=True):
    """A change whose old and new content wait in a folder beside the file."""

    change: FileChange
    file: Path
    old: Path
    new: Path


def _prepare(root: Path, change: FileChange, cleanup: ExitStack) -> _Draft:
    _check_place(root, change.path)
    file = root / change.path
    with _as_write_error(change):
        _check_unchanged(file, change)
        folder = Path(cleanup.enter_context(TemporaryDirectory(dir=file.parent, prefix=".driftbot-")))
        draft = _Draft(change, file, folder / "old", folder / "new")
        _write_to_disk(draft.new, change.new)
        if change.old is not None:
            _write_to_disk(draft.old, change.old)
            _copy_permissions(file, draft.old)
            _copy_permissions(file, draft.new)
    return draft


def _replace(draft: _Draft) -> None:
    with _as_write_error(draft.change):
        _check_unchanged(draft.file, draft.change)
        draft.new.replace(draft.file)


def _restore(draft: _Draft) -> None:
    """A file that someone has written since it was replaced is theirs, and stays."""
    with _as_write_error(draft.change, "restore"):
        if _content(draft.file) != draft.change.new:
            return
        if draft.change.old is None:
            draft.file.unlink()
        else:
            draft.old.replace(draft.file)


def _check_place(root: Path, path: str) -> None:
    if inside_path(path) != path or os.path.realpath(root / path) != str(root / path):
        raise WriteError(f"will not write {path}: it is a symlink, behind one, or outside the checkout")
    for folder in Path(path).parents[:-1]:
        if holds_installed_packages(root / folder):
            raise WriteError(f"will not write {path}: {folder} holds installed packages")


def _check_unchanged(file: Path, change: FileChange) -> None:
    if _content(file) != change.old:
        raise WriteError(f"{change.path} has changed since it was read; run the command again")


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _write_to_disk(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _copy_permissions(original: Path, copy: Path) -> None:
    """Anyone may give a file to a group of their own, but only root may give it to another user."""
    status = original.stat()
    with suppress(PermissionError):
        os.chown(copy, -1, status.st_gid)
        os.chown(copy, status.st_uid, -1)
    shutil.copymode(original, copy)


@contextmanager
def _as_write_error(change: FileChange, verb: str = "write") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot {verb} {change.path}: {error.strerror}") from None


@contextmanager
def _interruptions_held_back() -> Iterator[None]:
    """Ctrl-C, SIGTERM and a closed terminal take effect after the block."""
    received = []
    handlers = {}
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        handlers[number] = signal.signal(number, lambda caught, _: received.append(caught))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in received:
            signal.raise_signal(caught)

"""Paths in a repository. They start at its top, which itself is the empty path."""

import posixpath
from collections.abc import Iterator

from driftbot._util.names import inside_path


def path_beside(file: str, written: str) -> str | None:
    """What a path in a file means, taken from that file's folder. None if it leads outside."""
    return inside_path(posixpath.join(posixpath.dirname(file), written))


def places_meant(file: str, written: str) -> list[str]:
    """What a path in a command may mean. The command may run in its file's folder, or at the top."""
    return list(dict.fromkeys(filter(None, (path_beside(file, written), inside_path(written)))))


def folders_up(folder: str) -> Iterator[str]:
    """The folder, and each one above it."""
    yield folder
    while folder:
        folder = posixpath.dirname(folder)
        yield folder


def path_from(folder: str, path: str) -> str:
    """The way from the folder to the path."""
    return posixpath.relpath(f"/{path}", f"/{folder}")

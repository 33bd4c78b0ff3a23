"""The rows in which git lists the files of a commit or of a working tree's index."""

import re
from collections.abc import Iterator

from msgspec import Struct

_TREE_ROW = re.compile(rb"(?P<mode>\d+) \w+ (?P<sha>\w+)\t(?P<path>[^\0]*)\0")
_INDEX_ROW = re.compile(rb"(?P<mode>\d+) (?P<sha>\w+) \d\t(?P<path>[^\0]*)\0")


class TreeEntry(Struct, frozen=True):
    """A file, a symlink, a folder or a submodule, as git records it."""

    path: str
    mode: str
    sha: str

    @property
    def is_plain_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_symlink(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


def tree_entries(listing: bytes) -> Iterator[TreeEntry]:
    """Reads the output of `git ls-tree -z`."""
    return map(_entry, _TREE_ROW.finditer(listing))


def index_entries(listing: bytes) -> Iterator[TreeEntry]:
    """Reads the output of `git ls-files -z --stage`. A path with a merge conflict is given once."""
    previous = None
    for row in _INDEX_ROW.finditer(listing):
        if row["path"] != previous:
            yield _entry(row)
        previous = row["path"]


def _entry(row: re.Match[bytes]) -> TreeEntry:
    path = row["path"].decode(errors="surrogateescape")
    return TreeEntry(path, row["mode"].decode(), row["sha"].decode())

"""The rows in which git lists the files of a commit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ROW = re.compile(rb"(?P<mode>\d+) \w+ (?P<sha>\w+)\t(?P<path>[^\0]*)\0")


class TreeEntry(NamedTuple):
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


def tree_entries(listing: bytes) -> Iterator[TreeEntry]:
    """Reads the output of `git ls-tree -z`."""
    for row in _ROW.finditer(listing):
        yield TreeEntry(row["path"].decode(errors="replace"), row["mode"].decode(), row["sha"].decode())

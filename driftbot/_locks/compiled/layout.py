"""Puts a resolver's new answer into the layout of the old file.

uv writes its own header, and pip-compile and each release of uv differ in small ways. So the old file keeps
its header, its options and its other lines, and only the entries that differ are taken from the answer.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.utils import canonicalize_name

from driftbot._formats.locks.names import is_lock
from driftbot._formats.locks.packages import LockedPackage
from driftbot._locks.interface import LockFile
from driftbot._locks.moves import moves_between
from driftbot._locks.projects import locked_packages
from driftbot._pins.line import NAME
from driftbot._pins.markers import canonical_marker
from driftbot._policy.locks import Move

UNSAFE = ("distribute", "pip", "setuptools")
"""pip-compile leaves these out, or with `--allow-unsafe` lists them apart."""
UNSAFE_HEADING = "# The following packages are considered to be unsafe in a requirements file:\n"

_PIECE = re.compile(r".*\n(?:[ \t]+\S.*\n)*")
_ENTRY = re.compile(
    rf"(?P<head>(?P<name>{NAME})(?:\[[^\]]*\])?==)(?P<version>[^\s;\\#]+)(?P<marker> ?;[^\\#\n]*[^\\#\s])?"
    r"(?P<hashes>[^#]*[^#\s]|)(?P<comment>\s*(?:#.*)?)",
    re.DOTALL,
)


class _Entry(NamedTuple):
    """A pinned package's lines, in pieces that give them again when joined."""

    head: str
    version: str
    marker: str
    hashes: str
    comment: str

    @property
    def name(self) -> str:
        return canonicalize_name(re.split(r"[\[=]", self.head)[0])

    @property
    def condition(self) -> str:
        return self.marker.lstrip(" ;")

    @property
    def parents(self) -> set[str]:
        """The packages in its `# via` comment.

        The two tools spell the files in it differently, and only pip-compile ever names the package itself.
        """
        without_files = re.sub(r"-[rc] \S+|--override \S+|\S+ \([^)]*\)|# from \S+", "", self.comment)
        return {str(canonicalize_name(word)) for word in re.findall(NAME, without_files)} - {"via", self.name}


def compiled_packages(lock: LockFile) -> list[LockedPackage]:
    """Those of a compiled list, or of a pylock.toml that was made in the same way."""
    if is_lock(lock.path):
        return locked_packages(lock)
    entries = [piece for piece in _pieces(lock.text) if isinstance(piece, _Entry)]
    return [LockedPackage(entry.name, entry.version, entry.condition) for entry in entries]


def moves_to(lock: LockFile, text: str) -> tuple[Move, ...]:
    """What would move if the file had this text."""
    return moves_between(compiled_packages(lock), compiled_packages(lock._replace(text=text)))


def in_layout_of(old: str, answer: str, *, is_universal: bool, lists_unsafe_apart: bool = False) -> str:
    """Only a universal answer has markers of its own. In any other, an entry keeps the one that it had."""
    pieces = _pieces(old)
    before, after = _by_name(pieces), _by_name(_pieces(answer))
    renewed: list[_Entry | str] = []
    for piece in pieces:
        if isinstance(piece, str):
            renewed.append(piece)
        elif piece is before[piece.name][0]:
            renewed += [_merged(new, before[piece.name], is_universal) for new in after.get(piece.name, [])]
    for name in sorted(after.keys() - before.keys()):
        if lists_unsafe_apart and name in UNSAFE:
            renewed += [] if UNSAFE_HEADING in renewed else ["\n", UNSAFE_HEADING]
            position = _position(renewed, name, renewed.index(UNSAFE_HEADING) + 1)
        else:
            position = _position(renewed, name, 0)
        renewed[position:position] = after[name]
    text = "".join("".join(piece) for piece in renewed)
    return text if old.endswith("\n") else text.removesuffix("\n")


def _pieces(text: str) -> list[_Entry | str]:
    pieces: list[_Entry | str] = []
    for piece in _PIECE.findall(text.removesuffix("\n") + "\n"):
        if found := _ENTRY.fullmatch(piece):
            pieces.append(_Entry(*(found[field] or "" for field in _Entry._fields)))
        else:
            pieces.append(piece)
    return pieces


def _by_name(pieces: Iterable[_Entry | str]) -> dict[str, list[_Entry]]:
    entries: dict[str, list[_Entry]] = {}
    for piece in pieces:
        if isinstance(piece, _Entry):
            entries.setdefault(piece.name, []).append(piece)
    return entries


def _merged(new: _Entry, earlier: list[_Entry], is_universal: bool) -> _Entry:
    """The new entry, in the old one's words wherever those mean the same."""
    if is_universal:
        earlier = [old for old in earlier if _same_marker(old.condition, new.condition)]
    if not earlier:
        return new
    old = earlier[0]
    if old.version != new.version:
        is_aligned_with_spaces = old.comment.startswith("  ")
        comment = new.comment if is_aligned_with_spaces else old.comment
        old = old._replace(version=new.version, hashes=new.hashes, comment=comment)
    return old if old.parents == new.parents else old._replace(comment=new.comment)


def _same_marker(one: str, other: str) -> bool:
    return one == other or (bool(one and other) and canonical_marker(one) == canonical_marker(other))


def _position(pieces: list[_Entry | str], name: str, start: int) -> int:
    """Where a new package belongs in the alphabet, among the entries from `start` up to the next heading."""
    after_last = None
    for position in range(start, len(pieces)):
        piece = pieces[position]
        if piece == UNSAFE_HEADING:
            return after_last or position
        if isinstance(piece, _Entry):
            if piece.name > name:
                return position
            after_last = position + 1
    return after_last or len(pieces)

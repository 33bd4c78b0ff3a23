"""Earlier versions of files: as rows, which are cheap, and as requirements, which cost a parse."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache

from packaging.utils import canonicalize_name

from driftbot._formats.interface import VersionPattern
from driftbot._formats.listing import Listing
from driftbot._formats.lists import find_lists, may_hold_pins, read_lists
from driftbot._git.batch import Batch
from driftbot._git.commit_source import CommitSource
from driftbot._git.objects import BlobChange
from driftbot._pins.entry import Entry
from driftbot._pins.line import NAME, Line
from driftbot._pins.values import cap_of, value_of
from driftbot._util.errors import BadFile

_ORIGIN = "the history"
_NAME = re.compile(NAME.encode())


def limit_of(line: Line) -> str:
    """What the line holds back, in one spelling: its ceiling, else the releases it skips, else all of it."""
    return line.head if line.opaque else _limit_of(line.value.text)


@lru_cache(maxsize=4096)
def _limit_of(text: str) -> str:
    clauses = value_of(text).specifiers
    ceilings = sorted(filter(None, map(cap_of, clauses)))
    skipped = sorted(str(clause) for clause in clauses if clause.operator == "!=")
    return value_of(*(ceilings or skipped or [text])).canonical


def names_in(rows: Iterable[bytes]) -> set[str]:
    """Each word of the rows, spelled as a package's name would be."""
    return {canonicalize_name(word.decode()) for word in set(_NAME.findall(b"\n".join(rows)))}


class FileVersion:
    """One file as one commit left it."""

    def __init__(self, path: str, data: bytes | None, patterns: Sequence[VersionPattern]) -> None:
        """`data` is None for a file that is too large to read."""
        self.path = path
        self._data = data
        self._patterns = patterns
        # Without its zero bytes, UTF-16 can be searched like any other text.
        self._rows = (data or b"").replace(b"\0", b"").splitlines()
        self.rows = frozenset(self._rows)

    @cached_property
    def requirements(self) -> dict[str, list[Entry]] | None:
        """By package, for a file that is known to hold some. None if this version cannot be parsed."""
        if self._data is None:
            return None
        try:
            return _by_package(read_lists({self.path: self._data}.get, self.path, _ORIGIN, self._patterns))
        except BadFile:
            return None

    def hand_kept_requirements(self) -> dict[str, list[Entry]] | None:
        """The same for a file that may be anything. What a program wrote is left out."""
        found = find_lists({self.path: self._data}.get, [self.path], _ORIGIN, self._patterns)
        if self._data is None or found.unreadable:
            return None
        return _by_package(listing for listing in found.lists.get(self.path, ()) if not listing.generators)

    def find(self, package: str, limit: str) -> Entry | None:
        for entry in (self.requirements or {}).get(package, ()):
            if limit_of(entry.line) == limit:
                return entry
        return None

    def limits(self, package: str) -> Counter[str]:
        """How many of its lines have each limit on the package."""
        return Counter(limit_of(entry.line) for entry in (self.requirements or {}).get(package, ()))

    def row_of(self, entry: Entry) -> bytes | None:
        """The row that has both the requirement's name and its versions, if one has."""
        versions = [clause.version.encode() for clause in entry.line.value.specifiers]
        for row in self._rows[entry.first : entry.last + 1]:
            if versions and all(text in row for text in versions) and entry.line.package in names_in([row]):
                return row
        return None


class FileVersions:
    """Reads the two sides of changes. They are fetched together, and never one by one."""

    def __init__(self, source: CommitSource, patterns: Sequence[VersionPattern]) -> None:
        self.may_hold_pins = cache(lambda path: may_hold_pins(path, patterns))
        self._source = source
        self._patterns = patterns
        self._batch: Batch[tuple[BlobChange, str]] = Batch({}, {}, source.contents)
        self._version = lru_cache(maxsize=8)(self._read)

    def load(self, changes: Iterable[BlobChange]) -> None:
        """Get ready to read these changes, in this order. Those of the last call are let go."""
        shas = {}
        for change in changes:
            for sha in filter(None, (change.new, change.old)):
                shas[change, sha] = sha
        self._batch = Batch(shas, self._source.sizes(set(shas.values())), self._source.contents)

    def is_loaded(self, change: BlobChange) -> bool:
        return (change, change.old or change.new) in self._batch.names

    def before(self, change: BlobChange) -> FileVersion:
        """Where there was no file, it is an empty one."""
        return self._version(change, change.old)

    def after(self, change: BlobChange) -> FileVersion:
        return self._version(change, change.new)

    def _read(self, change: BlobChange, sha: str | None) -> FileVersion:
        try:
            data = self._batch.read((change, sha)) if sha else b""
        except BadFile:
            return FileVersion(change.path, None, self._patterns)
        return FileVersion(change.path, data, self._patterns)


def _by_package(listings: Iterable[Listing]) -> dict[str, list[Entry]]:
    entries: dict[str, list[Entry]] = {}
    for listing in listings:
        for package, pin in listing.pins.items():
            entries.setdefault(package, []).extend(pin.entries)
    return entries

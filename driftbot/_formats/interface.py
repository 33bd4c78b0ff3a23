"""The format seam: what each kind of file offers, and what it is read into."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec import Struct

from driftbot._formats.oldest import oldest_rows
from driftbot._formats.text import Replacement, Span
from driftbot._pins.deliberate import Oldest
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.tags import Tag
from driftbot._util.encoding import Encoding

EVERY_LIST = "*"
"""In place of a section, it asks for all the lists of a file."""


class File(NamedTuple):
    """A file's bytes, before any format has looked at them."""

    path: str
    data: bytes
    origin: str
    """Names the repository and branch in errors."""
    with_bare_names: bool = False
    """Whether to read a name without a version as an entry even where it is no pin, as in a command."""

    @property
    def where(self) -> str:
        return f"{self.origin} {self.path}"

    @property
    def digest(self) -> bytes:
        """Of its path and its bytes, which together settle what it holds."""
        return hashlib.sha256(ascii(self.path).encode() + self.data).digest()


class Include(Struct, frozen=True):
    """A line that brings in another file's requirements."""

    path: str
    constraint: bool
    number: int


class CommentPosition(NamedTuple):
    """Where a new comment goes: above this line of the file, with this indent."""

    row: int
    indent: str
    mark: str = "#"


class ListFrame(Struct, frozen=True):
    """The lines that open and close a list, which are not needed once all its items are gone."""

    opening: int
    closing: int
    items: int


class LocatedEntry(Entry, frozen=True, kw_only=True):
    """An entry with the positions that `editing.py` needs. Every format makes a subclass of it."""

    span: Span
    """Where the requirement stands."""
    comment_rows: tuple[int, ...]
    """The index of the line that holds each of `comments`."""
    comment_position: CommentPosition | None
    """None if no comment can be written."""
    inline_span: Span | None = None
    """Where `inline` stands. Without it, every edit rewrites the entry's whole lines."""
    frame: ListFrame | None = None
    """Set if its list means the same when it is absent as when it is empty."""

    def replacement_for(self, line: Line) -> Replacement | None:
        """How to write this requirement in the entry's place, with the rest of the line left alone."""
        return None

    def replacements_for_tag(self, tag: Tag) -> list[Replacement]:
        """In place of `replacement_for`, where the entry has a `wanted_tag`."""
        raise AssertionError("its version is no tag")

    def whole_line(self, line: Line) -> str:
        """The requirement as a line of its own, without indent or comment. Only asked if it `can_split`."""
        return str(line) + self.attachment

    def can_hold_comment(self, comment: str) -> bool:
        """Whether this text is safe to write above it."""
        return True


def located(entry: Entry) -> LocatedEntry:
    assert isinstance(entry, LocatedEntry), "every format makes such entries"
    return entry


class ListLayout(Struct, frozen=True):
    """Where a list stands in its file, and how a new line of it is written."""

    document: "Document"
    """The file, with one requirement to a line in this list."""
    top: int
    """The index of the list's first physical line."""
    end: int
    """The index of the first physical line after it."""
    indent: str
    whole_line: Callable[[Line], str]


class Document(Struct, frozen=True, eq=False, dict=True):
    """A parsed file: its physical lines, and where each requirement stands in them."""

    format: "Format"
    path: str
    data: bytes
    encoding: Encoding
    lines: tuple[str, ...]
    """They keep their line ends, so that joined and encoded they are `data` again."""
    entries: tuple[Entry, ...]
    includes: tuple[Include, ...] = ()
    index_options: tuple[str, ...] = ()
    section: str | None = None
    """The section that was asked for, if the file has sections."""
    takes_prereleases: bool = False

    def __repr__(self) -> str:
        return f"Document({self.path!r}, {self.section!r})"

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def code_lines(self) -> list[str]:
        """The lines without their comments."""
        return [re.split(r"(?<!\S)#", line[:2000], maxsplit=1)[0] for line in self.lines]

    @cached_property
    def oldest_rows(self) -> dict[int, Oldest]:
        """The lines that stand under a comment about oldest versions."""
        return oldest_rows(self.lines)

    @cached_property
    def entries_by_row(self) -> dict[int, list[Entry]]:
        """By the index of their first line."""
        by_row: dict[int, list[Entry]] = {}
        for entry in self.entries:
            by_row.setdefault(entry.first, []).append(entry)
        return by_row

    def with_text(self, text: str) -> "Document":
        """The same file and section, parsed from an edited text."""
        if text == self.text:
            return self
        return self.format.parse(File(self.path, self.encoding.encode(text), "the edited"), self.section)


class VersionPattern(Protocol):
    """A `[[watch.pattern]]` of the config."""

    @property
    def file(self) -> str: ...

    @property
    def package(self) -> str: ...

    @property
    def pattern(self) -> str: ...


class Format(Protocol):
    """One kind of file. Whether a pin can be split or annotated is told by each `Entry` that it makes."""

    @property
    def can_add(self) -> bool:
        """Whether it can write a package that the file does not have yet."""

    def is_worth_parsing(self, file: File) -> bool:
        """Whether a file that only a wildcard has matched may hold pins. This is far cheaper than `parse`."""
        return True

    def sections(self, file: File) -> list[str]:
        """The names of the file's lists, the usual one first. A file that is one list has none."""
        return []

    def section_fault(self, path: str, section: str) -> str | None:
        """What is wrong with a config's `section` for such a file, in words that follow the key."""
        return f"is for a pyproject.toml, and {path} is none"

    def parse(self, file: File, section: str | None) -> Document:
        """Read one section, or without one, the usual list. Raises `BadFile` with the place and cause."""

    def spread(self, document: Document, edits: Sequence[PartEdit]) -> str:
        """The document's text, laid out so that each of these edits' entries has its lines to itself."""

    def layout(self, document: Document, *, for_new_lines: bool) -> ListLayout:
        """Where a mirror writes its comment and its added lines. Only asked if the format `can_add`."""

"""The format seam: what each kind of file offers, and what it is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from driftbot._pins.edit import ListEdit, PartEdit
from driftbot._pins.entry import Entry
from driftbot._util.encoding import Encoding

EVERY_LIST = "*"
"""In place of a section, it asks for all the lists of a file."""


class File(NamedTuple):
    """A file's bytes, before any format has looked at them."""

    path: str
    data: bytes
    origin: str
    """Names the repository and branch in errors."""

    @property
    def where(self) -> str:
        return f"{self.origin} {self.path}"


class Include(NamedTuple):
    """A line that brings in another file's requirements."""

    path: str
    constraint: bool
    number: int


@dataclass(frozen=True, eq=False)
class Document:
    """A parsed file: its physical lines, and where each requirement stands in them."""

    format: "Format"
    path: str
    data: bytes = field(repr=False)
    encoding: Encoding
    lines: tuple[str, ...] = field(repr=False)
    """They keep their line ends, so that joined and encoded they are `data` again."""
    entries: tuple[Entry, ...]
    includes: tuple[Include, ...] = ()
    index_options: tuple[str, ...] = ()
    section: str | None = None
    """The section that was asked for, if the file has sections."""

    @property
    def text(self) -> str:
        return "".join(self.lines)


class Format(Protocol):
    """One kind of file. Whether a pin can be split or annotated is told by each `Entry` that it makes."""

    @property
    def can_add(self) -> bool:
        """Whether it can write a package that the file does not have yet."""

    def takes(self, path: str) -> bool:
        """Whether a file of this name is of this kind."""

    def is_worth_parsing(self, file: File) -> bool:
        """Whether a file that only a wildcard has matched may hold pins. This is far cheaper than `parse`."""

    def sections(self, file: File) -> list[str]:
        """The names of the file's lists, the usual one first. A file that is one list has none."""

    def section_fault(self, path: str, section: str) -> str | None:
        """What is wrong with a config's `section` for such a file, in words that follow the key."""

    def parse(self, file: File, section: str | None) -> Document:
        """Read one section, or without one, the usual list. Raises `BadFile` with the place and cause."""

    def render(self, document: Document, edits: Sequence[PartEdit]) -> str:
        """The document's text after the edits. Every other character stays as it is."""

    def extend(self, document: Document, edit: ListEdit) -> str:
        """The document's text with a mirror's added lines and its comment. Only asked if it `can_add`."""

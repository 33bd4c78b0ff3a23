"""A file as its physical lines, and where each requirement stands in them."""

from dataclasses import dataclass, field

from driftbot._requirements.line import Line
from driftbot._text import Encoding


@dataclass(frozen=True, slots=True)
class Entry:
    """A requirement in its place."""

    line: Line
    path: str
    first: int
    last: int
    """Indexes into the document's lines; a continued line has several."""
    comments: tuple[str, ...] = ()
    """The block directly above."""
    inline: str = ""
    """The comment on the same line, with the space before it."""
    options: str = ""
    hashed: bool = False
    constraint: bool = False
    section: str = ""
    """In a pyproject.toml, the array that holds it."""
    quote: str = ""
    span: tuple[int, int] = (0, 0)
    """Where its string stands in the text."""
    alone: bool = True
    """Whether it has its lines to itself, with its comma."""

    @property
    def number(self) -> int:
        return self.first + 1


@dataclass(frozen=True, slots=True)
class Include:
    path: str
    constraint: bool
    number: int


@dataclass(frozen=True, eq=False)
class Document:
    path: str
    data: bytes = field(repr=False)
    encoding: Encoding
    lines: tuple[str, ...] = field(repr=False)
    """With their line ends, so that joined and encoded they are `data` again."""
    entries: tuple[Entry, ...]
    includes: tuple[Include, ...] = ()
    index_options: tuple[str, ...] = ()
    section: str | None = None
    """Set for a pyproject.toml."""

    @property
    def text(self) -> str:
        return "".join(self.lines)


def comments_above(lines: tuple[str, ...], index: int, floor: int) -> tuple[str, ...]:
    """The unbroken block of comments that ends above line `index` and starts at `floor` or later."""
    start = index
    while start > floor and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return tuple(line.strip() for line in lines[start:index])

"""A requirement in its place in a file."""

from dataclasses import dataclass

from driftbot._pins.line import Line


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """What every format can say about a requirement. A format adds its own fields in a subclass."""

    line: Line
    path: str
    first: int
    """The index of its first physical line in the file."""
    last: int
    """The index of its last physical line; a continued line has several."""
    section: str = ""
    """The list that holds it, where a file has several."""
    comments: tuple[str, ...] = ()
    """The block of comments directly above it."""
    inline: str = ""
    """The comment on the same line, with the space before it."""
    constraint: bool = False
    """Whether it only limits the package's versions, and does not ask for the package."""
    can_split: bool = True
    """Whether the format can write it as several lines, or with another marker, or take it out."""
    can_annotate: bool = True
    """Whether the format can write a comment above it."""

    @property
    def number(self) -> int:
        """Its first line, counted from 1 as editors do."""
        return self.first + 1

    @property
    def attachment(self) -> str:
        """Text beside the requirement that belongs to this very line, and must stay with it."""
        return ""

    @property
    def obstacle(self) -> str | None:
        """What it carries that a new version would make wrong, such as "hashes"."""
        return None

"""A requirement in its place in a file."""

from typing import NamedTuple

from msgspec import Struct

from driftbot._pins.comments import (
    Annotations,
    Comment,
    Label,
    inline_until,
    read_annotations,
    read_comment,
    says_ignore,
)
from driftbot._pins.deliberate import Deliberate
from driftbot._pins.hashes import HASHES
from driftbot._pins.line import Line
from driftbot._pins.tags import WantedTag

Spot = tuple[str, str, str, int]
"""A line's file, section, package and row."""

UV_CONSTRAINTS = "tool.uv.constraint-dependencies"
UV_OVERRIDES = "tool.uv.override-dependencies"


class Place(NamedTuple):
    """A file, and if it is known, a line in it."""

    path: str
    number: int | None

    def __str__(self) -> str:
        return f"{self.path}:{self.number}" if self.number else self.path


class Entry(Struct, frozen=True, kw_only=True):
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
    ignoring_rows: tuple[int, ...] = ()
    """The lines whose `driftbot: ignore` counts for it, though they may be none of its own comments."""
    constraint: bool = False
    """Whether it only limits the package's versions, and does not ask for the package."""
    is_required: bool = False
    """Whether its file is named like constraints, and yet is included with `-r`."""
    can_split: bool = True
    """Whether the format can write it as several lines, or with another marker, or take it out."""
    can_annotate: bool = True
    """Whether the format can write a comment above it."""
    shares_comments: bool = False
    """Whether its comments are those of a command that installs several packages, and so must name it."""
    on_index: bool = True
    """Whether it is installed from the package index, and not from a conda channel."""
    is_conda: bool = False
    """Whether it is installed from a conda channel."""
    index_options: tuple[str, ...] = ()
    """The indexes that its own command or list names, as in `--index-url URL`."""
    takes_prereleases: bool = False
    """Whether its own command or list has `--pre`, or says the same in another way."""
    is_unquoted: bool = False
    """Whether a shell takes its bound for a redirection, so that the bound has no effect."""
    is_used_again: bool = False
    """Whether its version stands in a variable that does more than install this package."""
    published: bool = False
    """Whether it is published metadata, which the project's users install from."""
    deliberate: Deliberate | None = None
    """Why it is there to differ from the package's other places, if it is."""

    @property
    def number(self) -> int:
        """Its first line, counted from 1 as editors do."""
        return self.first + 1

    @property
    def place(self) -> Place:
        return Place(self.path, self.number)

    @property
    def is_override(self) -> bool:
        """Whether it replaces the bounds that other lines and packages set, as uv's overrides do."""
        return self.section == UV_OVERRIDES

    @property
    def spot(self) -> Spot:
        """What is the same each time that the line is read."""
        return self.path, self.section, self.line.package, self.first

    @property
    def attachment(self) -> str:
        """Text beside the requirement that belongs to this very line, and must stay with it."""
        return ""

    @property
    def obstacle(self) -> str | None:
        """What it carries that a new version would make wrong, such as "hashes"."""
        return None

    @property
    def has_hashes(self) -> bool:
        return self.obstacle == HASHES

    def can_hold(self, line: Line) -> bool:
        """Whether the format can write this requirement in its place."""
        return True

    def wanted_tag(self, line: Line) -> WantedTag | None:
        """The tag that must exist for it to hold this requirement, if its version is written as one."""
        return None

    def own_label(self, line: str) -> Label | None:
        """Which of driftbot's comments the line is, if it is one and speaks of this entry's package."""
        comment = read_comment(line)
        return comment.label if comment and self._is_meant_by(comment) else None

    @property
    def annotations(self) -> Annotations:
        """What the comments above it say of it."""
        return read_annotations(filter(self.own_label, self.comments))

    @property
    def inline_until(self) -> Comment | None:
        comment = inline_until(self.inline) if self.inline else None
        return comment if comment and self._is_meant_by(comment) else None

    @property
    def is_ignored(self) -> bool:
        """Whether `driftbot: ignore` stands on its line or directly above."""
        return bool(self.ignoring_rows) or any(map(says_ignore, (*self.comments, self.inline)))

    @property
    def has_nameless_until(self) -> bool:
        """Whether its command has an `Until:` that does not say which of the packages it is for."""
        if not self.shares_comments:
            return False
        comments = (*map(read_comment, self.comments), inline_until(self.inline))
        return any(c and c.label is Label.UNTIL and c.package is None for c in comments)

    def _is_meant_by(self, comment: Comment) -> bool:
        if comment.package is None:
            return not self.shares_comments
        return comment.package == self.line.package

"""A file while it is being read: its reader notes the requirements, and the page finds their comments."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from driftbot._formats.interface import EVERY_LIST, Document, File
from driftbot._formats.spots.edits import Anchor, Slot, Spelling, SpotEntry, edit_spots, pep_440
from driftbot._formats.spots.excerpt import Excerpt, Span
from driftbot._pins.comments import inline_until, label_of, names_package
from driftbot._pins.edit import ListEdit, PartEdit
from driftbot._pins.line import Line
from driftbot._util import limits
from driftbot._util.encoding import decode, lf_lines
from driftbot._util.errors import BadFile

# A shebang, an encoding or a directive to Docker has to stay where it is, and says nothing about a pin.
_DIRECTIVE = r"(?i)#!|#.*coding[:=]|#\s*(syntax|escape|check)\s*="
_UP_TO_COMMENT = r"""(?:"[^"]*"|'[^']*'|[^#]|(?<![\s,"'\])}])#)*+(?=#)"""


class CommentLine(NamedTuple):
    """A line above which the comments on a requirement can stand."""

    row: int
    takes_first_comment: bool = True
    """If not, a comment is written there only beside one that a person has put there."""
    indent: str | None = None
    """The indent of a new comment, if it is not the line's own."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Spot:
    """A requirement as a reader finds it."""

    line: Line
    span: Span
    section: str
    slots: Sequence[Slot] = ()
    comment_lines: Sequence[CommentLine] = ()
    """The nearest first: its own line, then its command's, then its step's."""
    spelling: Spelling = pep_440
    closers: Sequence[int] = ()
    """Where the quotes around it close, since a comment inside them ends there."""
    published: bool = False
    can_annotate: bool = True
    on_index: bool = True


class Page:
    """One file's text, and the requirements that have been found in it."""

    def __init__(self, file: File, comment_marks: tuple[str, ...] = ("#",)) -> None:
        self.file = file
        self.text, self.encoding = decode(file.data, file.where)
        if "\r" in self.text and "\n" not in self.text:
            raise BadFile(f"{file.where}: its lines end in CR alone; save it with LF or CRLF")
        self.whole = Excerpt.of(self.text)
        self.lines = tuple(lf_lines(self.text))
        self.starts = [0, *accumulate(map(len, self.lines))]
        self._comment_marks = comment_marks
        self._spots: dict[Span, Spot] = {}
        self._packages: dict[int, set[str]] = {}
        """For each comment line, the packages that a comment above it could be about."""
        self._blocks: dict[int, range] = {}
        self._comments: dict[int, str] = {}
        self._labelled: set[int] = set()
        """The rows of driftbot's own comments. Both are filled as the blocks are looked at."""
        self._sections: Counter[str] = Counter()

    def row(self, offset: int) -> int:
        """The index of the line that holds this character."""
        return bisect_right(self.starts, offset) - 1

    def rows(self, first: int, stop: int) -> Excerpt:
        return self.whole.cut(self.starts[first], self.starts[stop])

    def fault(self, offset: int, cause: str) -> BadFile:
        return BadFile(f"{self.file.where}:{self.row(offset) + 1}: {cause}")

    def new_section(self, name: str, *, numbered: bool = False) -> str:
        """A name that no other list of the file has."""
        self._sections[name] += 1
        if numbered or self._sections[name] > 1:
            return f"{name} {self._sections[name]}"
        return name

    def add(self, spot: Spot) -> None:
        """Note a requirement. A bare name is no pin, but a comment above it may be about it."""
        for comment_line in spot.comment_lines:
            self._packages.setdefault(comment_line.row, set()).add(spot.line.package)
        if spot.line.opaque or not spot.line.value.bare:
            self._spots.setdefault(spot.span, spot)

    def entries(self) -> list[SpotEntry]:
        return [self._entry(self._spots[span]) for span in sorted(self._spots)]

    def _entry(self, spot: Spot) -> SpotEntry:
        first, last = self.row(spot.span.start), self.row(spot.span.stop - 1)
        if len(self.lines[last]) > limits.LINE_CHARACTERS:
            raise self.fault(
                spot.span.start, f"a line may have {limits.LINE_CHARACTERS:,} characters at most"
            )
        home = next((p for p in spot.comment_lines if p.takes_first_comment or self._block(p.row)), None)
        inline = self._inline(spot, last)
        # An `Until:` at the end of a line governs that line, whatever stands above its command or step.
        until_row = first if inline_until(self.text[inline.start : inline.stop]) else None
        nearest = next((p for p in spot.comment_lines if self._block(p.row) or p.row == until_row), home)
        shares_comments = nearest is not None and self._is_shared(nearest)
        comment_rows = self._comment_rows(spot, shares_comments)
        anchor = self._anchor(home) if home and spot.can_annotate else None
        return SpotEntry(
            line=spot.line,
            path=self.file.path,
            first=first,
            last=last,
            section=spot.section,
            comments=tuple(self._comments[row] for row in comment_rows),
            inline=self.text[inline.start : inline.stop],
            can_annotate=anchor is not None,
            published=spot.published,
            on_index=spot.on_index,
            shares_comments=shares_comments,
            slots=tuple(spot.slots),
            spelling=spot.spelling,
            comment_rows=comment_rows,
            anchor=anchor,
            inline_start=inline.start,
        )

    def _is_shared(self, comment_line: CommentLine) -> bool:
        return len(self._packages[comment_line.row]) > 1

    def _comment_rows(self, spot: Spot, shares_comments: bool) -> tuple[int, ...]:
        """driftbot's own comments from all the comment lines, and the prose from the nearest that has any."""
        taken: set[int] = set()
        has_prose = False
        for comment_line in spot.comment_lines:
            labelled = [row for row in self._block(comment_line.row) if row in self._labelled]
            prose = set(self._block(comment_line.row)).difference(labelled)
            if self._is_shared(comment_line) and not shares_comments:
                # The entry's comments count as its own, so it takes only what names it from a shared block.
                labelled = [row for row in labelled if self._names([row], spot)]
                if not self._names(sorted(prose), spot):
                    prose = set()
            taken.update(labelled)
            if prose and not has_prose:
                taken.update(prose)
                has_prose = True
        return tuple(sorted(taken))

    def _names(self, rows: Sequence[int], spot: Spot) -> bool:
        return bool(rows) and names_package((self._comments[row] for row in rows), spot.line.package)

    def _block(self, row: int) -> range:
        """The unbroken comment lines directly above a line."""
        if row not in self._blocks:
            start = row
            while start > max(row - limits.COMMENT_LINES, 0) and self._is_comment(start - 1):
                start -= 1
                self._comments[start] = self._comment(start)
                if label_of(self._comments[start]):
                    self._labelled.add(start)
            self._blocks[row] = range(start, row)
        return self._blocks[row]

    def _is_comment(self, row: int) -> bool:
        text = self.lines[row].lstrip()
        is_directive = text.startswith("#!") or (row < 3 and re.match(_DIRECTIVE, text))
        return text.startswith(self._comment_marks) and not is_directive

    def _comment(self, row: int) -> str:
        """The comment with `#` as its mark, whichever the language has."""
        text = self.lines[row].strip()
        mark = next(mark for mark in self._comment_marks if text.startswith(mark))
        return "#" + text.removeprefix(mark)

    def _anchor(self, comment_line: CommentLine) -> Anchor:
        if comment_line.indent is not None:
            return Anchor(comment_line.row, comment_line.indent)
        line = self.lines[comment_line.row]
        return Anchor(comment_line.row, line[: len(line) - len(line.lstrip(" \t"))])

    def _inline(self, spot: Spot, row: int) -> Span:
        """The comment at the end of the line, with the space before it."""
        end = self.starts[row] + len(self.lines[row].rstrip("\r\n"))
        start = spot.span.stop
        # The quotes that close directly after the requirement must not be taken for opening ones.
        while start < end and self.text[start] in "\"'\\":
            start += 1
        code = re.compile(_UP_TO_COMMENT).match(self.text, start, end) if "#" in self.lines[row] else None
        if code is None:
            return Span(end, end)
        stop = min((closer for closer in spot.closers if closer > code.end()), default=end)
        return Span(start + len(code[0].rstrip()), min(stop, end))


class SpotFormat(ABC):
    """What the formats share whose requirements stand inside another language."""

    can_add = False
    comment_marks: tuple[str, ...] = ("#",)

    @abstractmethod
    def takes(self, path: str) -> bool: ...

    @abstractmethod
    def read(self, page: Page) -> None:
        """Add the file's requirements to the page."""

    def is_worth_parsing(self, file: File) -> bool:
        return True

    def sections(self, file: File) -> list[str]:
        return []

    def section_fault(self, path: str, section: str) -> str | None:
        return f"is for a pyproject.toml, and {path} is none"

    def parse(self, file: File, section: str | None) -> Document:
        page = Page(file, self.comment_marks)
        self.read(page)
        entries = tuple(page.entries())
        return Document(self, file.path, file.data, page.encoding, page.lines, entries, section=EVERY_LIST)

    def render(self, document: Document, edits: Sequence[PartEdit]) -> str:
        return edit_spots(document, edits)

    def extend(self, document: Document, edit: ListEdit) -> str:
        return document.text

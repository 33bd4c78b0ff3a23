"""Builds a document from the requirements that a format finds, and gives each its comments."""

import re
from abc import abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct

from driftbot._formats.comment_blocks import as_comment, comment_rows_above
from driftbot._formats.embedded.entry import EmbeddedEntry, Spelling, VersionSpan, pep_440
from driftbot._formats.embedded.indexes import IndexVariables
from driftbot._formats.embedded.scopes import Scopes
from driftbot._formats.embedded.tagged import TaggedVersion
from driftbot._formats.interface import EVERY_LIST, CommentPosition, Document, File, Format, ListLayout
from driftbot._formats.pip_options import PRE
from driftbot._formats.text import MappedText, Span, indent_of
from driftbot._pins.comments import inline_until, label_of, names_package, says_ignore
from driftbot._pins.deliberate import Deliberate
from driftbot._pins.edit import PartEdit
from driftbot._pins.line import Line
from driftbot._util import limits
from driftbot._util.encoding import decode, lf_lines
from driftbot._util.errors import BadFile
from driftbot._util.records import replace

_UP_TO_COMMENT = r"""(?:"[^"]*"|'[^']*'|[^#]|(?<![\s,"'\])}])#)*+(?=#)"""


class CommentLine(NamedTuple):
    """A line above which the comments on a requirement can stand."""

    row: int
    takes_first_comment: bool = True
    """If not, a comment is written there only beside one that a person has put there."""
    indent: str | None = None
    """The indent of a new comment, if it is not the line's own."""
    mark: str = "#"


class FoundRequirement(Struct, frozen=True, kw_only=True):
    """A requirement that a format has found, before its comments are looked up."""

    line: Line
    span: Span
    section: str
    version_spans: Sequence[VersionSpan] = ()
    comment_lines: Sequence[CommentLine] = ()
    """The nearest first: its own line, then its command's, then its step's."""
    spelling: Spelling = pep_440
    closers: Sequence[int] = ()
    """Where the quotes around it close, since a comment inside them ends there."""
    published: bool = False
    can_annotate: bool = True
    on_index: bool = True
    is_conda: bool = False
    is_unquoted: bool = False
    is_used_again: bool = False
    index_options: tuple[str, ...] = ()
    installer: str = ""
    """Whose variables count for it, if that is known: `PIP` or `UV`."""
    tagged: TaggedVersion | None = None
    uses: Sequence[Span] = ()
    """Where it is installed, if it stands in a variable."""


class DocumentBuilder:
    """One file's text, and the requirements that have been found in it."""

    def __init__(self, file: File, comment_marks: tuple[str, ...] = ("#",)) -> None:
        self.file = file
        self.text, self.encoding = decode(file.data, file.where)
        if "\r" in self.text and "\n" not in self.text:
            raise BadFile(f"{file.where}: its lines end in CR alone; save it with LF or CRLF")
        self.whole = MappedText.of(self.text)
        self.lines = tuple(lf_lines(self.text))
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.scopes = Scopes()
        self.indexes = IndexVariables()
        self._comment_marks = comment_marks
        self._requirements: dict[tuple[Span, str], FoundRequirement] = {}
        self._packages: dict[int, set[str]] = {}
        """For each comment line, the packages that a comment above it could be about."""
        self._blocks: dict[int, range] = {}
        self._comments: dict[int, str] = {}
        self._labelled: set[int] = set()
        """The rows of driftbot's own comments."""
        self._ignoring: set[int] = set()
        """The rows that say `driftbot: ignore`. These three are filled as the blocks are looked at."""
        self._sections: Counter[str] = Counter()
        self._has_ignore = "ignore" in self.text.lower() and says_ignore(self.text)

    def row(self, offset: int) -> int:
        """The index of the line that holds this character."""
        return bisect_right(self.starts, offset) - 1

    def rows(self, first: int, stop: int) -> MappedText:
        return self.whole.cut(self.starts[first], self.starts[stop])

    def fault(self, offset: int, cause: str) -> BadFile:
        return BadFile(f"{self.file.where}:{self.row(offset) + 1}: {cause}")

    def new_section(self, name: str, *, numbered: bool = False) -> str:
        """A name that no other list of the file has."""
        self._sections[name] += 1
        if numbered or self._sections[name] > 1:
            return f"{name} {self._sections[name]}"
        return name

    def is_comment(self, row: int) -> bool:
        return as_comment(self.lines[row], self._comment_marks) is not None

    def ignoring_rows(self, rows: Iterable[int]) -> tuple[int, ...]:
        """Where `driftbot: ignore` stands on one of these lines, or directly above one."""
        if not self._has_ignore:
            return ()
        near = {near for row in rows for near in (row, *self._block(row))}
        return tuple(sorted(row for row in near if says_ignore(self.lines[row])))

    def with_own_line(self, requirement: FoundRequirement) -> FoundRequirement:
        """In a Dockerfile or an array, a comment can also stand above the requirement's own line."""
        row = self.row(requirement.span.start)
        if any(comment_line.row == row for comment_line in requirement.comment_lines):
            return requirement
        own = CommentLine(row, takes_first_comment=False)
        return replace(requirement, comment_lines=[own, *requirement.comment_lines])

    def add(self, requirement: FoundRequirement) -> None:
        """Note a requirement. A bare name is no pin, but a comment above it may be about it."""
        for span in (requirement.span, *requirement.uses):
            self.scopes.mention(span, requirement.line)
        for comment_line in requirement.comment_lines:
            self._packages.setdefault(comment_line.row, set()).add(requirement.line.package)
        if requirement.line.opaque or not requirement.line.value.bare or self.file.with_bare_names:
            self._requirements.setdefault((requirement.span, requirement.line.package), requirement)

    def entries(self) -> list[EmbeddedEntry]:
        deliberate = self.scopes.deliberate()
        entries = []
        for _, requirement in sorted(self._requirements.items()):
            reasons = (deliberate.get(span.start) for span in (requirement.span, *requirement.uses))
            entries.append(self._entry(requirement, next(filter(None, reasons), None)))
        return entries

    def _entry(self, requirement: FoundRequirement, deliberate: Deliberate | None) -> EmbeddedEntry:
        first, last = self.row(requirement.span.start), self.row(requirement.span.stop - 1)
        if len(self.lines[last]) > limits.LINE_CHARACTERS:
            raise self.fault(
                requirement.span.start, f"a line may have {limits.LINE_CHARACTERS:,} characters at most"
            )
        home = next(
            (p for p in requirement.comment_lines if p.takes_first_comment or self._block(p.row)), None
        )
        inline = self._inline(requirement, last)
        # An `Until:` at the end of a line governs that line, whatever stands above its command or step.
        until_row = first if inline_until(self.text[inline.start : inline.stop]) else None
        nearest = next(
            (p for p in requirement.comment_lines if self._block(p.row) or p.row == until_row), home
        )
        shares_comments = nearest is not None and self._is_shared(nearest)
        comment_rows = self._comment_rows(requirement, shares_comments)
        comment_position = self._comment_position(home) if home and requirement.can_annotate else None
        version = requirement.version_spans[0].span if requirement.version_spans else requirement.span
        index_options = requirement.index_options
        if not requirement.is_conda:
            index_options = (
                self.indexes.options_at(requirement.span.start, requirement.installer) + index_options
            )
        takes_prereleases = PRE in index_options
        index_options = tuple(option for option in index_options if option != PRE)
        return EmbeddedEntry(
            line=requirement.line,
            path=self.file.path,
            first=first,
            last=last,
            span=requirement.span,
            section=requirement.section,
            comments=tuple(self._comments[row] for row in comment_rows),
            inline=self.text[inline.start : inline.stop],
            ignoring_rows=self.ignoring_rows(self.row(span.start) for span in (version, *requirement.uses)),
            can_annotate=comment_position is not None,
            published=requirement.published,
            deliberate=deliberate,
            on_index=requirement.on_index and not (requirement.is_conda or index_options),
            is_unquoted=requirement.is_unquoted,
            is_used_again=requirement.is_used_again,
            is_conda=requirement.is_conda,
            index_options=index_options,
            takes_prereleases=takes_prereleases,
            shares_comments=shares_comments,
            version_spans=tuple(requirement.version_spans),
            spelling=requirement.spelling,
            tagged=requirement.tagged,
            version_row=self.row(version.start),
            comment_rows=comment_rows,
            comment_position=comment_position,
            inline_span=inline,
        )

    def _is_shared(self, comment_line: CommentLine) -> bool:
        return len(self._packages[comment_line.row]) > 1

    def _comment_rows(self, requirement: FoundRequirement, shares_comments: bool) -> tuple[int, ...]:
        """driftbot's own comments from all the comment lines, and the prose from the nearest that has any."""
        taken: set[int] = set()
        has_prose = False
        for comment_line in requirement.comment_lines:
            labelled = [row for row in self._block(comment_line.row) if row in self._labelled]
            prose = set(self._block(comment_line.row)).difference(labelled)
            if self._is_shared(comment_line) and not shares_comments:
                # The entry's comments count as its own, so it takes only what names it from a shared block.
                labelled = [row for row in labelled if self._names([row], requirement)]
                if not self._names(sorted(prose), requirement):
                    prose = set()
            taken.update(labelled, self._ignoring.intersection(self._block(comment_line.row)))
            if prose and not has_prose:
                taken.update(prose)
                has_prose = True
        return tuple(sorted(taken))

    def _names(self, rows: Sequence[int], requirement: FoundRequirement) -> bool:
        return bool(rows) and names_package((self._comments[row] for row in rows), requirement.line.package)

    def _block(self, row: int) -> range:
        """The unbroken comment lines directly above a line."""
        if row not in self._blocks:
            floor = max(row - limits.COMMENT_LINES, 0)
            self._blocks[row] = comment_rows_above(self.lines, row, floor, self._comment_marks)
            for above in self._blocks[row]:
                self._comments[above] = as_comment(self.lines[above], self._comment_marks) or ""
                if label_of(self._comments[above]):
                    self._labelled.add(above)
                if says_ignore(self._comments[above]):
                    self._ignoring.add(above)
        return self._blocks[row]

    def _comment_position(self, comment_line: CommentLine) -> CommentPosition:
        indent = comment_line.indent
        if indent is None:
            indent = indent_of(self.lines[comment_line.row])
        return CommentPosition(comment_line.row, indent, comment_line.mark)

    def _inline(self, requirement: FoundRequirement, row: int) -> Span:
        """The comment at the end of the line, with the space before it."""
        end = self.starts[row] + len(self.lines[row].rstrip("\r\n"))
        start = requirement.span.stop
        # The quotes that close directly after the requirement must not be taken for opening ones.
        while start < end and self.text[start] in "\"'\\":
            start += 1
        code = re.compile(_UP_TO_COMMENT).match(self.text, start, end) if "#" in self.lines[row] else None
        if code is None:
            return Span(end, end)
        stop = min((closer for closer in requirement.closers if closer > code.end()), default=end)
        return Span(start + len(code[0].rstrip()), min(stop, end))


class EmbeddedFormat(Format):
    """What the formats share whose requirements stand inside another language."""

    can_add = False
    comment_marks: tuple[str, ...] = ("#",)

    @abstractmethod
    def read(self, builder: DocumentBuilder) -> None:
        """Add the file's requirements to the builder."""

    def parse(self, file: File, section: str | None) -> Document:
        builder = DocumentBuilder(file, self.comment_marks)
        self.read(builder)
        entries = tuple(builder.entries())
        return Document(
            self, file.path, file.data, builder.encoding, builder.lines, entries, section=EVERY_LIST
        )

    def spread(self, document: Document, edits: Sequence[PartEdit]) -> str:
        return document.text

    def layout(self, document: Document, *, for_new_lines: bool) -> ListLayout:
        raise AssertionError("no line can be added to a file of this kind")

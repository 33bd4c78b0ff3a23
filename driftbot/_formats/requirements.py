"""Reads pip's requirements format the way pip does, but keeps every byte and opens no file."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec import Struct

from driftbot._formats.comment_blocks import comment_rows_above
from driftbot._formats.interface import (
    CommentPosition,
    Document,
    File,
    Format,
    Include,
    ListLayout,
    LocatedEntry,
)
from driftbot._formats.pip_options import PRE, index_options_in, parse_options
from driftbot._formats.text import Span, indent_of
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import NAME, Line, opaque_line, parse_line
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten

_COMMENT = re.compile(r"(?:^|(?<=\s))#")
_VARIABLE = re.compile(r"\$\{[A-Z0-9_]+\}")
_NAMED = re.compile(rf"({NAME})\s*(?:\[[^\]]*\]\s*)?(@|[<>=!~;(]|\[.*\$)")
_ARCHIVE = re.compile(r"\.(?:whl|zip|tar|tgz|tbz|txz|tlz|tar\.(?:gz|bz2|xz|lz|lzma))(?:\[.*\])?$", re.I)
_URL = re.compile(r"(?i)(?:https?|ftp|file|(?:git|hg|svn|bzr)(?:\+\w+)?):|[^\s<>=!;]*://")
_PATH = re.compile(r"\.|[^<>=!;]*[/\\]")


class PipEntry(LocatedEntry, frozen=True, kw_only=True):
    """A requirement in pip's format, which may have options after it."""

    options: str = ""
    hashed: bool = False

    @property
    def attachment(self) -> str:
        return self.options

    @property
    def obstacle(self) -> str | None:
        return "hashes" if self.hashed else None


class Requirements(Format):
    """pip's requirements and constraints files."""

    can_add = True

    def parse(self, file: File, section: str | None) -> Document:
        text, encoding = decode(file.data, file.where)
        lines = tuple(text.splitlines(keepends=True))
        starts = [0, *accumulate(map(len, lines))]
        entries: list[Entry] = []
        includes: list[Include] = []
        index_options: list[str] = []
        takes_prereleases = False
        floor = 0
        for logical in _logical_lines(lines):
            try:
                statement = _statement(logical)
            except ValueError as error:
                place = f"{file.where}:{logical.first + 1}"
                raise BadFile(f"{place}: cannot read `{shorten(logical.code, 120)}`: {error}") from None
            if statement is None:
                continue
            if statement.line:
                comment_rows = comment_rows_above(lines, logical.first, floor)
                entries.append(
                    PipEntry(
                        line=statement.line,
                        path=file.path,
                        first=logical.first,
                        last=logical.last,
                        span=Span(starts[logical.first], starts[logical.last + 1]),
                        comments=tuple(lines[row].strip() for row in comment_rows),
                        comment_rows=tuple(comment_rows),
                        comment_position=CommentPosition(logical.first, indent_of(lines[logical.first])),
                        inline=logical.inline,
                        options=statement.attached,
                        hashed="--hash" in statement.options,
                    )
                )
            elif statement.is_only_options:
                includes += _includes(statement.options, logical.first + 1)
                index_options += index_options_in(statement.options)
                takes_prereleases |= PRE in statement.options
            floor = logical.last + 1
        return Document(
            self,
            file.path,
            file.data,
            encoding,
            lines,
            tuple(entries),
            tuple(includes),
            tuple(index_options),
            takes_prereleases=takes_prereleases,
        )

    def spread(self, document: Document, edits: Sequence[PartEdit]) -> str:
        return document.text

    def layout(self, document: Document, *, for_new_lines: bool) -> ListLayout:
        return ListLayout(document, 0, len(document.lines), "", str)


class _LogicalLine(Struct, frozen=True):
    """Physical lines that backslashes join, cut where a comment starts."""

    first: int
    last: int
    code: str
    inline: str
    length: int


class _Statement(Struct, frozen=True):
    """What one logical line says."""

    line: Line | None
    options: dict[str, str]
    attached: str = ""
    """The options as they are written after a requirement."""
    is_only_options: bool = False


def _logical_lines(lines: tuple[str, ...]) -> Iterator[_LogicalLine]:
    parts: list[str] = []
    for index, physical in enumerate(lines):
        text = physical.splitlines()[0]
        is_comment = text.lstrip().startswith("#")
        is_continued = text.endswith("\\") and not is_comment
        if is_continued:
            text = text.strip("\\")
        elif is_comment and parts:
            text = f" {text}"
        parts.append(text)
        if not is_continued or index == len(lines) - 1:
            joined = "".join(parts)
            code = _COMMENT.split(joined, maxsplit=1)[0].rstrip()
            yield _LogicalLine(index + 1 - len(parts), index, code.lstrip(), joined[len(code) :], len(joined))
            parts = []


def _statement(logical: _LogicalLine) -> _Statement | None:
    """None for a blank line or a comment. Raises ValueError with the reason why pip would reject it."""
    if logical.length > limits.LINE_CHARACTERS:
        raise ValueError(f"a line may have {limits.LINE_CHARACTERS:,} characters at most")
    if not logical.code:
        return None
    requirement = re.split(r"(?:^| )-", logical.code, maxsplit=1)[0].rstrip()
    rest = logical.code[len(requirement) :]
    options = parse_options(rest)
    if requirement:
        return _Statement(read_requirement(requirement), options, attached=rest)
    line = _located(options["--editable"], logical.code, editable=True) if "--editable" in options else None
    return _Statement(line, options, is_only_options=True)


def _includes(options: dict[str, str], number: int) -> Iterator[Include]:
    if "--requirement" in options:
        yield Include(options["--requirement"], constraint=False, number=number)
    elif "--constraint" in options:
        yield Include(options["--constraint"], constraint=True, number=number)


def read_requirement(text: str) -> Line | None:
    """A requirement as pip takes it. It is None for a path or URL that names no package."""
    named = _NAMED.match(text)
    if named and named[2] == "@":
        return opaque_line(named[1], text, "a URL")
    if not named and _is_location(text.partition(";")[0].rstrip()):
        return _located(text, text, editable=False)
    if _VARIABLE.search(text):
        if named:
            return opaque_line(named[1], text, "a variable")
        if _VARIABLE.search(text.split()[0]):
            return None
    return parse_line(text.removesuffix(";").rstrip())


def _is_location(text: str) -> bool:
    """Whether a path is there cannot be known without the disk, but one with a version in it is a typo."""
    if _URL.match(text) or _ARCHIVE.search(text):
        return True
    return bool(_PATH.match(text)) and not re.search("[=!~]=|[<>]", text)


def _located(location: str, text: str, *, editable: bool) -> Line | None:
    """A path or URL. It is a pin only if it says which package it holds."""
    # In `-e name @ URL`, the option's value is only the name.
    named = _NAMED.match(f"{location} @" if " @ " in text else location)
    if named and named[2] == "@":
        return opaque_line(named[1], text, "a URL")
    if not editable and " " in location.partition(";")[0].strip() and not re.search(r"[/\\]", location):
        raise ValueError("it is neither a requirement nor a path")
    location = location.partition("; ")[0].strip()
    name = None
    if wheel := re.search(rf"(?:^|[/\\])({NAME})-\d[^/\\]*\.whl(?:$|[#?\[])", location[-300:]):
        name = wheel[1].partition("-")[0]
    elif "egg=" in location and len(location) <= limits.REQUIREMENT_CHARACTERS:
        from requirements.requirement import Requirement

        parse = Requirement.parse_editable if editable else Requirement.parse_line
        try:
            name = parse(location).name
        except (ValueError, AssertionError, TypeError):
            return None
    found = re.match(NAME, name or "")
    return opaque_line(found[0], text, "a URL") if found else None

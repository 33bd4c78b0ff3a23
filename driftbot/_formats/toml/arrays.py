"""TOML arrays of PEP 508 strings, whose items can be split, added and taken out like a file's lines."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from driftbot._formats.comment_blocks import comment_rows_above
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.embedded.requirement import line_of
from driftbot._formats.interface import CommentPosition, ListFrame, LocatedEntry
from driftbot._formats.text import Replacement, Span, indent_of
from driftbot._formats.toml.lists import ListKind, TomlList
from driftbot._formats.toml.tree import Keys, Toml, dotted
from driftbot._pins.comments import inline_until
from driftbot._pins.line import NAME, Line, opaque_line, parse_line
from driftbot._util import limits
from driftbot._util.safe_text import shorten

_REST_OF_LINE = re.compile(r"(?:[ \t]*,)?(?P<comment>(?:[ \t]*#[^\r\n]*)?)(?P<end>[ \t]*\r?\n)?")
COMMA = re.compile(r"(?:\s|#[^\n]*\n)*+,")
_INDENT = re.compile(r"[ \t]*")
# Such as PDM's `-e file:///${PROJECT_ROOT}/sub`, Hatch's `{env:NAME}`, or a path.
_A_TOOLS_OWN_FORM = r"^[-./]|\{|://"
# uv and Poetry mend `>=1.*`, `>=1.0+cpu` and a missing comma, which PEP 508 refuses.
_LENIENT_RANGE = (
    rf"({NAME})\s*(?:\[[^\]]*\]\s*)?\(?(?=[<>=!~])[^;]*?(?:[<>]=?\s*[\d.]+[*+]|\d\s*[<>!]=?\s*\d)"
)


class ArrayEntry(LocatedEntry, frozen=True, kw_only=True):
    """A requirement that is a string in a TOML array."""

    keys: Keys
    """The way to its string."""
    quote: str
    alone: bool
    """Whether it has its lines to itself, with its comma."""
    has_arrays_comments: bool
    """Whether its array is written on one line, so that its comments stand outside the brackets."""

    def replacement_for(self, line: Line) -> Replacement:
        return Replacement(self.span, toml_string(str(line), self.quote))

    def whole_line(self, line: Line) -> str:
        return toml_string(str(line), self.quote) + ","


def toml_string(requirement: str, quote: str) -> str:
    """The requirement as a TOML string, in the kind of quotes that the file uses."""
    other = "'" if quote == '"' else '"'
    if quote in requirement and other not in requirement:
        # Only a marker has quotes, and it takes either kind.
        requirement = requirement.replace(quote, other)
    if quote in requirement or "\\" in requirement:
        return '"' + requirement.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return quote + requirement + quote


def array_entries(toml: Toml, found: TomlList, from_elsewhere: Collection[str]) -> Iterator[ArrayEntry]:
    """The strings of one array. Its other items are the caller's to judge."""
    builder, keys = toml.builder, found.keys
    items = toml.get(keys)
    array = toml.span(keys)
    floor = builder.row(array.start) + 1
    is_one_line = builder.row(array.stop - 1) < floor
    outer_rows = comment_rows_above(builder.lines, floor - 1, 0)
    section = dotted(keys)
    frame = _frame(toml, keys) if found.is_optional else None
    spans = [toml.span((*keys, index)) for index in range(len(items))]
    shared_ends = {} if is_one_line else _ends_with_a_shared_until(builder, spans)
    # At the opening bracket it is for the whole array, unless an item stands there too.
    opens_alone = all(builder.row(span.start) >= floor for span in spans[:1])
    opening = [floor - 1] if opens_alone else []
    for index, (item, span) in enumerate(zip(items, spans, strict=True)):
        first, last = builder.row(span.start), builder.row(span.stop - 1)
        if isinstance(item, str) and (line := _line(toml, item, span)):
            rest = _match(_REST_OF_LINE, builder.text, array.stop if is_one_line else span.stop)
            starts_its_line = _match(_INDENT, builder.text, builder.starts[first]).end() == span.start
            ends_its_line = bool(rest["end"]) and not COMMA.match(builder.text, rest.end())
            rest = shared_ends.get(last, rest)
            comment_rows = outer_rows if is_one_line else comment_rows_above(builder.lines, first, floor)
            yield ArrayEntry(
                line=line,
                path=builder.file.path,
                first=first,
                last=last,
                section=section,
                comments=tuple(builder.lines[row].strip() for row in comment_rows),
                comment_rows=tuple(comment_rows),
                comment_position=CommentPosition(first, indent_of(builder.lines[first])),
                inline=rest["comment"],
                ignoring_rows=builder.ignoring_rows([*opening, first]),
                constraint=found.kind is ListKind.CONSTRAINTS,
                shares_comments=(is_one_line and len(items) > 1) or last in shared_ends,
                published=found.kind is ListKind.PUBLISHED,
                on_index=line.package not in from_elsewhere,
                keys=(*keys, index),
                frame=frame,
                quote=builder.text[span.start],
                span=span,
                inline_span=Span(*rest.span("comment")),
                alone=starts_its_line and ends_its_line,
                has_arrays_comments=is_one_line,
            )
        floor = last + 1


def _frame(toml: Toml, keys: Keys) -> ListFrame | None:
    """None if the array shares its first or last line with other code, as in an inline table."""
    builder, array = toml.builder, toml.span(keys)
    opening = builder.row(array.start)
    before = builder.text[builder.starts[opening] : array.start]
    after = builder.text[array.stop : builder.starts[builder.row(array.stop - 1) + 1]]
    if "{" in before or before.count("=") != 1 or after.partition("#")[0].strip(", \t\r\n"):
        return None
    return ListFrame(opening, builder.row(array.stop - 1), len(toml.get(keys)))


def _ends_with_a_shared_until(builder: DocumentBuilder, items: Sequence[Span]) -> dict[int, re.Match[str]]:
    """The rest of each line that holds several items and ends in an `Until:`, which must then name one."""
    ends = {}
    for before, item in pairwise(items):
        row = builder.row(item.stop - 1)
        if builder.row(before.stop - 1) == row:
            rest = _match(_REST_OF_LINE, builder.text, item.stop)
            if inline_until(rest["comment"]):
                ends[row] = rest
    return ends


def _match(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str]:
    found = pattern.match(text, position)
    assert found, "each of these patterns also matches the empty text"
    return found


def _line(toml: Toml, item: str, span: Span) -> Line | None:
    try:
        return parse_line(item.strip())
    except ValueError as error:
        if re.search(_A_TOOLS_OWN_FORM, item.strip()):
            return line_of(item.strip())
        if lenient := re.match(_LENIENT_RANGE, item.strip()[: limits.REQUIREMENT_CHARACTERS]):
            return opaque_line(lenient[1], item.strip(), "a form that only some tools take")
        raise toml.builder.fault(span.start, f"cannot read `{shorten(item, 120)}`: {error}") from None

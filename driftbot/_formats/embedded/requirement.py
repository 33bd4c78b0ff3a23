"""Reads a PEP 508 requirement out of a part of a file, and says how its version can be replaced there."""

import re

from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.embedded.entry import VersionSpan
from driftbot._formats.requirements import read_requirement
from driftbot._formats.text import MappedText, Span
from driftbot._pins.line import NAME, Line, opaque_line
from driftbot._util import limits
from driftbot._util.safe_text import shorten

_HEAD = rf"({NAME})\s*(?:\[[^\]]*\]\s*)?"
_OPERATOR = r"(?:[<>]|[=!~]=)"
_VARIABLE = r"[$`{]|%[\w(]"
_REPOSITORY_AT_REF = rf"git\+\w+://[^/]+/[^#@]*/({NAME})@[^#]+"


def has_operator(text: str) -> bool:
    """Whether it starts as a requirement with a version does."""
    return re.match(_HEAD + _OPERATOR, text[: limits.REQUIREMENT_CHARACTERS]) is not None


def line_of(text: str) -> Line | None:
    """The requirement that the text is, or None if it is something else, such as a path or an option."""
    try:
        return _line_of(text)
    except ValueError:
        return None


def listed_line(builder: DocumentBuilder, item: MappedText) -> Line | None:
    """As `line_of`, for a list of nothing but requirements, where a version that is not valid is a fault."""
    try:
        return _line_of(item.text)
    except ValueError as error:
        if re.match(_HEAD + r"[<>=!~]", item.text.replace("\xa0", " ")[: limits.REQUIREMENT_CHARACTERS]):
            raise builder.fault(
                item.span.start, f"cannot read `{shorten(item.text, 120)}`: {error}"
            ) from None
        return None


def _line_of(text: str) -> Line | None:
    if not text or text.startswith("-"):
        return None
    if len(text) > limits.REQUIREMENT_CHARACTERS:
        raise ValueError(f"a requirement may have {limits.REQUIREMENT_CHARACTERS:,} characters at most")
    if "://" in text:
        return _located(text)
    if re.search(_VARIABLE, text):
        named = re.match(_HEAD + _OPERATOR, text)
        return opaque_line(named[1], text, "a variable") if named else None
    line = read_requirement(text)
    # What is opaque here is a local wheel, or a version in npm's spelling.
    return None if line is None or line.opaque else line


def _located(text: str) -> Line | None:
    if line := read_requirement(text):
        return line
    if repository := re.fullmatch(_REPOSITORY_AT_REF, text):
        return opaque_line(repository[1].removesuffix(".git"), text, "a URL")
    return None


def version_span(
    builder: DocumentBuilder, item: MappedText, line: Line, forbidden: str = ""
) -> list[VersionSpan]:
    """Where the version stands in the text that the line was read from, if it is written out plainly."""
    if line.opaque:
        return []
    if not line.specifier:
        start, stop = item.cut(0, len(line.head)).span
        is_plain = builder.text[start:stop] == line.head
        return [VersionSpan(Span(stop, stop), item.forbidden + forbidden)] if is_plain else []
    version = item.cut(len(line.head), len(line.head) + len(line.specifier))
    start, stop = version.span
    if builder.text[start:stop] != line.specifier:
        return []
    return [VersionSpan(version.span, item.forbidden + forbidden)]


def quoting_span(span: Span, line: Line, quotes: str, forbidden: str) -> list[VersionSpan]:
    """The whole requirement, in the first kind of quotes that neither it nor its surroundings use."""
    after = line.separator + line.marker if line.marker else ""
    for quote in quotes:
        if (
            not line.opaque
            and set(line.head + after).isdisjoint(quote + forbidden)
            and quote not in forbidden
        ):
            return [VersionSpan(span, forbidden, quote + line.head, after + quote)]
    return []

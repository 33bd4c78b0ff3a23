"""Adds a package's bare name to a list of any format. Its version and comments are then an ordinary edit."""

import re
from collections import Counter
from collections.abc import Iterator

from driftbot._formats.editing import extended_text
from driftbot._formats.interface import Document, File, LocatedEntry, located
from driftbot._formats.text import Replacement, Span, indent_of, replaced_text
from driftbot._pins.comments import Annotations
from driftbot._pins.edit import Addition, ListEdit
from driftbot._pins.entry import UV_CONSTRAINTS
from driftbot._pins.line import parse_line
from driftbot._util.errors import BadFile


def with_name_added(document: Document, section: str, package: str) -> bytes | None:
    """The file with the name at the end of that list. None if there is no safe way to write it there.

    The document must have been read with its bare names.
    """
    for text in _attempts(document, section, package):
        data = document.encoding.encode(text)
        try:
            again = document.format.parse(
                File(document.path, data, "the edited", with_bare_names=True), document.section
            )
        except BadFile:
            continue
        # Whatever the language, the format's own reader must find the new name and all else as it was.
        if _contents(again) == _contents(document) + Counter([(section, package, Annotations())]):
            return data
    return None


def _contents(document: Document) -> Counter[tuple[str, str, Annotations]]:
    return Counter((entry.section, str(entry.line), entry.annotations) for entry in document.entries)


def _attempts(document: Document, section: str, package: str) -> Iterator[str]:
    entries = [located(entry) for entry in document.entries if entry.section == section]
    if document.format.can_add:
        neighbours = [entry.line.package for entry in reversed(entries)]
        yield extended_text(document, ListEdit((Addition((parse_line(package),), neighbours),), None))
    elif section == UV_CONSTRAINTS:
        yield _with_uv_constraints(document, package)
    else:
        for entry in reversed(entries):
            # Under a conda entry's name, a channel may have another package, or none.
            if not entry.is_conda:
                for replacement in _beside(document, entry, package):
                    yield replaced_text(document.text, [replacement])


def _with_uv_constraints(document: Document, package: str) -> str:
    text, newline = document.text, _newline(document)
    key = f'constraint-dependencies = ["{package}"]{newline}'
    if header := re.search(r"(?m)^\[tool\.uv\].*\n", text):
        return text[: header.end()] + key + text[header.end() :]
    return text.rstrip("\r\n") + f"{newline}{newline}[tool.uv]{newline}{key}"


def _beside(document: Document, entry: LocatedEntry, package: str) -> Iterator[Replacement]:
    """Ways to write the name in the manner of this neighbour."""
    text, (start, stop) = document.text, entry.span
    row_start = text.rfind("\n", 0, start) + 1
    row_end = stop + len(re.split(r"\r?\n", text[stop:], maxsplit=1)[0])
    before, after = text[row_start:start], text[stop:row_end].removesuffix(entry.inline).rstrip()
    quote = before[-1:] if before.endswith(("'", '"')) else ""

    def below(row: str) -> Replacement:
        return Replacement(Span(row_end, row_end), _newline(document) + row)

    if is_command(entry):
        # Other installers, such as pipx, would give the new name an environment of its own.
        if re.search(r"pip[\d.]* install\s", _command_up_to(document, entry)):
            word = start - len(quote)
            yield Replacement(Span(word, word), f"{package} ")
    elif document.path.endswith((".toml", "Pipfile")):
        yield below(f'{indent_of(before)}{package} = "*"')
    elif re.fullmatch(r"\s*(- +)?[\"']?", before) and after in ("", f"{quote},") and (after or not quote):
        yield below(before + package + after)
    elif re.fullmatch(r"\s*- +[\"']", before):
        yield below(before + package + quote)
    elif quote:
        yield Replacement(Span(start, start), f"{package}{quote}, {quote}")
    elif re.fullmatch(r"[\w.-]+ *= *", before):
        yield below(f"    {package}")


def is_command(entry: LocatedEntry) -> bool:
    """Whether the entry is a word of a shell command, and not an item of a list."""
    return entry.section.startswith("command ")


def _command_up_to(document: Document, entry: LocatedEntry) -> str:
    first = entry.first
    while first and document.lines[first - 1].rstrip().endswith("\\"):
        first -= 1
    start = sum(map(len, document.lines[:first]))
    return re.split(r"&&|\|\||;(?=\s+\w+\s+\w)", document.text[start : entry.span.start])[-1]


def _newline(document: Document) -> str:
    return "\r\n" if "\r\n" in document.text else "\n"

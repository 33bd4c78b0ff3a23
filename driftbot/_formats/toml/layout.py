"""Lays TOML arrays out with one item to a line. It works on the text, since tomlkit can move comments."""

import re
from collections.abc import Iterable, Iterator, Sequence

from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.interface import Document, File, ListLayout
from driftbot._formats.text import Replacement, Span, indent_of, replaced_text
from driftbot._formats.toml.arrays import COMMA, ArrayEntry, toml_string
from driftbot._formats.toml.lists import named_lists
from driftbot._formats.toml.tree import Keys, Toml
from driftbot._pins.comments import without_until
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry


def spread_arrays(document: Document, edits: Sequence[PartEdit]) -> str:
    """The text with one item to a line in each array where an edited entry shares its line."""
    crowded = set()
    for edit in edits:
        for entry in edit.entries:
            if isinstance(entry, ArrayEntry) and not entry.alone:
                crowded.add(entry.keys[:-1])
    if not crowded:
        return document.text
    return _spread(_toml_of(document), crowded, document.entries)


def array_layout(document: Document, *, last_comma: bool) -> ListLayout:
    """The document's own array, spread. A new line follows its first item in indent and quotes."""
    assert document.section, "a TOML document always names its section"
    toml = _toml_of(document)
    keys = named_lists(toml, document.section)[0].keys
    document = document.with_text(_spread(toml, [keys], document.entries, last_comma=last_comma))
    toml = _toml_of(document)
    array = toml.span(keys)
    opening, closing = toml.builder.row(array.start), toml.builder.row(array.stop - 1)
    for entry in document.entries:
        if isinstance(entry, ArrayEntry) and entry.keys[:-1] == keys:
            indent = indent_of(document.lines[entry.first])
            return ListLayout(document, opening + 1, closing, indent, entry.whole_line)
    indent = indent_of(document.lines[opening]) + "    "
    return ListLayout(document, opening + 1, closing, indent, lambda line: toml_string(str(line), '"') + ",")


def _toml_of(document: Document) -> Toml:
    return Toml(DocumentBuilder(File(document.path, document.data, "the edited")))


def _spread(toml: Toml, arrays: Iterable[Keys], entries: Iterable[Entry], *, last_comma: bool = False) -> str:
    """The text with one item to a line in these arrays, since a comment needs a line to stand above."""
    by_keys = {entry.keys: entry for entry in entries if isinstance(entry, ArrayEntry)}
    replacements: list[Replacement] = []
    for keys in arrays:
        replacements += _spread_array(toml, keys, by_keys, last_comma)
    return replaced_text(toml.builder.text, replacements)


def _spread_array(
    toml: Toml, keys: Keys, entries: dict[Keys, ArrayEntry], last_comma: bool
) -> Iterator[Replacement]:
    builder, array = toml.builder, toml.span(keys)
    items = [toml.span((*keys, index)) for index in range(len(toml.get(keys)))]
    newline = "\r\n" if "\r\n" in builder.text else "\n"
    margin = indent_of(builder.lines[builder.row(array.start)])
    used = re.search(r"\n([ \t]*)[\"'{]", builder.text[array.start : array.stop])
    indent = used[1] if used else margin + "    "
    closing = Span(array.stop - 1, array.stop)
    done = array.start + 1
    moved_inline = ""
    for index, item in enumerate([*items, closing]):
        gap = builder.text[done : item.start]
        if moved_inline and moved_inline in gap:
            gap, moved_inline = gap.replace(moved_inline, without_until(moved_inline), 1), ""
        comma = COMMA.match(gap)
        if comma:
            gap = gap[: comma.end() - 1].rstrip(" \t") + gap[comma.end() :]
        if "\n" not in gap:
            gap = newline + (margin if item is closing else indent)
            last_comma = True
        if index > 0 and (comma or last_comma):
            gap = "," + gap
        entry = entries.get((*keys, index))
        if entry and entry.has_arrays_comments:
            # driftbot's own comments move in with their package, or they would no longer count.
            moving = []
            for row, comment in zip(entry.comment_rows, entry.comments, strict=True):
                if entry.own_label(comment):
                    moving.append(comment)
                    yield Replacement(builder.rows(row, row + 1).span)
            if entry.inline_until and entry.inline_span:
                moving.append(_until_in(entry.inline))
                yield Replacement(entry.inline_span, without_until(entry.inline))
            gap += "".join(comment + newline + indent for comment in moving)
        elif entry and entry.shares_comments and entry.inline_until:
            # It stands at the end of a line of several items, and moves above the one that it names.
            moved_inline = entry.inline
            gap += _until_in(moved_inline) + newline + indent
        yield Replacement(Span(done, item.start), gap)
        done = item.stop


def _until_in(inline: str) -> str:
    return inline.removeprefix(without_until(inline)).strip()

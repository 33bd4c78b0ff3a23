"""Edits of TOML arrays. They are made on the text, since tomlkit can move comments and mix line ends."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from driftbot._formats.interface import Document, File
from driftbot._formats.splicing import Layout, edit_lines, extend_lines, indent_of
from driftbot._formats.spots.edits import Replacement, read_again, replaced_text
from driftbot._formats.spots.excerpt import Span
from driftbot._formats.spots.page import Page
from driftbot._formats.toml.arrays import COMMA, ArrayEntry
from driftbot._formats.toml.lists import named_lists
from driftbot._formats.toml.tree import Keys, Toml, dotted
from driftbot._pins.comments import without_until
from driftbot._pins.edit import ListEdit, PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line


def edit_arrays(document: Document, edits: Sequence[PartEdit]) -> str:
    """The text after the edits. An array keeps its layout unless one of its own edits needs a new line."""
    growing = [_array_entry(entry) for edit in filter(_needs_new_lines, edits) for entry in edit.entries]
    if crowded := {entry.keys[:-1] for entry in growing if not entry.alone}:
        document, edits = read_again(document, _spread(_toml_of(document), crowded, document.entries), edits)
    by_lines = [edit for edit in edits if _needs_new_lines(edit)]
    in_place = [edit for edit in edits if not _needs_new_lines(edit)]
    if not by_lines:
        return _edit_in_place(document, in_place)
    if in_place:
        document, by_lines = read_again(document, _edit_in_place(document, in_place), by_lines)
    return edit_lines(document, by_lines, lambda entry, line: _item(line, _array_entry(entry).quote))


def extend_array(document: Document, edit: ListEdit) -> str:
    """The text with a mirror's added lines and its comment in the document's own array."""
    assert document.section, "a TOML document always names its section"
    toml = _toml_of(document)
    keys = named_lists(toml, document.section)[0].keys
    text = _spread(toml, [keys], document.entries, last_comma=bool(edit.additions))
    document, _ = read_again(document, text, [])
    toml = _toml_of(document)
    array = toml.span(keys)
    opening, closing = toml.page.row(array.start), toml.page.row(array.stop - 1)
    indent, quote = indent_of(document.lines[opening]) + "    ", '"'
    if model := next((entry for entry in document.entries if entry.section == dotted(keys)), None):
        indent, quote = indent_of(document.lines[model.first]), _array_entry(model).quote
    return extend_lines(document, edit, Layout(opening + 1, closing, indent, lambda line: _item(line, quote)))


def _toml_of(document: Document) -> Toml:
    return Toml(Page(File(document.path, document.data, "the edited")))


def _item(line: Line, quote: str) -> str:
    return _quoted(str(line), quote) + ","


def _array_entry(entry: Entry) -> ArrayEntry:
    assert isinstance(entry, ArrayEntry), "a format is given only the entries that it made"
    return entry


def _needs_new_lines(edit: PartEdit) -> bool:
    """Whether it splits or removes a requirement, or writes a comment."""
    for entry, slot in zip(edit.entries, edit.rewrite, strict=True):
        if len(slot) != 1 or not set(edit.comments_after(entry, entry.comments)) <= set(entry.comments):
            return True
    return False


def _edit_in_place(document: Document, edits: Iterable[PartEdit]) -> str:
    """The text after edits that need no new lines."""
    starts = [0, *accumulate(map(len, document.lines))]
    replacements: list[Replacement] = []
    for edit in edits:
        for entry, (line,) in zip(map(_array_entry, edit.entries), edit.rewrite, strict=True):
            if line != entry.line:
                replacements.append(Replacement(entry.span, _quoted(str(line), entry.quote)))
            kept = edit.comments_after(entry, entry.comments)
            replacements += _comments_taken_out(starts, entry, kept, edit.inline_after(entry))
    return replaced_text(document.text, replacements)


def _comments_taken_out(
    starts: Sequence[int], entry: ArrayEntry, kept: Sequence[str], inline: str
) -> Iterator[Replacement]:
    for row, comment in enumerate(entry.comments, entry.first - len(entry.comments)):
        if comment not in kept:
            yield Replacement(Span(starts[row], starts[row + 1]))
    if inline != entry.inline:
        yield Replacement(Span(entry.inline_start, entry.inline_start + len(entry.inline)), inline)


def _spread(toml: Toml, arrays: Iterable[Keys], entries: Iterable[Entry], *, last_comma: bool = False) -> str:
    """The text with one item to a line in these arrays, since a comment needs a line to stand above."""
    by_keys = {entry.keys: entry for entry in entries if isinstance(entry, ArrayEntry)}
    replacements: list[Replacement] = []
    for keys in arrays:
        replacements += _spread_array(toml, keys, by_keys, last_comma)
    return replaced_text(toml.page.text, replacements)


def _spread_array(
    toml: Toml, keys: Keys, entries: dict[Keys, ArrayEntry], last_comma: bool
) -> Iterator[Replacement]:
    page, array = toml.page, toml.span(keys)
    items = [toml.span((*keys, index)) for index in range(len(toml.get(keys)))]
    newline = "\r\n" if "\r\n" in page.text else "\n"
    margin = indent_of(page.lines[page.row(array.start)])
    used = re.search(r"\n([ \t]*)[\"'{]", page.text[array.start : array.stop])
    indent = used[1] if used else margin + "    "
    closing = Span(array.stop - 1, array.stop)
    done = array.start + 1
    moved_inline = ""
    for index, item in enumerate([*items, closing]):
        gap = page.text[done : item.start]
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
            moving = [comment for comment in entry.comments if entry.own_label(comment)]
            staying = [comment for comment in entry.comments if comment not in moving]
            inline = without_until(entry.inline) if entry.inline_until else entry.inline
            if entry.inline_until:
                moving.append(entry.inline.removeprefix(inline).strip())
            gap += "".join(comment + newline + indent for comment in moving)
            yield from _comments_taken_out(page.starts, entry, staying, inline)
        elif entry and entry.shares_comments and entry.inline_until:
            # It stands at the end of a line of several items, and moves above the one that it names.
            moved_inline = entry.inline
            gap += moved_inline.removeprefix(without_until(moved_inline)).strip() + newline + indent
        yield Replacement(Span(done, item.start), gap)
        done = item.stop


def _quoted(requirement: str, quote: str) -> str:
    """The requirement as a TOML string, in the kind of quotes that the file uses."""
    other = "'" if quote == '"' else '"'
    if quote in requirement and other not in requirement:
        # Only a marker has quotes, and it takes either kind.
        requirement = requirement.replace(quote, other)
    if quote in requirement or "\\" in requirement:
        return '"' + requirement.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return quote + requirement + quote

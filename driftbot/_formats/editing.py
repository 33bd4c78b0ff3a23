"""Turns edits into replacements of text, for every format. All other characters stay as they are.

A format only says where things stand, through `LocatedEntry` and `ListLayout`.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from driftbot._formats.hashes import hashed_rows
from driftbot._formats.interface import Document, ListFrame, ListLayout, LocatedEntry, located
from driftbot._formats.text import Replacement, Span, indent_of, replaced_text
from driftbot._pins.cells import EVERYWHERE
from driftbot._pins.comments import (
    Label,
    Origin,
    inline_until,
    is_directive,
    is_trailing,
    label_of,
    read_annotations,
    read_comment,
    written,
)
from driftbot._pins.edit import Addition, ListEdit, PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._util.records import replace


def edited_text(document: Document, edits: Sequence[PartEdit], *, keeps_empty_lists: bool) -> str:
    """The document's text after the edits of its pins.

    Edits within a line are made first, since the others may lay a list out anew or rewrite that very line.
    """
    by_lines = []
    rewriter = _Rewriter(document)
    for edit in edits:
        if _rewrites_whole_lines(edit):
            by_lines.append(edit)
            _remove_prose(rewriter, edit)
        else:
            _edit_in_place(rewriter, edit)
    if not by_lines:
        return rewriter.text()
    document, by_lines = _carried_over(document, rewriter.text(), by_lines)
    document, by_lines = _carried_over(document, document.format.spread(document, by_lines), by_lines)
    rewriter = _Rewriter(document)
    for edit in by_lines:
        _edit_whole_lines(rewriter, edit)
    if not keeps_empty_lists:
        _remove_emptied_lists(rewriter, by_lines)
    return rewriter.text()


def extended_text(document: Document, edit: ListEdit) -> str:
    """The document's text with a mirror's added lines and its `Mirror:` comment."""
    layout = document.format.layout(document, for_new_lines=bool(edit.additions))
    rewriter = _Rewriter(layout.document)
    if edit.origin:
        _write_mirror_comment(rewriter, edit.origin, layout)
    entries = [entry for entry in layout.document.entries if layout.top <= entry.first < layout.end]
    last_entries = {entry.line.package: entry for entry in entries}
    for addition in edit.additions:
        if neighbour := _preceding_entry(addition, last_entries):
            row = _row_below(neighbour, layout)
        elif entries:
            row = _row_above_first(entries[0], layout)
        else:
            row = layout.end
        rewriter.insert_above(row, [layout.indent + layout.whole_line(line) for line in addition.lines])
    return rewriter.text()


class _Rewriter:
    """Collects the replacements in one text. It keeps the file's line ends, and a missing last one."""

    def __init__(self, document: Document) -> None:
        self.lines = list(document.lines)
        ends = [line[len(line.rstrip("\r\n")) :] for line in self.lines]
        usual = next(filter(None, reversed(ends)), "\n")
        self._lacks_last_end = bool(ends) and not ends[-1]
        if self._lacks_last_end:
            self.lines[-1] += usual
        self._ends = [end or usual for end in (*ends, usual)]
        self._starts = [0, *accumulate(map(len, self.lines))]
        self._replacements: list[Replacement] = []

    def replace(self, replacement: Replacement) -> None:
        self._replacements.append(replacement)

    def replace_rows(self, start: int, stop: int, texts: Iterable[str] = ()) -> None:
        """The new lines end as the one that they replace or precede does."""
        new = "".join(text + self._ends[start] for text in texts)
        self.replace(Replacement(Span(self._starts[start], self._starts[stop]), new))

    def insert_above(self, row: int, texts: Iterable[str]) -> None:
        """The new lines never come between a tool's directive and the line that it is for."""
        while row > 0 and is_directive(self.lines[row - 1]):
            row -= 1
        self.replace_rows(row, row, texts)

    def text(self) -> str:
        text = replaced_text("".join(self.lines), self._replacements)
        return re.sub(r"(\r\n|\n|\r)\Z", "", text) if self._lacks_last_end else text


def _rewrites_whole_lines(edit: PartEdit) -> bool:
    """Whether its lines are written anew: to split or remove an entry, or to put a comment above it."""
    for entry, lines in edit.new_lines():
        if not entry.can_split:
            return False
        has_new_comment = not set(edit.comments_after(entry)) <= set(entry.comments)
        if located(entry).inline_span is None or len(lines) != 1 or has_new_comment:
            return True
    return False


def _edit_in_place(rewriter: _Rewriter, edit: PartEdit) -> None:
    for found, (line,) in edit.new_lines():
        entry = located(found)
        _edit_comments(rewriter, entry, edit.comments_after(entry))
        if edit.tag:
            for part in entry.replacements_for_tag(edit.tag):
                rewriter.replace(part)
        elif line != entry.line:
            replacement = entry.replacement_for(line)
            assert replacement, "an edit is made only where `can_hold` allows it"
            rewriter.replace(replacement)
        inline = edit.inline_after(entry)
        if entry.inline_span and inline != entry.inline:
            rewriter.replace(Replacement(entry.inline_span, inline))


def _remove_prose(rewriter: _Rewriter, edit: PartEdit) -> None:
    """Prose around a one-line list is no longer an entry's once the list is spread, so it goes first."""
    for index, retired in edit.retired.items():
        entry = located(edit.entries[index])
        if entry.inline_span is None:
            continue
        _edit_comments(rewriter, entry, [line for line in entry.comments if line not in retired.prose])
        if retired.inline:
            rewriter.replace(Replacement(entry.inline_span, retired.rest_of(entry.inline)))


def _edit_whole_lines(rewriter: _Rewriter, edit: PartEdit) -> None:
    inlines = _inline_comments(edit)
    for found, lines in edit.new_lines():
        entry = located(found)
        _edit_comments(rewriter, entry, edit.comments_after(entry))
        old_inline = entry.inline if entry.inline.strip() else ""
        if lines == (entry.line,) and inlines.get((entry, entry.line), "") == old_inline:
            continue
        indent = indent_of(rewriter.lines[entry.first])
        texts = []
        for line in lines:
            rows = [indent + entry.whole_line(line)]
            if entry.has_hashes:
                old_rows = rewriter.lines[entry.first : entry.last + 1]
                rows = hashed_rows(rows[0], old_rows, edit.hashes.get(line.value))
            rows[-1] += inlines.get((entry, line), "")
            texts += rows
        rewriter.replace_rows(entry.first, entry.last + 1, texts)


def _remove_emptied_lists(rewriter: _Rewriter, edits: Sequence[PartEdit]) -> None:
    removed: dict[ListFrame, set[Span]] = {}
    for edit in edits:
        for found, lines in edit.new_lines():
            entry = located(found)
            if entry.frame and not lines:
                removed.setdefault(entry.frame, set()).add(entry.span)
    for frame, items in removed.items():
        if len(items) == frame.items:
            rewriter.replace_rows(frame.opening, frame.opening + 1)
            rewriter.replace_rows(frame.closing, frame.closing + 1)


def _edit_comments(rewriter: _Rewriter, entry: LocatedEntry, wanted: Sequence[str]) -> None:
    """Comments go and come line by line, so that packages which share a block leave each other alone."""
    if list(entry.comments) == list(wanted):
        return
    position = entry.comment_position
    for tag, start, stop, new_start, new_stop in SequenceMatcher(
        None, entry.comments, wanted, False
    ).get_opcodes():
        if tag == "equal":
            continue
        for row in entry.comment_rows[start:stop]:
            rewriter.replace_rows(row, row + 1)
        if position is None:
            continue
        # A new comment goes above those that are to follow it, as far as they stand directly above the line.
        row = position.row
        while row - 1 in entry.comment_rows[start:]:
            row -= 1
        for comment in filter(entry.can_hold_comment, wanted[new_start:new_stop]):
            rewriter.insert_above(row, [position.indent + position.mark + comment.removeprefix("#")])


def _inline_comments(edit: PartEdit) -> dict[tuple[Entry, Line], str]:
    """Each comment at a line's end goes to the first new line for the same cells.

    An `Until:` there governs just that line, so it goes to every line that takes its place.
    """
    everywhere = [(entry, line) for entry, lines in edit.new_lines() for line in lines]
    comments: dict[tuple[Entry, Line], dict[str, str]] = {}
    for entry, lines in edit.new_lines():
        inline = edit.inline_after(entry)
        if not (everywhere and inline.strip()):
            continue
        reach = entry.line.cells(EVERYWHERE)
        own = [(entry, line) for line in lines]
        candidates = (*own, *everywhere)
        nearest = next((place for place in candidates if place[1].cells(EVERYWHERE) & reach), candidates[0])
        for place in own if inline_until(inline) is not None else [nearest]:
            comments.setdefault(place, {}).setdefault(inline.strip(), inline)
    return {place: "".join(texts.values()) for place, texts in comments.items()}


def _carried_over(
    document: Document, text: str, edits: Sequence[PartEdit]
) -> tuple[Document, list[PartEdit]]:
    """The document with a new text that has the same lists, and the edits with its entries."""
    again = document.with_text(text)
    if again is document:
        return document, list(edits)
    old, new = _entries_by_pin(document), _entries_by_pin(again)
    moved = []
    for edit in edits:
        pin = (edit.section, edit.package)
        # The edit's entries may be copies, as of a file that is included with `-c`, so positions tell.
        twins = dict(zip((located(entry).span for entry in old[pin]), new[pin], strict=True))
        moved.append(replace(edit, entries=tuple(twins[located(entry).span] for entry in edit.entries)))
    return again, moved


def _entries_by_pin(document: Document) -> dict[tuple[str, str], list[Entry]]:
    entries: dict[tuple[str, str], list[Entry]] = {}
    for entry in document.entries:
        entries.setdefault((entry.section, entry.line.package), []).append(entry)
    return entries


def _write_mirror_comment(rewriter: _Rewriter, origin: Origin, layout: ListLayout) -> None:
    for row in range(layout.top, layout.end):
        comment = read_comment(rewriter.lines[row].strip())
        if comment and comment.label is Label.MIRROR:
            renewed = written(Label.MIRROR, f"{origin}{comment.remark}")
            rewriter.replace_rows(row, row + 1, [layout.indent + renewed])
            return
    rewriter.replace_rows(layout.top, layout.top, [layout.indent + written(Label.MIRROR, str(origin))])


def _preceding_entry(addition: Addition, last_entries: dict[str, Entry]) -> Entry | None:
    """The last line of the nearest package that precedes the added one in the source."""
    return next((last_entries[package] for package in addition.after if package in last_entries), None)


def _row_above_first(first: Entry, layout: ListLayout) -> int:
    start = first.first - len(first.comments)
    # A comment at the very top is the list's heading, unless it holds the first pin's own comments.
    if start == layout.top and not read_annotations(first.comments):
        return first.first
    if first.comments and label_of(first.comments[0]) is Label.MIRROR:
        return start + 1
    return start


def _row_below(entry: Entry, layout: ListLayout) -> int:
    """The line after the entry, and after the comments that belong to it from below."""
    following = (layout.document.lines[row].strip() for row in range(entry.last + 1, layout.end))
    prose = list(takewhile(lambda line: line.startswith("#") and label_of(line) is None, following))
    if prose and is_trailing(prose[0]):
        return entry.last + 1 + len(prose)
    return entry.last + 1

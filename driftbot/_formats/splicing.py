"""Edits for formats that have one requirement to a line, with `#` comments above it."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from driftbot._formats.interface import Document
from driftbot._pins.cells import EVERYWHERE
from driftbot._pins.comments import (
    Label,
    Origin,
    inline_until,
    is_trailing,
    label_of,
    read_annotations,
    read_comment,
    written,
)
from driftbot._pins.edit import Addition, ListEdit, PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line

Spelling = Callable[[Entry, Line], str]
"""How a format writes a new line in an entry's place, without indent or comment."""


class Splice(NamedTuple):
    """The physical lines from `start` up to `stop` become `texts`, which have no line ends yet."""

    start: int
    stop: int
    texts: Sequence[str] = ()


def comments_above(lines: tuple[str, ...], index: int, floor: int) -> tuple[str, ...]:
    """The unbroken block of comments that ends above line `index` and starts at `floor` or later."""
    start = index
    while start > floor and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return tuple(line.strip() for line in lines[start:index])


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def edit_lines(document: Document, edits: Sequence[PartEdit], spell: Spelling) -> str:
    """The document's text after the edits."""
    splices: list[Splice] = []
    for edit in edits:
        inline = _inline_comments(edit)
        for entry, slot in zip(edit.entries, edit.rewrite, strict=True):
            indent = indent_of(document.lines[entry.first])
            comments = edit.comments_after(entry, entry.comments)
            splices += comment_splices(entry.first, entry.comments, comments, indent)
            own_inline = entry.inline if entry.inline.strip() else ""
            if slot != (entry.line,) or inline.get((entry, entry.line), "") != own_inline:
                texts = [indent + spell(entry, line) + inline.get((entry, line), "") for line in slot]
                splices.append(Splice(entry.first, entry.last + 1, texts))
    return spliced(document.lines, splices)


def comment_splices(below: int, old: Sequence[str], new: Sequence[str], indent: str) -> Iterator[Splice]:
    """Turn the block of comments above line `below` into another. Lines that stay keep their bytes."""
    if list(old) == list(new):
        return
    start = below - len(old)
    for tag, first, stop, new_first, new_stop in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield Splice(start + first, start + stop, [indent + text for text in new[new_first:new_stop]])


def _inline_comments(edit: PartEdit) -> dict[tuple[Entry, Line], str]:
    """Each comment at a line's end goes to the first new line for the same cells.

    An `Until:` there governs just that line, so it goes to every line that takes its place.
    """
    slots = dict(zip(edit.entries, edit.rewrite, strict=True))
    everywhere = [(entry, line) for entry, slot in slots.items() for line in slot]
    comments: dict[tuple[Entry, Line], dict[str, str]] = {}
    for entry, slot in slots.items():
        inline = edit.inline_after(entry)
        if not (everywhere and inline.strip()):
            continue
        reach = entry.line.cells(EVERYWHERE)
        own = [(entry, line) for line in slot]
        candidates = (*own, *everywhere)
        nearest = next((place for place in candidates if place[1].cells(EVERYWHERE) & reach), candidates[0])
        for place in own if inline_until(inline) is not None else [nearest]:
            comments.setdefault(place, {}).setdefault(inline.strip(), inline)
    return {place: "".join(texts.values()) for place, texts in comments.items()}


class Layout(NamedTuple):
    """Where a list stands in its file, and how a new line of it is written."""

    top: int
    """The index of its first physical line."""
    end: int
    """The index of the first physical line after it."""
    indent: str
    spell: Callable[[Line], str]


def extend_lines(document: Document, edit: ListEdit, layout: Layout) -> str:
    """The document's text with a mirror's added lines and its `Mirror:` comment."""
    entries = [entry for entry in document.entries if layout.top <= entry.first < layout.end]
    splices = []
    if edit.origin:
        splices.append(_mirror_comment(document, edit.origin, layout))
    for addition in edit.additions:
        place = _place_of(addition, document, entries, layout)
        splices.append(Splice(place, place, [layout.indent + layout.spell(line) for line in addition.lines]))
    return spliced(document.lines, splices)


def _mirror_comment(document: Document, origin: Origin, layout: Layout) -> Splice:
    for index in range(layout.top, layout.end):
        comment = read_comment(document.lines[index].strip())
        if comment and comment.label is Label.MIRROR:
            return Splice(
                index, index + 1, [layout.indent + written(Label.MIRROR, f"{origin}{comment.remark}")]
            )
    return Splice(layout.top, layout.top, [layout.indent + written(Label.MIRROR, str(origin))])


def _place_of(addition: Addition, document: Document, entries: Sequence[Entry], layout: Layout) -> int:
    """Below the nearest package that precedes it in the source; with none, above the first package."""
    last_of = {entry.line.package: entry for entry in entries}
    for package in addition.after:
        if package in last_of:
            return _below(last_of[package], document, layout.end)
    if not entries:
        return layout.end
    first = entries[0]
    start = first.first - len(first.comments)
    # A comment at the very top is the list's heading, unless it holds the first pin's own comments.
    if start == layout.top and not read_annotations(first.comments):
        return first.first
    return start + 1 if first.comments and label_of(first.comments[0]) is Label.MIRROR else start


def _below(entry: Entry, document: Document, end: int) -> int:
    """The line after the entry, and after the comments that belong to it from below."""
    following = document.lines[entry.last + 1 : end]
    block = [line.strip() for line in takewhile(lambda line: line.lstrip().startswith("#"), following)]
    own = list(takewhile(lambda comment: label_of(comment) is None, block))
    return entry.last + 1 + (len(own) if own and is_trailing(own[0]) else 0)


def spliced(lines: tuple[str, ...], splices: Sequence[Splice]) -> str:
    """New lines end as the line they replace or precede does. A file with no final line end gets none."""
    ends = [line[len(line.rstrip("\r\n")) :] for line in lines]
    usual = next(filter(None, reversed(ends)), "\n")
    is_open = bool(lines) and not ends[-1]
    if is_open:
        lines = (*lines[:-1], lines[-1] + usual)
    ends.append(usual)
    result: list[str] = []
    done = 0
    for start, stop, texts in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
        result += lines[done:start]
        result += [text + (ends[start] or usual) for text in texts]
        done = stop
    result += lines[done:]
    if is_open and result:
        result[-1] = result[-1].rstrip("\r\n")
    return "".join(result)

"""Edits for formats that have one requirement to a line, with `#` comments above it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from driftbot._formats.interface import Document
from driftbot._pins.cells import EVERYWHERE
from driftbot._pins.comments import label_of, names_package, source_remark
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.rewrite import flatten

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


def edit_lines(document: Document, edits: Sequence[PartEdit], spell: Spelling) -> str:
    """The document's text after the edits."""
    splices: list[Splice] = []
    for edit in edits:
        splices += _retired_comments(document, edit)
        splices += _new_comments(document, edit)
        splices += _comments_of_later_lines(edit)
        splices += _new_lines(document, edit, spell)
    return spliced(document.lines, splices)


def _labels(entry: Entry) -> dict[int, str | None]:
    """For the index of each comment line above the entry, which of driftbot's comments it is."""
    start = entry.first - len(entry.comments)
    return {index: label_of(comment) for index, comment in enumerate(entry.comments, start)}


def _retired_comments(document: Document, edit: PartEdit) -> Iterator[Splice]:
    """driftbot's own comments go, and with a met `Until:`, the prose about the package too."""
    if not edit.retire:
        return
    first = edit.entries[0]
    labels = _labels(first)
    prose = [document.lines[index] for index, label in labels.items() if not label]
    is_header = not any(line.strip() for line in document.lines[: first.first - len(first.comments)])
    was_managed = "source" in labels.values() or "until" in labels.values()
    prose_goes = (
        "until" in edit.retire and was_managed and not is_header and names_package(prose, edit.package)
    )
    for index, label in labels.items():
        if prose_goes or label in edit.retire:
            yield Splice(index, index + 1)


def _new_comments(document: Document, edit: PartEdit) -> Iterator[Splice]:
    first = edit.entries[0]
    indent = _indent(document, first)
    # Earlier `Ported from:` lines stay, since they speak of other cells.
    ported = [f"# Ported from: {origin}" for origin in edit.ported]
    yield Splice(first.first, first.first, [indent + text for text in ported if text not in first.comments])
    if edit.source:
        yield from _written(
            first, "source", f"{indent}# Source: {edit.source}{source_remark(first.comments)}"
        )
    if edit.until:
        yield from _written(first, "until", f"{indent}# Until: {edit.until}")


def _written(entry: Entry, label: str, comment: str) -> Iterator[Splice]:
    """The comment takes the place of those with its label. A new `Source:` goes above any `Until:`."""
    labels = _labels(entry)
    old = [index for index, found in labels.items() if found == label]
    if old:
        yield from (Splice(index, index + 1) for index in old[:-1])
        yield Splice(old[-1], old[-1] + 1, [comment])
        return
    place = min((index for index, found in labels.items() if found == "until"), default=entry.first)
    yield Splice(place, place, [comment])


def _comments_of_later_lines(edit: PartEdit) -> Iterator[Splice]:
    for entry, slot in zip(edit.entries[1:], edit.rewrite[1:], strict=True):
        for index, label in _labels(entry).items():
            is_renewed = label == "source" and edit.source is not None
            # Above a line that goes, it would become the next package's comment.
            if label and (not slot or edit.retire or is_renewed):
                yield Splice(index, index + 1)


def _new_lines(document: Document, edit: PartEdit, spell: Spelling) -> Iterator[Splice]:
    inline = _inline_comments(edit)
    for entry, slot in zip(edit.entries, edit.rewrite, strict=True):
        own_comment = entry.inline if entry.inline.strip() else ""
        if slot == (entry.line,) and inline.get(entry.line, "") == own_comment:
            continue
        indent = _indent(document, entry)
        texts = [indent + spell(entry, line) + inline.get(line, "") for line in slot]
        yield Splice(entry.first, entry.last + 1, texts)


def _inline_comments(edit: PartEdit) -> dict[Line, str]:
    """Each comment at a line's end goes to the first new line for the same cells."""
    lines = flatten(edit.rewrite)
    comments: dict[Line, dict[str, str]] = {}
    for entry, slot in zip(edit.entries, edit.rewrite, strict=True):
        if lines and entry.inline.strip():
            reach = entry.line.cells(EVERYWHERE)
            candidates = (*slot, *lines)
            line = next((line for line in candidates if line.cells(EVERYWHERE) & reach), candidates[0])
            comments.setdefault(line, {}).setdefault(entry.inline.strip(), entry.inline)
    return {line: "".join(texts.values()) for line, texts in comments.items()}


def _indent(document: Document, entry: Entry) -> str:
    line = document.lines[entry.first]
    return line[: len(line) - len(line.lstrip(" \t"))]


def spliced(lines: tuple[str, ...], splices: Sequence[Splice]) -> str:
    """New lines end as the line they replace or precede does. A file with no final line end gets none."""
    ends = [line[len(line.rstrip("\r\n")) :] for line in lines]
    usual = next(filter(None, reversed(ends)), "\n")
    result: list[str] = []
    done = 0
    for start, stop, texts in sorted(splices, key=lambda splice: (splice.start, splice.stop)):
        result += lines[done:start]
        result += [text + (ends[start] or usual) for text in texts]
        done = stop
    if done == len(lines) and not ends[-1] and result:
        result[-1] = result[-1].rstrip("\r\n")
    return "".join((*result, *lines[done:]))

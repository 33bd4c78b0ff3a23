"""Requirements that stand inside another language, where an edit replaces the version text and no more."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from driftbot._formats.interface import Document, File
from driftbot._formats.spots.excerpt import Span
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.values import Value

Spelling = Callable[[Value], str | None]
"""How a language writes a value after a package's name. None if it has no way to."""

SHELL_SPECIALS = "<>*"
"""The characters of a value that a shell acts on, unless they are quoted."""


def pep_440(value: Value) -> str | None:
    # `===` takes any text, and no such text may reach a script.
    return value.text if re.fullmatch(r"[A-Za-z0-9.*+!_,<>=~-]*", value.text) else None


class Slot(NamedTuple):
    """A stretch of the file that a new value can replace."""

    span: Span
    forbidden: str = ""
    """The characters that the value must not hold here."""
    before: str = ""
    after: str = ""
    """What is written around the value, where the whole requirement is put in quotes."""


class Replacement(NamedTuple):
    """A stretch of the file and its new text."""

    span: Span
    text: str = ""


class Anchor(NamedTuple):
    """Where a new comment goes: above this line of the file, with this indent."""

    row: int
    indent: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SpotEntry(Entry):
    """A requirement of which only the version can change."""

    can_split: bool = False
    slots: tuple[Slot, ...]
    """The ways to write a value, the least intrusive first. With none, the entry cannot be edited."""
    spelling: Spelling
    comment_rows: tuple[int, ...]
    """The index of the line that holds each of `comments`."""
    anchor: Anchor | None
    inline_start: int

    def can_hold(self, line: Line) -> bool:
        return line == self.line or self.replacement_for(line) is not None

    def replacement_for(self, line: Line) -> Replacement | None:
        """The change that gives the entry this line's value, or None if there is no safe one."""
        if line.opaque or line.marker != self.line.marker or line.extras != self.line.extras:
            return None
        text = self.spelling(line.value)
        if text is None:
            return None
        for slot in self.slots:
            if set(text).isdisjoint(slot.forbidden):
                return Replacement(slot.span, slot.before + text + slot.after)
        return None


def edit_spots(document: Document, edits: Iterable[PartEdit]) -> str:
    """The document's text after edits of its `SpotEntry`s."""
    starts = [0, *accumulate(map(len, document.lines))]
    replacements: list[Replacement] = []
    for edit in edits:
        for entry, (line,) in zip(edit.entries, edit.rewrite, strict=True):
            assert isinstance(entry, SpotEntry), "a format is given only the entries that it made"
            if line != entry.line:
                replacement = entry.replacement_for(line)
                assert replacement, "an edit is made only where `can_hold` allows it"
                replacements.append(replacement)
            replacements += _comment_replacements(document.lines, starts, entry, edit)
            inline = edit.inline_after(entry)
            if inline != entry.inline:
                span = Span(entry.inline_start, entry.inline_start + len(entry.inline))
                replacements.append(Replacement(span, inline))
    return replaced_text(document.text, replacements)


def edit_spots_first(
    document: Document, edits: Sequence[PartEdit], edit_others: Callable[[Document, list[PartEdit]], str]
) -> str:
    """For a file that also has entries of another kind: those are edited in the text that results."""
    spots = [edit for edit in edits if isinstance(edit.entries[0], SpotEntry)]
    others = [edit for edit in edits if not isinstance(edit.entries[0], SpotEntry)]
    if not spots:
        return edit_others(document, others)
    text = edit_spots(document, spots)
    if not others:
        return text
    return edit_others(*read_again(document, text, others))


def read_again(document: Document, text: str, edits: Sequence[PartEdit]) -> tuple[Document, list[PartEdit]]:
    """The document with a new text that has the same lists, and the edits with its entries."""
    file = File(document.path, document.encoding.encode(text), "the edited")
    again = document.format.parse(file, document.section)
    old, new = _by_place(document), _by_place(again)
    moved = []
    for edit in edits:
        place = (edit.section, edit.package)
        twins = dict(zip(old[place], new[place], strict=True))
        # A list can mark its entries as constraints, so they need not be the document's own.
        entries = (twins.get(entry) or twins[replace(entry, constraint=False)] for entry in edit.entries)
        moved.append(replace(edit, entries=tuple(entries)))
    return again, moved


def _by_place(document: Document) -> dict[tuple[str, str], list[Entry]]:
    places: dict[tuple[str, str], list[Entry]] = {}
    for entry in document.entries:
        places.setdefault((entry.section, entry.line.package), []).append(entry)
    return places


def _comment_replacements(
    lines: Sequence[str], starts: Sequence[int], entry: SpotEntry, edit: PartEdit
) -> Iterator[Replacement]:
    """Whole lines go and come, so that the edits of packages that share a block leave each other alone."""
    if entry.anchor is None:
        return
    wanted = edit.comments_after(entry, entry.comments)
    rows = dict(zip(entry.comments, entry.comment_rows, strict=True))
    for comment, row in zip(entry.comments, entry.comment_rows, strict=True):
        if comment not in wanted:
            yield Replacement(Span(starts[row], starts[row + 1]))
    newline = "\r\n" if lines[max(entry.anchor.row - 1, 0)].endswith("\r\n") else "\n"
    for index, comment in enumerate(wanted):
        if comment not in rows and _is_inert(comment, entry.comments):
            later_rows = [rows[later] for later in wanted[index + 1 :] if later in rows]
            row = _row_for_comment(entry.anchor.row, later_rows)
            yield Replacement(Span(starts[row], starts[row]), entry.anchor.indent + comment + newline)


def _row_for_comment(anchor: int, later_rows: Sequence[int]) -> int:
    """Above the comments that are to follow it, as far as they stand directly above the anchor."""
    while anchor - 1 in later_rows:
        anchor -= 1
    return anchor


def _is_inert(comment: str, present: Sequence[str]) -> bool:
    """A branch may be called `${{secrets.KEY}}`, which a workflow expands even in a comment."""
    active = set(comment) & set("$`\"'\\{}%")
    return active <= set("".join(present)) and not re.search(r"\$[({]|\{\{|\\$", comment)


def replaced_text(text: str, replacements: Iterable[Replacement]) -> str:
    pieces: list[str] = []
    done = 0
    for span, new in sorted(dict.fromkeys(replacements), key=lambda replacement: replacement.span):
        if span.start >= done:
            pieces += [text[done : span.start], new]
            done = span.stop
    return "".join(pieces) + text[done:]

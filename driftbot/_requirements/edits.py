"""Puts a pin's new lines and comments into its file, and leaves every other byte alone."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from driftbot._requirements.cells import EVERYWHERE
from driftbot._requirements.comments import Origin, label_of, names_package, read_annotations, source_remark
from driftbot._requirements.document import Document, Entry
from driftbot._requirements.line import Line
from driftbot._requirements.listing import Listing, Pin
from driftbot._requirements.pyproject import quoted, replaced, spread
from driftbot._requirements.rewrite import Rewrite, flatten
from driftbot._text import lf_lines

_Splice = tuple[int, int, list[str]]
"""The physical lines from the first index up to the second become these."""


@dataclass(frozen=True)
class Edit:
    pin: Pin
    rewrite: Rewrite
    """For the entries of the pin's first part."""
    source: Origin | None = None
    until: str | None = None
    """None keeps the `Until:` lines that are there."""
    ported: tuple[Origin, ...] = ()
    retire: Collection[str] = ()
    """Which of driftbot's comments go, once the pin has done its job."""
    others: tuple[Rewrite, ...] = ()
    """For the pin's other parts, if they change too."""

    @property
    def lines(self) -> list[Line]:
        """All the package's lines afterwards."""
        return [line for number in range(len(self.pin.parts)) for line in flatten(self.rewrite_of(number))]

    def rewrite_of(self, part: int) -> Rewrite:
        given = (self.rewrite, *self.others)
        return given[part] if part < len(given) else tuple((entry.line,) for entry in self.pin.parts[part])


@dataclass(frozen=True)
class FileChange:
    document: Document
    text: str

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def data(self) -> bytes:
        return self.document.encoding.encode(self.text)

    @property
    def diff(self) -> str:
        from patiencediff import PatienceSequenceMatcher, unified_diff

        mark = "\ufeff" if self.document.encoding.mark and self.document.encoding.codec == "utf-8" else ""
        old, new = (lf_lines(mark + text) for text in (self.document.text, self.text))
        # difflib's matcher takes quadratic time when a long file has many edits.
        lines = unified_diff(
            old, new, f"a/{self.path}", f"b/{self.path}", sequencematcher=PatienceSequenceMatcher
        )
        return "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
        )


def apply_edits(listing: Listing, edits: Iterable[Edit]) -> tuple[FileChange, ...]:
    by_path: dict[str, list[tuple[Edit, int]]] = {}
    for edit in edits:
        for number, part in enumerate(edit.pin.parts):
            if number == 0 or edit.others:
                by_path.setdefault(part[0].path, []).append((edit, number))
    changes = (
        FileChange(listing.documents[path], _edited(listing.documents[path], parts))
        for path, parts in by_path.items()
    )
    return tuple(change for change in changes if change.text != change.document.text)


def _edited(document: Document, parts: list[tuple[Edit, int]]) -> str:
    if document.section:
        if all(_is_one_for_one(edit, number) for edit, number in parts):
            slots = (zip(edit.pin.parts[n], edit.rewrite_of(n), strict=True) for edit, n in parts)
            return replaced(document, {entry: line for pairs in slots for entry, (line,) in pairs})
        crowded = (entry for edit, number in parts for entry in edit.pin.parts[number] if not entry.alone)
        document = spread(document, {entry.section for entry in crowded})
    placed: dict[tuple[str, str], list[Entry]] = {}
    for entry in document.entries:
        placed.setdefault((entry.line.package, entry.section), []).append(entry)
    splices: list[_Splice] = []
    for edit, number in parts:
        entries = placed[edit.pin.package, edit.pin.parts[number][0].section]
        rewrite = edit.rewrite_of(number)
        # New comments go above the first part only.
        comments = replace(edit, source=None, until=None) if number else edit
        splices += _comment_splices(document, entries, comments, rewrite)
        splices += _line_splices(document, entries, rewrite)
    return _spliced(document.lines, splices)


def _is_one_for_one(edit: Edit, part: int) -> bool:
    """Whether it adds and removes no line, of requirements or of comments."""
    labelled = any(label_of(comment) for entry in edit.pin.parts[part] for comment in entry.comments)
    return not (edit.source or edit.ported or labelled) and all(
        len(slot) == 1 for slot in edit.rewrite_of(part)
    )


def _comment_splices(
    document: Document, entries: list[Entry], edit: Edit, rewrite: Rewrite
) -> Iterator[_Splice]:
    first = entries[0]
    start = first.first - len(first.comments)
    labels = {index: label_of(comment) for index, comment in enumerate(first.comments, start)}
    wanted: dict[str, list[str]] = {}
    if edit.retire:
        prose = [document.lines[index] for index, label in labels.items() if not label]
        is_header = not any(line.strip() for line in document.lines[:start])
        whole = (
            "until" in edit.retire
            and {"source", "until"} & set(labels.values())
            and not is_header
            and names_package(prose, edit.pin.package)
        )
        yield from (
            (index, index + 1, []) for index, label in labels.items() if label in edit.retire or whole
        )
    if edit.source:
        wanted["source"] = [f"# Source: {edit.source}{source_remark(first.comments)}"]
    if edit.until and list(map(str, read_annotations(first.comments).until)) != [edit.until]:
        wanted["until"] = [f"# Until: {edit.until}"]
    indent = _indent(document, first)
    # Earlier `Ported from:` lines stay: they speak of other cells.
    ported = (f"# Ported from: {origin}" for origin in edit.ported)
    yield first.first, first.first, [indent + comment for comment in ported if comment not in first.comments]
    for label, comments in wanted.items():
        old = [index for index, found in labels.items() if found == label]
        new = [indent + comment for comment in comments]
        if old:
            yield from ((index, index + 1, new if index == old[-1] else []) for index in old)
        else:
            until = [index for index, found in labels.items() if found == "until" and label == "source"]
            place = min(until, default=first.first)
            yield place, place, new
    for entry, slot in zip(entries[1:], rewrite[1:], strict=True):
        for index, comment in enumerate(entry.comments, entry.first - len(entry.comments)):
            # Above a line that goes, it would become the next package's comment.
            found = label_of(comment)
            if found and (not slot or edit.retire or found == "source" in wanted):
                yield index, index + 1, []


def _line_splices(document: Document, entries: list[Entry], rewrite: Rewrite) -> Iterator[_Splice]:
    inline = _inline_comments(entries, rewrite)
    for entry, slot in zip(entries, rewrite, strict=True):
        if slot == (entry.line,) and inline.get(entry.line, "") == (
            entry.inline if entry.inline.strip() else ""
        ):
            continue
        written = (
            quoted(str(line), entry.quote) + "," if entry.quote else str(line) + entry.options
            for line in slot
        )
        indent = _indent(document, entry)
        texts = [indent + text + inline.get(line, "") for line, text in zip(slot, written, strict=True)]
        yield entry.first, entry.last + 1, texts


def _inline_comments(entries: list[Entry], rewrite: Rewrite) -> dict[Line, str]:
    """Each comment goes to the first new line for the same cells."""
    lines = flatten(rewrite)
    comments: dict[Line, dict[str, str]] = {}
    for entry, slot in zip(entries, rewrite, strict=True):
        if lines and entry.inline.strip():
            reach = entry.line.cells(EVERYWHERE)
            line = next(
                (line for line in (*slot, *lines) if line.cells(EVERYWHERE) & reach), (*slot, *lines)[0]
            )
            comments.setdefault(line, {}).setdefault(entry.inline.strip(), entry.inline)
    return {line: "".join(texts.values()) for line, texts in comments.items()}


def _indent(document: Document, entry: Entry) -> str:
    line = document.lines[entry.first]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _spliced(lines: tuple[str, ...], splices: list[_Splice]) -> str:
    """New lines end as the line they replace or precede does. A file with no final line end gets none."""
    ends = [line[len(line.rstrip("\r\n")) :] for line in lines]
    usual = next(filter(None, reversed(ends)), "\n")
    result: list[str] = []
    done = 0
    for start, stop, texts in sorted(splices, key=lambda splice: splice[:2]):
        result += lines[done:start]
        result += [text + (ends[start] or usual) for text in texts]
        done = stop
    if done == len(lines) and not ends[-1] and result:
        result[-1] = result[-1].rstrip("\r\n")
    return "".join((*result, *lines[done:]))

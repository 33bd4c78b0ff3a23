"""Reads one list of requirements out of a pyproject.toml.

tomlkit says what the file means and gives the array's exact text. Edits are made on the text itself,
because changing the array through tomlkit can move comments and mix line ends.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from driftbot._formats.interface import Document, File
from driftbot._formats.splicing import Layout, comments_above, edit_lines, extend_lines, indent_of
from driftbot._pins.comments import label_of
from driftbot._pins.edit import ListEdit, PartEdit, flatten
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line, parse_line
from driftbot._util import limits
from driftbot._util.encoding import decode, lf_lines
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten
from driftbot._util.toml import parse_toml

DEFAULT_SECTION = "project.dependencies"
SECTION = re.compile(
    r"project\.dependencies|build-system\.requires|(project\.optional-dependencies|dependency-groups)\.([\w.-]+)"
)

_STRING = r'''"""(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*\''''
_TOKEN = re.compile(rf"(?P<item>{_STRING}|\{{(?:{_STRING}|#[^\n]*|[^}}])*\}})|#[^\r\n]*|[\[\],]", re.S)
_REST_OF_LINE = re.compile(r"(?:[ \t]*,)?(?P<comment>[ \t]*#[^\r\n]*)?(?P<end>[ \t]*\r?\n)?")
_LATE_COMMA = re.compile(r"(?:\s|#[^\n]*\n)*+,")


class _Array(NamedTuple):
    section: str
    start: int
    text: str
    items: list[Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class ArrayEntry(Entry):
    """A requirement that is a string in a TOML array."""

    quote: str
    span: tuple[int, int]
    """Where its string stands in the text."""
    alone: bool
    """Whether it has its lines to itself, with its comma."""


class Pyproject:
    """The arrays of requirements in a pyproject.toml."""

    can_add = True

    def takes(self, path: str) -> bool:
        return path.lower().endswith(".toml")

    def sections(self, file: File) -> list[str]:
        return _sections_in(file.data, file.where)

    def section_fault(self, path: str, section: str) -> str | None:
        if SECTION.fullmatch(section):
            return None
        return (
            f"is {section!r}; it must be project.dependencies, build-system.requires, "
            "project.optional-dependencies.NAME or dependency-groups.NAME"
        )

    def parse(self, file: File, section: str | None) -> Document:
        return _parse(self, *file, section or DEFAULT_SECTION)

    def render(self, document: Document, edits: Sequence[PartEdit]) -> str:
        if all(map(_is_one_for_one, edits)):
            lines: dict[ArrayEntry, Line] = {}
            for edit in edits:
                lines |= dict(zip(map(_own, edit.entries), flatten(edit.rewrite), strict=True))
            return _replaced(document, lines)
        crowded = {edit.section for edit in edits if not all(_own(entry).alone for entry in edit.entries)}
        text = _spread_arrays(document, crowded)
        document = self.parse(
            File(document.path, document.encoding.encode(text), "the edited"), document.section
        )
        placed: dict[tuple[str, str], list[Entry]] = {}
        for entry in document.entries:
            placed.setdefault((entry.line.package, entry.section), []).append(entry)
        edits = [replace(edit, entries=tuple(placed[edit.package, edit.section])) for edit in edits]
        return edit_lines(document, edits, lambda entry, line: quoted(str(line), _own(entry).quote) + ",")

    def extend(self, document: Document, edit: ListEdit) -> str:
        section = document.section or DEFAULT_SECTION
        own = _arrays(document.text, section, document.path)[0].section
        text = _spread_arrays(document, {own})
        array = _arrays(text, section, document.path)[0]
        # The last item needs its comma, now that a line may follow it.
        items = [token for token in _TOKEN.finditer(array.text) if token["item"]]
        if edit.additions and items and not _LATE_COMMA.match(array.text, items[-1].end()):
            end = array.start + items[-1].end()
            text = f"{text[:end]},{text[end:]}"
        document = self.parse(File(document.path, document.encoding.encode(text), "the edited"), section)
        top = text.count("\n", 0, array.start) + 1
        entries = [_own(entry) for entry in document.entries if entry.section == own]
        indent = indent_of(document.lines[entries[0].first]) if entries else "    "
        quote = entries[0].quote if entries else '"'
        layout = Layout(top, top + array.text.count("\n") - 1, indent, lambda x: quoted(str(x), quote) + ",")
        return extend_lines(document, edit, layout)


def _own(entry: Entry) -> ArrayEntry:
    assert isinstance(entry, ArrayEntry), "a format is given only the entries that it made"
    return entry


def _is_one_for_one(edit: PartEdit) -> bool:
    """Whether it adds and removes no line, of requirements or of comments."""
    if edit.source or edit.until or edit.ported or edit.retired:
        return False
    if any(label_of(comment) for entry in edit.entries for comment in entry.comments):
        return False
    return all(len(slot) == 1 for slot in edit.rewrite)


def _parse(own: Pyproject, path: str, data: bytes, origin: str, section: str) -> Document:
    where = f"{origin} {path}"
    text, encoding = decode(data, where)
    lines = tuple(lf_lines(text))
    starts = [0, *accumulate(map(len, lines))]
    entries = []
    for array in _arrays(text, section, where):
        tokens = (token for token in _TOKEN.finditer(array.text) if token["item"])
        floor = bisect_right(starts, array.start)
        for token, item in zip(tokens, array.items, strict=True):
            first = bisect_right(starts, array.start + token.start()) - 1
            last = bisect_right(starts, array.start + token.end() - 1) - 1
            if isinstance(item, str):
                try:
                    line = parse_line(item.strip())
                except ValueError as error:
                    raise BadFile(
                        f"{where}:{first + 1}: cannot read `{shorten(item, 120)}`: {error}"
                    ) from None
                span = array.start + token.start(), array.start + token.end()
                rest = _REST_OF_LINE.match(text, span[1])
                indented = not text[starts[first] : span[0]].strip()
                entries.append(
                    ArrayEntry(
                        line=line,
                        path=path,
                        first=first,
                        last=last,
                        comments=comments_above(lines, first, floor),
                        inline=(rest and rest["comment"]) or "",
                        section=array.section,
                        published=array.section.startswith(("project.", "build-system.")),
                        quote=token[0][0],
                        span=span,
                        alone=bool(
                            indented and rest and rest["end"] and not _LATE_COMMA.match(text, rest.end())
                        ),
                    )
                )
            floor = last + 1
    return Document(own, path, data, encoding, lines, tuple(entries), section=section)


def _sections_in(data: bytes, where: str) -> list[str]:
    """The lists of requirements that the file has, the usual one first."""
    root = parse_toml(decode(data, where)[0], where).unwrap()
    found = []
    for path in (
        DEFAULT_SECTION,
        "project.optional-dependencies",
        "dependency-groups",
        "build-system.requires",
    ):
        node: Any = root
        for key in path.split("."):
            node = node.get(key) if isinstance(node, dict) else None
        found += (
            [f"{path}.{name}" for name in node] if isinstance(node, dict) else [path] * (node is not None)
        )
    return list(filter(SECTION.fullmatch, found))


def _replaced(document: Document, lines: Mapping[ArrayEntry, Line]) -> str:
    """The text with these strings changed where they stand."""
    text = document.text
    for entry in sorted(lines, key=lambda entry: entry.span, reverse=True):
        if lines[entry] != entry.line:
            text = text[: entry.span[0]] + quoted(str(lines[entry]), entry.quote) + text[entry.span[1] :]
    return text


def _spread_arrays(document: Document, sections: Collection[str]) -> str:
    """The text with one item to a line in these arrays, since a comment needs a line to stand above."""
    text, section = document.text, document.section or DEFAULT_SECTION
    arrays = [array for array in _arrays(text, section, document.path) if array.section in sections]
    for array in sorted(arrays, key=lambda array: -array.start):
        before = text[: array.start]
        margin = re.split(r"[^ \t]", before.rpartition("\n")[2])[0]
        newline = "\r\n" if "\r\n" in text else "\n"
        text = before + _spread(array.text, margin, newline) + text[array.start + len(array.text) :]
    return text


def _spread(array: str, margin: str, newline: str) -> str:
    used = re.search(r"\n([ \t]*)[\"'{]", array)
    indent = used[1] if used else margin + "    "
    result, end, owes_comma = "", 0, False
    for token in _TOKEN.finditer(array):
        gap, end = array[end : token.start()], token.end()
        if token[0] == ",":
            continue
        if "\n" not in gap and (token["item"] or token[0] == "]"):
            gap = newline + (indent if token["item"] else margin)
            owes_comma = True
        result += gap + token[0]
        if token["item"] and (owes_comma or _LATE_COMMA.match(array, end)):
            result += ","
    return result


def quoted(requirement: str, quote: str) -> str:
    """The requirement as a TOML string, in the kind of quotes that the file uses."""
    other = "'" if quote == '"' else '"'
    if quote in requirement and other not in requirement:
        requirement = requirement.replace(quote, other)  # only a marker has quotes, and takes either kind
    if quote in requirement or "\\" in requirement:
        return '"' + requirement.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return quote + requirement + quote


def _arrays(text: str, section: str, where: str) -> list[_Array]:
    """The section's array, and those of the groups that it includes."""
    root = parse_toml(text, where)
    found: dict[str, _Array] = {}

    def visit(section: str, trail: tuple[str, ...]) -> None:
        keys, array = _look_up(root, section, where)
        section = ".".join(keys)
        if section in trail:
            raise BadFile(f"{where}: the groups include each other: {' -> '.join((*trail, section))}")
        if len(trail) > limits.INCLUDE_DEPTH or len(found) > limits.INCLUDE_COUNT:
            raise BadFile(
                f"{where}: groups may be included {limits.INCLUDE_DEPTH} deep, "
                f"and {limits.INCLUDE_COUNT} in all"
            )
        if section in found:
            return
        items, written = array.unwrap(), array.as_string()
        start = next(_positions(text, written, keys, where), None)
        if start is None:
            raise BadFile(f"{where}: cannot tell where {section} stands; give it a layout of its own")
        found[section] = _Array(section, start, written, items)
        for item in items:
            group = item.get("include-group") if isinstance(item, dict) else None
            if isinstance(group, str) and keys[0] == "dependency-groups":
                visit(f"dependency-groups.{group}", (*trail, section))
            elif not isinstance(item, str):
                raise BadFile(f"{where}: {section} holds {shorten(repr(item), 60)}, which is no requirement")

    visit(section, ())
    return list(found.values())


def _look_up(root: Mapping[str, Any], section: str, where: str) -> tuple[list[str], Any]:
    named = SECTION.fullmatch(section)
    wanted = [*named[1].split("."), named[2]] if named and named[1] else section.split(".")
    keys: list[str] = []
    node: Any = root
    for part in wanted:
        present = list(node) if isinstance(node, Mapping) else []
        key = part if part in present else None
        if key is None and named and named[1] and len(keys) == len(wanted) - 1:
            key = next((k for k in present if canonicalize_name(k) == canonicalize_name(part)), None)
        if key is None:
            level = f"[{'.'.join(keys)}]" if keys else "the top level"
            raise BadFile(f"{where}: has no {section}; {level} has: {', '.join(present) or 'nothing'}")
        keys.append(key)
        node = node[key]
    if not isinstance(node, list):
        raise BadFile(f"{where}: {section} must be an array of requirements")
    return keys, node


def _positions(text: str, written: str, keys: list[str], where: str) -> Iterator[int]:
    """Where the array stands. Its text may stand elsewhere too, so a stand-in value is tried there."""
    starts = [found.start() for found in islice(re.finditer(re.escape(written), text), 20)]
    if len(starts) == 1:
        yield starts[0]
    for start in starts:
        try:
            node: Any = parse_toml(f"{text[:start]}0{text[start + len(written) :]}", where)
            for key in keys:
                node = node[key]
        except (BadFile, KeyError):
            continue
        if node == 0:
            yield start

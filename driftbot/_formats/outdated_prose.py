"""Which of the comments that people wrote go with a lifted pin. In doubt, a comment stays."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._formats.interface import Document, located
from driftbot._pins.bounds import has_ceiling
from driftbot._pins.comments import is_directive, is_trailing, label_of, names_package, words_of
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._pins.values import version_of
from driftbot._pins.wording import FOR_A_WHILE, WILL_GO, WILL_STAY, plain_words

_NEAR_LINES = 50
_LONGEST = 4000
_VERSION = re.compile(
    r"(?i)(?:(?<![\w.-])(?P<word>[a-z][\w.-]*)(?:\[[\w,-]*\])?(?P<gap>[ <>=~!]+))?"
    r"(?<![\w.#/-])v?(?P<number>\d{1,9}(?:\.\d{1,9}){0,4})(?![\d/%]|-\d)"
)
_NO_PACKAGES = ("python", "cpython", "py", "pypy", "cuda", "rocm", "ubuntu", "macos", "issue", "pr", "pep")
_OF_THE_FLOOR = re.compile(r"(?i)\b(?:minimum|at least|lower (?:bound|limit|pin)|floor|CVE-\d+)\b")
_OF_SEVERAL = re.compile(r"(?i)\b(?:pins|caps|constraints|requirements|dependencies|these|file)\b")
_NOTICE = re.compile(r"(?i)copyright|licen[cs]e|spdx")
_RULER = re.compile(r"[#;\s]*$|.*([-=#*~_])\1\1")
_REMARK = re.compile(r"\s*#+(?:(?!\s+#+(?!\d)).)*")


def prose_about_the_package(entry: Entry, document: Document) -> tuple[str, ...]:
    """The lines above it that go with its last version: they name this package and no capped neighbour."""
    above = [] if entry.shares_comments or _is_header(entry, document) else _prose_above(entry, document)
    others = {other.line.package for other in _capped_below(entry, document)} - {entry.line.package}
    if not names_package(above, entry.line.package) or any(names_package(above, name) for name in others):
        return ()
    return tuple(above)


def prose_about_the_cap(
    entry: Entry, kept: Sequence[Line], document: Document
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines above it, and the remarks at its line's end, that explain only the bounds that it loses.

    `kept` has all that is left of the package in the entry's list.
    """
    above, remarks = _prose_above(entry, document), _remarks(entry)
    if not (above or remarks):
        return (), ()
    beside = [other for other in document.entries_by_row[entry.first] if not _is_same(other, entry)]
    below = list(_capped_below(entry, document)) if above else []
    if entry.shares_comments:
        below += _sharing_comments(entry, document)
    is_general = entry.shares_comments or _is_header(entry, document)
    if not _explains_only(words_of(above), entry, kept, [*beside, *below], is_general):
        above = []
    # At a line's end, a remark says nothing of the package's lines for other markers.
    own = [line for line in kept if line.marker == entry.line.marker]
    if not _explains_only(words_of(remarks), entry, own, beside, is_general=False):
        remarks = []
    return tuple(above), tuple(remarks)


def _explains_only(
    comment: str, entry: Entry, kept: Sequence[Line], neighbours: Sequence[Entry], is_general: bool
) -> bool:
    """A comment `is_general` where it stands above a whole file or command."""
    if not comment or len(comment) > _LONGEST:
        return False
    words, package = plain_words(comment), entry.line.package
    named = _versions_in(words, package)
    if _names_one_of(named, _bounds(kept)):
        return False
    if any(line.value.floor for line in kept) and _OF_THE_FLOOR.search(words):
        return False
    others = [other.line for other in neighbours if other.line.package != package]
    if any(names_package([words], line.package) for line in others):
        return False
    names_the_cap = any(_is_lifted(version, entry.line) for version in named)
    is_temporary = bool(WILL_GO.search(words) or FOR_A_WHILE.search(words)) and not WILL_STAY.search(words)
    if not names_the_cap and (not is_temporary or any(has_ceiling(line.value) for line in kept)):
        return False
    if names_package([words], package):
        return True
    if names_the_cap:
        return not _names_one_of(named, _bounds(others))
    # "Temporary pins" may speak of all that follow.
    return not others and not (is_general and _OF_SEVERAL.search(words))


def _versions_in(words: str, package: str) -> set[Version]:
    """The numbers that may be this package's versions."""
    versions = set()
    for found in _VERSION.finditer(words):
        word = canonicalize_name(found["word"] or "")
        # Only a package's name has an operator joined to it, as in `scipy<2`.
        is_anothers = word in _NO_PACKAGES or (word and " " not in found["gap"])
        if word == package or not is_anothers:
            versions.add(Version(found["number"]))
    return versions


def _bounds(lines: Iterable[Line]) -> list[Version]:
    return list(filter(None, (version_of(clause) for line in lines for clause in line.value.specifiers)))


def _names_one_of(named: Iterable[Version], bounds: Sequence[Version]) -> bool:
    """People write 1.20 for 1.20.3."""
    for version in named:
        parts = version.release
        if any(version == b or (len(parts) > 1 and b.release[: len(parts)] == parts) for b in bounds):
            return True
    return False


def _is_lifted(version: Version, line: Line) -> bool:
    """Whether it is one of the line's bounds, or a release that the ceiling shuts out and is near to."""
    bounds, ceiling = _bounds([line]), line.value.ceiling
    if _names_one_of([version], bounds):
        return True
    if ceiling is None or not bounds or version in ceiling:
        return False
    last_major = max(bounds).major + (0 if "<" in line.specifier.replace("<=", "") else 1)
    return version.major <= last_major


def _prose_above(entry: Entry, document: Document) -> list[str]:
    """What people wrote directly above it, less a notice, or the heading of a group of lines."""
    lines = [line for line in entry.comments if label_of(line) is None and not is_directive(line)]
    if any(map(is_trailing, lines)):
        return []
    start = 0
    for index, line in enumerate(lines):
        is_break = _RULER.match(line) and (words_of([line]) or _is_header(entry, document))
        if is_break or (index == start and _is_heading(line, lines[index + 1 :], entry.line.package)):
            start = index + 1
    lines = lines[start:]
    return [] if _is_header(entry, document) and any(map(_NOTICE.search, lines)) else lines


def _is_heading(line: str, following: Sequence[str], package: str) -> bool:
    """As "# Testing" is above "# pytest 8 breaks our plugin"."""
    words, rest = words_of([line]), words_of(following)
    if not re.fullmatch(r"[A-Za-z/&-]+(?: [A-Za-z/&-]+){0,2}:?", words) or names_package([words], package):
        return False
    if re.search(r"(?i)\b(?:todo|fixme|note|xxx|hack|pin|cap|work|te?mp|bug|broke|see)", words):
        return False
    return rest[:1].isupper() or rest[:1].isdigit() or names_package(rest.split()[:1], package)


def _remarks(entry: Entry) -> list[str]:
    """The parts of the comment at its line's end that are neither driftbot's nor another tool's."""
    parts = _REMARK.findall(entry.inline[:_LONGEST])
    return [part for part in parts if not (label_of(part.strip()) or is_directive(part))]


def _is_header(entry: Entry, document: Document) -> bool:
    """Whether its comments are the first thing in the file."""
    start = min(located(entry).comment_rows, default=entry.first)
    return not any(document.lines[row].strip() for row in range(start))


def _capped_below(entry: Entry, document: Document) -> Iterator[Entry]:
    """The lines with a ceiling that follow it, with no comment or blank line between."""
    rows = range(entry.last + 1, min(entry.last + _NEAR_LINES, len(document.lines)))
    for row in takewhile(lambda row: document.lines[row].strip()[:1] not in ("", "#"), rows):
        yield from (other for other in document.entries_by_row.get(row, []) if has_ceiling(other.line.value))


def _sharing_comments(entry: Entry, document: Document) -> Iterator[Entry]:
    """The other pins of its command or step."""
    rows = set(located(entry).comment_rows)
    for row in range(min(rows, default=entry.first), entry.last + _NEAR_LINES):
        for other in document.entries_by_row.get(row, []):
            if not _is_same(other, entry) and not rows.isdisjoint(located(other).comment_rows):
                yield other


def _is_same(one: Entry, other: Entry) -> bool:
    return located(one).span == located(other).span

"""Finds the comments that were written for driftbot and do nothing."""

import re
from collections.abc import Container, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from driftbot._formats.interface import located
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Label, inline_until, label_of, says_ignore
from driftbot._pins.entry import Place
from driftbot._pins.line import NAME
from driftbot._util.spelling import nearest

_REAL_WORDS = ("util", "utils", "unit", "units")
_LIKE_UNTIL = rf"(?!uint\d|(?:{'|'.join(_REAL_WORDS)})\b)u[ntil]{{3}}"
_LIKE_A_LABEL = rf"\s*+(?:{_LIKE_UNTIL}|(?:source|mirror) ?[:(].{{1,500}}?(?:@|==))"
# Patterns without flags, since each can then jump to its first character.
_CHEAP_TESTS = tuple(map(re.compile, (f"#{_LIKE_A_LABEL}", f";{_LIKE_A_LABEL}", r"dri\w{1,4}ot")))
_COMMENT = r"^\s*;.*|(?:^|(?<=[\s@]))#.*"
_MOST_COMMENT_LINES = 20
_LIKE_A_PIN = r"[\w\]] ?(?:[=<>~!]=|<) ?\d"
_LABELLED = r"(?i)(?:[#;]|::|\brem )[ \t]*+((?:until|source|mirror)\b.*)"
_RELEASE = rf"(?:{NAME} supports )?{NAME} ?>=? ?\d[\w.]*"
_CONDITION = rf"(?:\d{{4}}-\d\d-\d\d|CI passes|[\w.-]+/[\w.-]+#\d+|{_RELEASE})"
_MISSPELT_LABEL = rf"(?i)#+\s*(?P<label>u[a-z]{{3,5}})\s*(?:\([\w.-]+\)\s*)?:\s*(?:{_CONDITION}|https://)"
# With anything after the condition, it is a sentence that was written for people.
_WITHOUT_COLON = rf"(?i)#+\s*until\s*[ =-]\s*{_CONDITION}\.?$"
_MISSPELT_IGNORE = r"(?i)#\s*(?:dri\w{1,4}ot[\s:=-]+(?:ignored?|skip|disable|off)|ignore[\s:]+driftbot)\s*$"


class Idleness(Enum):
    """Why a comment does nothing."""

    HOLDS_NO_PIN = auto()
    PLACE_IS_NOT_READ = auto()
    FILE_IS_NOT_READ = auto()
    MISSPELT_UNTIL = auto()
    MISSPELT_IGNORE = auto()
    FILE_IS_UNREADABLE = auto()


class IdleComment(NamedTuple):
    """One such comment, as it is written."""

    place: Place
    text: str
    why: Idleness


def may_have_idle_comments(text: str) -> bool:
    lowered = text.lower()
    return any(test.search(lowered) for test in _CHEAP_TESTS)


def idle_comments(path: str, lines: Sequence[str], lists: Sequence[Listing]) -> Iterator[IdleComment]:
    """`lists` are all those of the file."""
    attached: set[int] = set()
    ignoring: set[int] = set()
    for listing in lists:
        for pin in listing.pins.values():
            for entry in pin.entries:
                attached.update(located(entry).comment_rows, range(entry.first, entry.last + 1))
                ignoring.update(entry.ignoring_rows)
    for row, line in enumerate(lines):
        if row in ignoring or not may_have_idle_comments(line):
            continue
        comment = re.search(_COMMENT, line[:2000])
        text = comment[0].strip() if comment else ""
        if _is_labelled("#" + text[1:]) and _is_at_an_unread_pin(row, lines, attached):
            yield IdleComment(Place(path, row + 1), text, Idleness.PLACE_IS_NOT_READ)
        elif why := _idleness("#" + text[1:], is_attached=row in attached):
            yield IdleComment(Place(path, row + 1), text, why)


def comments_on_pins(path: str, lists: Sequence[Listing]) -> Iterator[IdleComment]:
    """The first of driftbot's comments that would hold a pin, if the watch read the file."""
    entries = (entry for listing in lists for entry in listing.entries)
    for entry in entries:
        for text in (*entry.comments, entry.inline.strip()):
            if entry.path == path and _is_labelled(text):
                yield IdleComment(Place(path, entry.number), text, Idleness.FILE_IS_NOT_READ)
                return


def comments_of_unreadable_file(path: str, lines: Sequence[str]) -> Iterator[IdleComment]:
    """Its `Until:`, `Source:` and `Mirror:` comments, after the mark of any language."""
    for row, line in enumerate(lines):
        labelled = re.search(_LABELLED, line[:2000])
        text = f"# {labelled[1].strip()}" if labelled else ""
        if label_of(text):
            yield IdleComment(Place(path, row + 1), text, Idleness.FILE_IS_UNREADABLE)


def _is_labelled(comment: str) -> bool:
    return bool(label_of(comment) or inline_until(comment))


def _is_at_an_unread_pin(row: int, lines: Sequence[str], attached: Container[int]) -> bool:
    """Whether the code on the comment's line, or right under it, looks like a pin and was read as none."""
    if row in attached:
        return False
    for below in range(row, min(row + _MOST_COMMENT_LINES, len(lines))):
        if not lines[below].strip():
            break
        if code := re.sub(_COMMENT, "", lines[below][:2000]).strip("@ \t\r\n"):
            return below not in attached and re.search(_LIKE_A_PIN, code) is not None
    return False


def _idleness(comment: str, *, is_attached: bool) -> Idleness | None:
    if label_of(comment) is Label.UNTIL or inline_until(comment):
        return None if is_attached else Idleness.HOLDS_NO_PIN
    if says_ignore(comment):
        # Anywhere else in a comment, it may only be spoken of.
        is_an_order = comment.lstrip("# ").lower().startswith("driftbot")
        return Idleness.HOLDS_NO_PIN if is_an_order and not is_attached else None
    misspelt = re.match(_MISSPELT_LABEL, comment)
    if misspelt and misspelt["label"].lower() not in _REAL_WORDS and nearest(misspelt["label"], ["until"]):
        return Idleness.MISSPELT_UNTIL
    if re.match(_WITHOUT_COLON, comment):
        return Idleness.MISSPELT_UNTIL
    return Idleness.MISSPELT_IGNORE if re.match(_MISSPELT_IGNORE, comment) else None

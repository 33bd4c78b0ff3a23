"""Whether the hunks of a patch stand in a file's text."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

_TELLING_CHARACTERS = 8
"""Added lines with fewer letters and digits than this could stand anywhere by chance."""
_EMPTY = "\n"
"""The block of no lines."""


class HunkState(Enum):
    """What a file shows of one part of a change."""

    NEW = auto()
    """The changed text is there."""
    OLD = auto()
    """The text from before is there."""
    ABSENT = auto()
    """A file that the change adds is not there: it has not arrived, or it has moved since."""
    UNCLEAR = auto()


class _Counts(NamedTuple):
    """How often a hunk's old and new text occur in a file."""

    old: int
    new: int


def hunk_states(patch: str, text: str, fixed: str | None) -> list[HunkState]:
    """How each hunk stands in `text`. Line numbers play no part, since a backport shifts them.

    `fixed` is the file just after the change, if it is known. It tells how often each text ought to occur,
    so that similar code elsewhere in the file is not taken for the fix.
    """
    file = _file_block(text)
    fixed_file = None if fixed is None else _file_block(fixed)
    states = [_state(rows, file, fixed_file) for rows in _hunks(patch)]
    return states or [HunkState.UNCLEAR]


def lines_survive(patch: str, text: str, fixed: str) -> bool:
    """Whether the lines that a patch added are all in `text`, and none that it removed has come back.

    Context and spacing play no part, except in a hunk that brings no line of its own.
    `fixed` tells how often each line ought to occur.
    """
    present, expected = _line_counts(text), _line_counts(fixed)
    hunks = _hunks(patch)
    removed = Counter(line for rows in hunks for line in _changed(rows, "-"))
    brought = Counter(line for rows in hunks for line in _changed(rows, "+")) - removed
    # A line that the file had already, or a short one, may have been written again elsewhere.
    own = {line for line in brought if expected[line] <= brought[line] and len(line) > _TELLING_CHARACTERS}
    if any(present[line] > expected[line] for line in removed):
        return False
    for rows in hunks:
        added = _changed(rows, "+")
        if any(present[line] < expected[line] for line in added):
            return False
        # Counting cannot show that a line is back in another form, or in its old place or indentation.
        if not own.intersection(added) and not _stands(rows, text, fixed):
            return False
    return True


def _changed(rows: list[str], sign: str) -> list[str]:
    return [line for row in rows if row[0] == sign and (line := _bare(row[1:]))]


def _stands(rows: list[str], text: str, fixed: str) -> bool:
    return _state(rows, _file_block(text), _file_block(fixed)) is HunkState.NEW


def _line_counts(text: str) -> Counter[str]:
    return Counter(map(_bare, text.split("\n")))


def _bare(line: str) -> str:
    """The line without its spacing, or nothing if it has no word, as a lone bracket has none."""
    return "".join(line.removeprefix("\ufeff").split()) if re.search(r"\w", line) else ""


def _hunks(patch: str) -> list[list[str]]:
    """The rows of each hunk. A row starts with a space, a plus or a minus."""
    hunks = []
    for body in re.split(r"(?m)^@@.*\n?", patch.removesuffix("\n"))[1:]:
        rows = body.removesuffix("\n").split("\n")
        hunks.append([row or " " for row in rows if not row.startswith("\\")])
    return hunks


def _state(rows: list[str], file: str, fixed_file: str | None) -> HunkState:
    """Look for the hunk with all its context, then with two lines on each side, then with one."""
    changed = [index for index, row in enumerate(rows) if row[0] != " "]
    if not changed:
        return HunkState.UNCLEAR
    may_lose_context = fixed_file is not None and _is_telling(rows)
    for context in (len(rows), 2, 1):
        part = rows[max(0, changed[0] - context) : changed[-1] + 1 + context]
        old, new = _side(part, without="+"), _side(part, without="-")
        if new in (old, _EMPTY):
            break
        found = _counts(file, old, new)
        expected = _counts(fixed_file, old, new) if fixed_file else _Counts(old=0, new=1)
        has_old = found.old > expected.old
        has_new = found.new >= max(expected.new, 1)
        if has_old:
            return HunkState.UNCLEAR if has_new else HunkState.OLD
        if has_new:
            has_enough_context = may_lose_context or context == len(rows)
            return HunkState.NEW if has_enough_context and _edges_hold(part, new, file) else HunkState.UNCLEAR
    return HunkState.UNCLEAR


def _is_telling(rows: list[str]) -> bool:
    added = "".join(row for row in rows if row[0] == "+")
    return len(re.findall(r"\w", added)) >= _TELLING_CHARACTERS


def _edges_hold(rows: list[str], new: str, file: str) -> bool:
    """Lines taken from a file's top or end have context on one side only: the edge itself is the other."""
    if _starts_by_removing(rows) and not file.startswith(new):
        return False
    return not _starts_by_removing(reversed(rows)) or file.endswith(new)


def _starts_by_removing(rows: Iterable[str]) -> bool:
    before_context = takewhile(lambda row: row[0] != " ", rows)
    return {row[0] for row in before_context} == {"-"}


def _counts(file: str, old: str, new: str) -> _Counts:
    olds = 0 if old == _EMPTY else file.count(old)
    news = file.count(new)
    # Where lines were only added or taken at an edge, each copy of the longer text holds the shorter.
    return _Counts(old=max(0, olds - news * new.count(old)), new=max(0, news - olds * old.count(new)))


def _side(rows: list[str], *, without: str) -> str:
    """The text before the change (without the plus rows) or after it (without the minus rows)."""
    return _block(row[1:].removeprefix("\ufeff") for row in rows if row[0] != without)


def _file_block(text: str) -> str:
    return _block(text.removeprefix("\ufeff").removesuffix("\n").split("\n"))


def _block(lines: Iterable[str]) -> str:
    """The lines with a break on both sides of each, so that a search only finds whole lines."""
    return "\n" + "".join(f"{line.rstrip()}\n" for line in lines)

"""Whether a pull request's change stands in a branch's files, and what commit messages say of it."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import takewhile

from driftbot._util.names import PullRef

_UNDO = r"revert|back(s|ed|ing)?[ -]?out|roll(s|ed|ing)?[ -]?back|unland|undo(es|ne)?\b"
_UNDOING = re.compile(r"(\[[^\]]*\]\s*)*(revert|back[ -]?out|backing out|unland)", re.I)


class Standing(Enum):
    NEW = auto()
    """The changed text is there."""
    OLD = auto()
    """The text from before is there."""
    ABSENT = auto()
    """A file that the change adds is not there: it has not arrived, or it has moved since."""
    UNCLEAR = auto()


def hunk_standings(patch: str, text: str, fixed: str | None) -> list[Standing]:
    """How each hunk stands in `text`. Line numbers play no part, since a backport shifts them.

    `fixed` is the file just after the change, if it is known. It tells how often each text ought to occur,
    so that similar code elsewhere in the file is not taken for the fix.
    """
    hunks = re.split(r"(?m)^@@.*\n?", patch.removesuffix("\n"))[1:]
    rows = ([row or " " for row in hunk.removesuffix("\n").split("\n") if row[:1] != "\\"] for hunk in hunks)
    haystack, model = _whole(text), None if fixed is None else _whole(fixed)
    return [_standing(hunk, haystack, model) for hunk in rows] or [Standing.UNCLEAR]


def _standing(rows: list[str], haystack: str, model: str | None) -> Standing:
    changed = [index for index, row in enumerate(rows) if row[0] != " "]
    # Less context is tried too, but only where the added lines are telling enough by themselves.
    telling = model and sum(len(re.sub(r"\W", "", row)) for row in rows if row[0] == "+") >= 8
    for context in (len(rows), 2, 1) if changed else ():
        part = rows[max(0, changed[0] - context) : changed[-1] + 1 + context]
        old, new = (
            _block(row[1:].removeprefix("\ufeff").rstrip() for row in part if row[0] != other)
            for other in "+-"
        )
        if old == new or new == "\n":
            break
        olds, news = _counts(haystack, old, new)
        due_olds, due_news = _counts(model, old, new) if model else (0, 1)
        has_old, has_new = olds > due_olds, news >= max(due_news, 1)
        if has_old:
            return Standing.UNCLEAR if has_new else Standing.OLD
        if has_new:
            sure = (telling or context == len(rows)) and _edges_hold(part, new, haystack)
            return Standing.NEW if sure else Standing.UNCLEAR
    return Standing.UNCLEAR


def _edges_hold(rows: list[str], new: str, haystack: str) -> bool:
    """Lines taken from a file's top or end have context on one side only: the edge itself is the other."""

    def only_takes(edge: Iterable[str]) -> bool:
        return {row[0] for row in takewhile(lambda row: row[0] != " ", edge)} == {"-"}

    return (not only_takes(rows) or haystack.startswith(new)) and (
        not only_takes(reversed(rows)) or haystack.endswith(new)
    )


def _counts(text: str, old: str, new: str) -> tuple[int, int]:
    olds, news = text.count(old) if old != "\n" else 0, text.count(new)  # an empty file has no old text
    # Where lines were only added or taken at an edge, each copy of the longer text holds the shorter.
    return max(0, olds - news * new.count(old)), max(0, news - olds * old.count(new))


def _whole(text: str) -> str:
    return _block(line.rstrip() for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n"))


def _block(lines: Iterable[str]) -> str:
    return "\n" + "".join(f"{line}\n" for line in lines)


def lands(message: str, pull: PullRef) -> bool:
    """Whether this is the commit that a bot made of the pull request. A bare `#N` proves nothing."""
    trailer = (
        rf"(?im)^pull[ -]request(?:[ -]resolved)?:\s*\S*/{re.escape(pull.repo)}/pull/{pull.number}/?\s*$"
    )
    return re.search(trailer, message) is not None and not is_undoing(message)


def is_undoing(message: str) -> bool:
    return _UNDOING.match(message) is not None


def titled(message: str, pull: PullRef) -> bool:
    """Whether the subject ends as a squashed or bot-made commit's does."""
    return message.partition("\n")[0].rstrip().endswith(f"(#{pull.number})")


def reverts(message: str, pull: PullRef, title: str, commits: Sequence[str]) -> bool:
    """Whether it may undo the pull request, which landed as `commits`, in whole or in part."""
    named: Sequence[str] = re.findall(r"(?i)reverts?(?: commit)? ([0-9a-f]{7,40})\b", message)
    if any(commit.startswith(sha.lower()) for sha in named for commit in commits):
        return True

    def mentions(text: str) -> bool:
        return bool(re.search(rf"(#|/pull/){pull.number}(?!\d)", text) or (title and title in text))

    # What the subject says is said of the whole message.
    return any(
        re.search(rf"(?i)\b({_UNDO})", line) and mentions(line if index else message)
        for index, line in enumerate(message.splitlines())
    )

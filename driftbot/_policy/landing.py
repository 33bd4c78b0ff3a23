"""Whether a pull request's change stands in a branch's files, and what commit messages say of it."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from driftbot._names import PullRef

_UNDOING = re.compile(r"(\[[^\]]*\]\s*)*(revert|back[ -]?out|backing out|unland)", re.I)


class Standing(Enum):
    NEW = auto()
    """The changed text is there."""
    OLD = auto()
    """The text from before is there."""
    ABSENT = auto()
    """A file that the change adds is not there: it has not arrived, or it has moved since."""
    UNCLEAR = auto()


def hunk_standings(patch: str, text: str) -> list[Standing]:
    """Line numbers play no part, since a backport shifts them."""
    haystack = _block(line.rstrip() for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n"))
    hunks = re.split(r"(?m)^@@.*\n?", patch.removesuffix("\n"))[1:]
    rows = ([row or " " for row in hunk.removesuffix("\n").split("\n") if row[:1] != "\\"] for hunk in hunks)
    return [_standing(hunk, haystack) for hunk in rows] or [Standing.UNCLEAR]


def _standing(rows: list[str], haystack: str) -> Standing:
    changed = [index for index, row in enumerate(rows) if row[0] != " "]
    if not changed:
        return Standing.UNCLEAR
    # Less context is tried too, but only where the added lines are telling enough by themselves.
    telling = sum(len(re.sub(r"\W", "", row)) for row in rows if row[0] == "+") >= 8
    for context in (len(rows), 2, 1):
        part = rows[max(0, changed[0] - context) : changed[-1] + 1 + context]
        old, new = (
            _block(row[1:].removeprefix("\ufeff").rstrip() for row in part if row[0] != other)
            for other in "+-"
        )
        if old == new or new == "\n":
            return Standing.UNCLEAR
        # A file that was empty has no old text to find.
        olds, news = haystack.count(old) if old != "\n" else 0, haystack.count(new)
        # Where lines were only added or taken at an edge, each copy of the longer text holds the shorter.
        olds, news = olds - news * new.count(old), news - olds * old.count(new)
        if olds > 0:
            return Standing.UNCLEAR if news > 0 else Standing.OLD
        if news > 0:
            return Standing.NEW if telling or context == len(rows) else Standing.UNCLEAR
    return Standing.UNCLEAR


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


def reverts(message: str, pull: PullRef, title: str, commit: str) -> bool:
    named: Sequence[str] = re.findall(r"(?i)reverts?(?: commit)? ([0-9a-f]{7,40})\b", message)
    if any(commit.startswith(sha.lower()) for sha in named):
        return True
    mentions = re.search(rf"(#|/pull/){pull.number}(?!\d)", message) or (title and title in message)
    return is_undoing(message) and bool(mentions)

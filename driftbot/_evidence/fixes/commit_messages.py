"""What a commit's message says of a pull request: that it lands it, or that it undoes it."""

import re
from collections.abc import Sequence

from driftbot._util.names import PullRef

_SPEAKS_OF_UNDOING = re.compile(
    r"\b(revert|back(s|ed|ing)?[ -]?out|roll(s|ed|ing)?[ -]?back|unland|undo(es|ne)?\b)", re.I
)
_STARTS_BY_UNDOING = re.compile(r"(\[[^\]]*\]\s*)*(revert|back[ -]?out|backing out|unland)", re.I)
_REVERTED_COMMIT = re.compile(r"reverts?(?: commit)? ([0-9a-f]{7,40})\b", re.I)


def lands(message: str, pull: PullRef) -> bool:
    """Whether this is the commit that a bot made of the pull request. A bare `#N` proves nothing."""
    address = rf"\S*/{re.escape(pull.repo)}/pull/{pull.number}/?"
    has_trailer = re.search(rf"(?im)^pull[ -]request(?:[ -]resolved)?:\s*{address}\s*$", message)
    return bool(has_trailer) and not _STARTS_BY_UNDOING.match(message)


def holds_whole(message: str, pull: PullRef) -> bool:
    """Whether this one commit is the whole pull request, as a bot's or a squashed one is."""
    subject = message.partition("\n")[0].rstrip()
    is_squashed = subject.endswith(f"(#{pull.number})") and not _STARTS_BY_UNDOING.match(message)
    return is_squashed or lands(message, pull)


def reverts(message: str, pull: PullRef, title: str, commits: Sequence[str]) -> bool:
    """Whether it may undo the pull request, which landed as `commits`, in whole or in part."""
    for named in _REVERTED_COMMIT.findall(message):
        if any(commit.startswith(named.lower()) for commit in commits):
            return True
    subject, *body = message.splitlines() or [""]
    # What the subject says is said of the whole message.
    if _SPEAKS_OF_UNDOING.search(subject) and _mentions(message, pull, title):
        return True
    return any(_SPEAKS_OF_UNDOING.search(line) and _mentions(line, pull, title) for line in body)


def _mentions(text: str, pull: PullRef, title: str) -> bool:
    if title and title in text:
        return True
    return re.search(rf"(#|/pull/){pull.number}(?!\d)", text) is not None

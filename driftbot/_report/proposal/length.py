"""Keeps a pull request's text short enough for its reader, and for GitHub."""

from collections.abc import Sequence

BODY_CHARACTERS = 45_000
"""GitHub takes 65,536; the rest is for the marker and for the note that closes a pull request."""
MOST_ITEMS = 20
_CUT = "More is left out for length; the diff has every change."


def bullets(items: Sequence[str]) -> str:
    """A list of the first items, which counts the others."""
    lines = [f"- {item}" for item in items[:MOST_ITEMS]]
    if len(items) > MOST_ITEMS:
        lines.append(f"- and {len(items) - MOST_ITEMS} more")
    return "\n".join(lines)


def length_of(paragraphs: Sequence[str]) -> int:
    """Their characters, with the blank line after each."""
    return sum(len(paragraph) + 2 for paragraph in paragraphs)


def cut_to(paragraphs: Sequence[str], room: int) -> list[str]:
    """A paragraph goes whole or from a line's end, so that no table cell or code span is left open."""
    room -= length_of([_CUT]) + 2
    kept = []
    for paragraph in paragraphs:
        if length_of([paragraph]) > room:
            start = paragraph[: max(room, 0)].rpartition("\n")[0]
            if start and not start.startswith("<details>"):
                kept.append(start)
            return [*kept, _CUT]
        kept.append(paragraph)
        room -= length_of([paragraph])
    return kept

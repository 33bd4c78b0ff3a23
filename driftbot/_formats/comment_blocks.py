"""Finds the block of comments that stands above a line, by the same rules in every format."""

import re
from collections.abc import Sequence

from driftbot._pins.commented_out import is_commented_out

# A shebang, an encoding or a directive to Docker has to stay where it is, and says nothing about a pin.
_SHEBANG = re.compile(r"#!(?: ?/|\w)")
_FILE_DIRECTIVE = re.compile(
    r"(?i)#(?:\W*|.*(?:-\*-|vim?:).*)(?:en)?coding[:=]|#\s*(?:syntax|escape|check)\s*="
)


def comment_rows_above(lines: Sequence[str], row: int, floor: int, marks: tuple[str, ...] = ("#",)) -> range:
    """The unbroken comment lines that end above line `row`, and start at `floor` or later.

    A requirement that is commented out ends the block: the comments above it are its own.
    """
    start = row
    while start > floor and _is_comment(lines[start - 1].lstrip(), start - 1, marks):
        start -= 1
    return range(start, row)


def _is_comment(text: str, row: int, marks: tuple[str, ...]) -> bool:
    if _SHEBANG.match(text) or (row < 3 and _FILE_DIRECTIVE.match(text[:200])):
        return False
    comment = as_comment(text, marks)
    return comment is not None and not is_commented_out(comment)


def as_comment(line: str, marks: tuple[str, ...]) -> str | None:
    """The line with `#` as its mark, whichever the language has. None if it is no comment."""
    # `rem` is a mark before a space, and by itself.
    text = line.strip() + " "
    for mark in marks:
        if text.startswith(mark):
            return "#" + text.removeprefix(mark.rstrip()).rstrip()
    return None

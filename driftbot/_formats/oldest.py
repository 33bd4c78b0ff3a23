"""Finds the entries, in any kind of file, that belong to an environment of oldest versions."""

import re
from collections.abc import Sequence

from driftbot._formats.text import indent_of
from driftbot._pins.deliberate import Oldest, names_oldest, path_names_oldest, says_oldest
from driftbot._pins.entry import Entry

_CHEAP_TEST = re.compile(r"(?i)oldest|lowest|\bmin(imum|imal)?\b")


def oldest_rows(lines: Sequence[str]) -> dict[int, Oldest]:
    """The lines under a comment that speaks of oldest versions.

    A file's header speaks for all of it. Any other comment does so up to a blank line or a smaller indent.
    """
    rows: dict[int, Oldest] = {}
    is_header, heading_indent = True, None
    for row, line in enumerate(lines):
        text = line.strip()
        if text.startswith(("#", ";")):
            if heading_indent is None and _CHEAP_TEST.search(text) and says_oldest(text):
                heading_indent = len(indent_of(line))
        elif not text and is_header and heading_indent is not None:
            return dict.fromkeys(range(len(lines)), Oldest(is_whole_file=True))
        elif heading_indent is not None and text and len(indent_of(line)) >= heading_indent:
            rows[row], is_header = Oldest(), False
        else:
            is_header, heading_indent = is_header and not text, None
    return rows


def why_oldest(entry: Entry, under_heading: Oldest | None) -> Oldest | None:
    if path_names_oldest(entry.path):
        return Oldest(entry.path, is_whole_file=True)
    if names_oldest(entry.section):
        return Oldest(entry.section)
    if under_heading and under_heading.is_whole_file:
        return under_heading
    # Beside a floor, "the minimum version" only explains that floor.
    if any(clause.operator in (">=", ">") for clause in entry.line.value.specifiers):
        return None
    for comment in (*entry.comments, entry.inline):
        if _CHEAP_TEST.search(comment) and says_oldest(comment, entry.line.package):
            return Oldest()
    return under_heading

"""Tells from a file's header that a program wrote it, so that an edit would be lost or wrong."""

import posixpath
import re
from collections.abc import Sequence
from itertools import islice, takewhile

from driftbot._pins.pin import Generator

_HEADER_LINES = 30
_TOOLS = r"pip[- ]compile(?:-multi)?|pip-tools|uv|pdm|poetry|pipenv|rye|hatch(?:-pip-compile)?|conda-lock"
_SAYS_GENERATED = re.compile(
    rf"""
    \b(?:(?:auto)?generated|compiled|exported|created|frozen|locked)\b[^.\n]{{0,30}}?\b(?:{_TOOLS})\b
    | @generated\b
    | ^\W*(?:\w+:\ )?(?:this\ (?:\w+\ )?file\ (?:is|was|has\ been)\ )?(?:auto-?|automatically\ )generated\b
    | \bfile\ (?:is|was)\ generated\b
    | \bgenerated\b[^\n]{{0,80}}\bdo\ not\ (?:edit|modify)\b
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_INPUT = re.compile(r"[\w./-]*\w\.in\b|[\w./-]*\b(?:pyproject\.toml|setup\.py|setup\.cfg)\b")


def generator_of(path: str, lines: Sequence[str]) -> Generator | None:
    """What the file's header says of its making, or None for a file that people write."""
    top = (line.strip() for line in islice(lines, _HEADER_LINES))
    header = "\n".join(line[:1000] for line in takewhile(lambda line: line[:1] in ("", "#"), top))
    # A template says the same of the files that are made from it, and is the very one to edit.
    if path.endswith(".in") or not _SAYS_GENERATED.search(header):
        return None
    inputs = (name for name in _INPUT.findall(header) if posixpath.basename(name) != posixpath.basename(path))
    return Generator(tuple(dict.fromkeys(inputs)))

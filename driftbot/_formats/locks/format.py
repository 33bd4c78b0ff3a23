"""A lock as a list of requirements: each locked package is an exact pin, with its marker."""

import re

from packaging.utils import canonicalize_name

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.locks.packages import LockedPackage
from driftbot._formats.locks.readers import read_lock
from driftbot._formats.text import Span
from driftbot._pins.line import NAME, Line, opaque_line, parse_line

_NAME_LINE = re.compile(rf'(?m)^(?:name = "({NAME})"|[ \t]*"({NAME})": \{{)')


class LockFormat(EmbeddedFormat):
    """uv.lock, poetry.lock, pdm.lock, Pipfile.lock and pylock.toml. They are read, and never edited."""

    def read(self, builder: DocumentBuilder) -> None:
        places: dict[str, list[int]] = {}
        for found in _NAME_LINE.finditer(builder.text):
            places.setdefault(canonicalize_name(found[1] or found[2]), []).append(found.start())
        for number, package in enumerate(read_lock(builder.file)):
            if line := _line(package):
                starts = places.get(package.name)
                # In a lock that is laid out in another way, each entry still needs a place of its own.
                start = starts.pop(0) if starts else number
                builder.add(FoundRequirement(line=line, span=Span(start, start + 1), section=""))


def _line(package: LockedPackage) -> Line | None:
    """None for the repository's own projects, and for an entry that says no version."""
    if package.path or not re.fullmatch(NAME, package.name):
        return None
    if package.url:
        return opaque_line(package.name, f"{package.name} @ {package.url}", "a URL")
    text = f"{package.name}=={package.version}"
    try:
        return parse_line(f"{text}; {package.marker}" if package.marker else text)
    except ValueError:
        return None

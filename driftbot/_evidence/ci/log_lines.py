"""The lines of a log, without what terminals and CI services put round them. No I/O."""

import codecs
import re
from collections.abc import Iterable, Iterator

from driftbot._util import limits

VERSION = r"[0-9][A-Za-z0-9.!+_-]{0,99}"
WORKSPACE = r"/(?:work|_work|__w|a)/(?P<repository>[^/\s]+)/(?P=repository)/"
"""The runner's way to the checkout ends in the repository's name, twice."""
CONDA_BUILD = r"(?:[\w.]+_\w+|py\w+|h[0-9a-f]{7}\w*|[0-9]+|<pip>)"

_COLOUR = re.compile(r"(?:\x1b|\^\[|␛)\[[0-9;?]*[A-Za-z]")
# `gh run view --log` puts the job and the step before the time, and GitLab the stream after it.
# Docker's buildx counts steps and seconds.
_STAMP = re.compile(
    r"(?:(?:[^\t]*\t[^\t]*\t|\S.{0,200}?  (?=\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z))?"
    r"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? ?"
    r"(?:(?<=Z )\d\d[OE][ +])?)?"
    r"(?:#\d+ \d+\.\d+ )?"
)


def undecorated(line: str) -> str:
    """The line without colours, byte order marks and a time stamp. Its own indentation stays."""
    line = _COLOUR.sub("", line).replace("\ufeff", "")
    return _STAMP.sub("", line, count=1).rstrip()


def lines_of(chunks: Iterable[bytes]) -> Iterator[str]:
    """The lines of a stream of UTF-8. An endless one is cut, so that little is ever held in memory."""
    rest = ""
    for text in codecs.iterdecode(chunks, "utf-8", "replace"):
        # A progress bar ends its line with a carriage return alone.
        *lines, rest = re.split(r"\r\n|[\r\n]", rest + text)
        rest = rest[: limits.LINE_CHARACTERS]
        yield from lines
    yield rest

"""Positions in a file's text, and replacements of it.

A requirement can be nested deep: in a shell word, in a script, in a YAML string. Each language's reader
hands a `MappedText` to the next, so the last one still knows which characters of the file to replace.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from driftbot._util.records import replace


class Span(NamedTuple):
    """A stretch of a file's text."""

    start: int
    stop: int


class Replacement(NamedTuple):
    """A stretch of the file and its new text."""

    span: Span
    text: str = ""


def replaced_text(text: str, replacements: Iterable[Replacement]) -> str:
    """The text after the replacements. Packages that share a comment may ask for the same one twice."""
    pieces: list[str] = []
    done = 0
    for span, new in sorted(dict.fromkeys(replacements), key=lambda replacement: replacement.span):
        if span.start >= done:
            pieces += [text[done : span.start], new]
            done = span.stop
    return "".join(pieces) + text[done:]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


class MappedText(Struct, frozen=True):
    """A part of a file with its quotes and escapes undone, and the position of each of its characters."""

    text: str
    starts: Sequence[int]
    """For each character, where its spelling starts in the file."""
    stops: Sequence[int]
    forbidden: str = ""
    """The characters that cannot be written into it, because a language around it would act on them."""
    closers: tuple[int, ...] = ()
    """Where in the file the quotes around it close."""

    @classmethod
    def of(cls, text: str) -> "MappedText":
        """A whole file."""
        return cls(text, range(len(text)), range(1, len(text) + 1))

    @property
    def span(self) -> Span:
        """Where it stands in the file. An empty text has no span."""
        return Span(self.starts[0], self.stops[-1])

    def cut(self, start: int, stop: int | None = None) -> "MappedText":
        part = slice(start, stop)
        return MappedText(self.text[part], self.starts[part], self.stops[part], self.forbidden, self.closers)

    def stripped(self) -> "MappedText":
        start = len(self.text) - len(self.text.lstrip())
        return self.cut(start, len(self.text.rstrip()))

    def unquoted(self) -> "MappedText":
        """What stands between its quotes, if one pair stands round all of it."""
        is_quoted = re.fullmatch(r"""("[^"]*"|'[^']*')""", self.text)
        return self.cut(1, -1) if is_quoted else self

    def pieces(self, pattern: str) -> Iterator["MappedText"]:
        """Each match of the pattern."""
        for found in re.finditer(pattern, self.text):
            yield self.cut(*found.span())

    def without(self, characters: str) -> "MappedText":
        """The same text, in a place that cannot take these characters either."""
        return replace(self, forbidden=self.forbidden + characters)

    def inside(self, quote: str) -> "MappedText":
        """The same text, known to stand between such quotes."""
        return replace(self.without(quote), closers=(*self.closers, *self.stops[-1:]))

    def rewritten(self, pattern: str, new: str | Callable[[re.Match[str]], str]) -> "MappedText":
        """As `re.sub`. What replaces a match stands where the whole match stood."""
        texts: list[str] = []
        starts: list[int] = []
        stops: list[int] = []
        done = 0
        for found in re.finditer(pattern, self.text):
            start, stop = found.span()
            text = new if isinstance(new, str) else new(found)
            texts += [self.text[done:start], text]
            starts += [*self.starts[done:start], *[self.starts[start]] * len(text)]
            stops += [*self.stops[done:start], *[self.stops[stop - 1]] * len(text)]
            done = stop
        if not texts:
            return self
        return replace(
            self,
            text="".join(texts) + self.text[done:],
            starts=[*starts, *self.starts[done:]],
            stops=[*stops, *self.stops[done:]],
        )


def as_ascii(text: str) -> str:
    """The text with `_` for each unusual character, so that a parser's offsets count characters."""
    return re.sub(r"[^\t\n\r -~]", "_", text)


def as_yaml_string(version: str) -> str:
    """In quotes if YAML would take it for a number."""
    return f'"{version}"' if re.fullmatch(r"\d+(\.\d+)?", version) else version

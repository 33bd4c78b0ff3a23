"""Text taken out of a file that remembers where each of its characters stood.

A requirement can be nested deep: in a shell word, in a script, in a YAML string. Each language's reader
hands an excerpt to the next, so the last one can still name the very characters to replace.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a file's text."""

    start: int
    stop: int


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A text as its language means it, with quotes and escapes undone."""

    text: str
    starts: Sequence[int]
    """For each character, where its spelling starts in the file."""
    stops: Sequence[int]
    forbidden: str = ""
    """The characters that cannot be written into it, because a language around it would act on them."""
    closers: tuple[int, ...] = ()
    """Where in the file the quotes around it close."""

    @classmethod
    def of(cls, text: str) -> "Excerpt":
        """A whole file."""
        return cls(text, range(len(text)), range(1, len(text) + 1))

    @property
    def span(self) -> Span:
        """Where it stands in the file. An empty excerpt stands nowhere."""
        return Span(self.starts[0], self.stops[-1])

    def cut(self, start: int, stop: int | None = None) -> "Excerpt":
        part = slice(start, stop)
        return Excerpt(self.text[part], self.starts[part], self.stops[part], self.forbidden, self.closers)

    def stripped(self) -> "Excerpt":
        start = len(self.text) - len(self.text.lstrip())
        return self.cut(start, len(self.text.rstrip()))

    def pieces(self, pattern: str) -> Iterator["Excerpt"]:
        """Each match of the pattern."""
        for found in re.finditer(pattern, self.text):
            yield self.cut(*found.span())

    def without(self, characters: str) -> "Excerpt":
        """The same text, in a place that cannot take these characters either."""
        return replace(self, forbidden=self.forbidden + characters)

    def inside(self, quote: str) -> "Excerpt":
        """The same text, known to stand between such quotes."""
        return replace(self.without(quote), closers=(*self.closers, *self.stops[-1:]))

    def rewritten(self, pattern: str, new: str | Callable[[re.Match[str]], str]) -> "Excerpt":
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

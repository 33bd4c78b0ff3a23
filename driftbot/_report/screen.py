"""How a text report is laid out and coloured, for a terminal or for a pipe."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import click
from msgspec import Struct

from driftbot._policy.decisions import Action
from driftbot._policy.severity import Severity
from driftbot._util.safe_text import explain

_LABEL_COLOURS: dict[str, str] = {
    Severity.ERROR: "red",
    Severity.WARNING: "yellow",
    Action.RESYNC: "cyan",
    Action.DROP: "green",
    Action.CAP: "magenta",
}
_LABEL_WIDTH = 9
_LONGEST_LINE = 200


class Item(NamedTuple):
    """A line of a report: a word in the margin, and what is said beside it."""

    label: str
    words: str
    is_failure: bool = False
    """Whether it tells of a failed read or write. People search their logs for those words."""


def padded(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """The rows with each cell as wide as its column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [list(map(str.ljust, row, widths)) for row in rows]


class Screen(Struct, frozen=True):
    """Where a report is shown. By default that is a file or a pipe."""

    width: int = 160
    is_terminal: bool = False
    has_colours: bool = False

    @classmethod
    def of_stdout(cls) -> Self:
        is_terminal = sys.stdout.isatty()
        has_colours = is_terminal or bool(os.environ.get("FORCE_COLOR"))
        if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
            has_colours = False
        if is_terminal:
            return cls(shutil.get_terminal_size().columns, is_terminal, has_colours)
        return cls(has_colours=has_colours)

    def bold(self, text: str, colour: str | None = None) -> str:
        return click.style(text, fg=colour, bold=True) if self.has_colours else text

    def coloured(self, text: str, colour: str | None) -> str:
        return click.style(text, fg=colour) if self.has_colours and colour else text

    def lines(self, items: Iterable[Item], margin: int = _LABEL_WIDTH) -> Iterator[str]:
        """Long items are wrapped between words. In a file or a pipe, all but the longest stay one line."""
        columns = self.width if self.is_terminal else _LONGEST_LINE
        width = max(columns - margin, 20)
        for label, words, is_failure in items:
            rows = [explain(words)]
            if self.is_terminal or not is_failure:
                rows = textwrap.wrap(rows[0], width, break_long_words=False, break_on_hyphens=False)
            start = f"{label:<{margin}}"
            if label in _LABEL_COLOURS:
                start = self.bold(start, _LABEL_COLOURS[label])
            yield start + ("\n" + " " * margin).join(rows)

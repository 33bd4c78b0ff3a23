"""Fits a table to a terminal without splitting a name or a version."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

_GAP = 3


class _Column(NamedTuple):
    texts: Sequence[Text]
    word: int
    """The width of its longest word."""
    line: int


def fitted(columns: Sequence[Sequence[Text]], width: int) -> Iterator[Table]:
    """One table, or several that each start with the first column. A column's header comes first."""
    first, *others = (_Column(texts, _longest(texts, None), _longest(texts, "\n")) for texts in columns)
    part = [first]
    for column in others:
        if len(part) > 1 and _spare([*part, column], width) < 0:
            yield _table(part, width)
            part = [first]
        part.append(column)
    yield _table(part, width)


def _longest(texts: Sequence[Text], separator: str | None) -> int:
    return max(cell_len(piece) for text in texts for piece in text.plain.split(separator))


def _spare(columns: Sequence[_Column], width: int) -> int:
    """What is left if each column is as wide as its longest word."""
    return width + _GAP - sum(column.word + _GAP for column in columns)


def _table(columns: Sequence[_Column], width: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    spare = _spare(columns, width)
    for texts, word, line in columns:
        given = line if line - word <= spare else word
        spare -= given - word
        table.add_column(texts[0], overflow="fold", max_width=given)
    for row in zip(*(column.texts[1:] for column in columns), strict=True):
        table.add_row(*row)
    return table

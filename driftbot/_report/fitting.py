"""Fits a table to a terminal without splitting a name or a version."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

Column = Sequence[Text]
"""The header, then the rows."""

_GAP = 3


def fitted(columns: Sequence[Column], width: int) -> Iterator[Table]:
    """One table, or several that each start with the first column."""
    first, *others = columns
    part = [first]
    for column in others:
        if len(part) > 1 and _spare([*part, column], width) < 0:
            yield _table(part, width)
            part = [first]
        part.append(column)
    yield _table(part, width)


def _longest(column: Column, separator: str | None) -> int:
    return max(cell_len(piece) for text in column for piece in text.plain.split(separator))


def _spare(columns: Sequence[Column], width: int) -> int:
    """What is left if each column is as wide as its longest word."""
    return width + _GAP - sum(_longest(column, None) + _GAP for column in columns)


def _table(columns: Sequence[Column], width: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    spare = _spare(columns, width)
    for column in columns:
        least, most = _longest(column, None), _longest(column, "\n")
        given = most if most - least <= spare else least
        spare -= given - least
        table.add_column(column[0], overflow="fold", max_width=given)
    for row in zip(*(column[1:] for column in columns), strict=True):
        table.add_row(*row)
    return table

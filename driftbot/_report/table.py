"""A table for a text report. Every cell goes through `Text`, so no file's content is read as markup."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from driftbot._report.screen import Screen
from driftbot._util.safe_text import printable, redact


def table(screen: Screen, rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    console = Console(width=screen.width, force_terminal=screen.has_colours)
    header, *body = [[Text(printable(redact(cell))) for cell in row] for row in rows]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in zip(header, *body, strict=True):
        # No column is narrower than its longest word, so no name or version is split.
        grid.add_column(column[0], min_width=console.measure(Text("\n").join(column)).minimum)
    for row in body:
        grid.add_row(*row)
    with console.capture() as captured:
        console.print(grid, crop=False)
    return captured.get().removesuffix("\n")

"""An installed environment beside a tracked branch's pins."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from driftbot._env.torch_version import Torch
from driftbot._pins.cells import Cell
from driftbot._policy.tracked import Tracked


class Row(NamedTuple):
    package: str
    installed: str
    expected: str
    ok: bool


@dataclass
class Comparison:
    torch: Torch
    cell: Cell | None = None
    against: Sequence[Tracked] = ()
    rows: Sequence[Row] = ()
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def compare(installed: Mapping[str, str], files: Sequence[Tracked], cell: Cell) -> Iterator[Row]:
    """A package that the input leaves out gets no row: `collect_env` lists only a few."""
    for package, version in sorted(installed.items()):
        values = (file.listing.values(package, (cell,)).get(cell) for file in files)
        rows = [
            Row(package, version, value.text, value.specifiers.contains(version, prereleases=True))
            for value in filter(None, values)
        ]
        if rows:  # of several files, the one that it departs from, else one that pins it
            yield min(rows, key=lambda row: (row.ok, not row.expected))

"""The dashboard as one page that needs nothing else."""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import jinja2

from driftbot._pins.cells import Cell
from driftbot._policy.findings import Finding
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked, branch_list
from driftbot._report.grouping import causes, pin_on
from driftbot._report.markup import file_url
from driftbot._report.result import Result
from driftbot._util.safe_text import printable, redact

_GRAVE = (
    "conflict",
    "overridden",
    "marker-overlap",
    "no-wheel",
    "requires-python",
    "no-release",
    "unresolvable",
)
_TONES = {**dict.fromkeys(_GRAVE, "bad"), "yanked": "warn", "differs": "warn", "same": "good"}


class _Square(NamedTuple):
    state: str
    values: Sequence[str]

    @property
    def label(self) -> str:
        """It stands under the branch's pin, which is not the one that is overridden."""
        return "overrides ours" if self.state == "overridden" else self.state

    @property
    def tone(self) -> str:
        return _TONES.get(self.state, "plain")


class _Grid:
    """The state of each pin on each branch, cell by cell."""

    def __init__(self, snapshot: Snapshot, findings: Sequence[Finding]) -> None:
        self._snapshot = snapshot
        self._kinds = {
            (f.package, f.where, cell): f.kind for f in findings if f.kind in _TONES for cell in f.cells
        }

    def cell(self, package: str, file: Tracked, cell: Cell) -> _Square:
        target, matrix = self._snapshot.target, self._snapshot.matrix
        value = file.listing.values(package, matrix).get(cell)
        own = target.listing.values(package, matrix).get(cell) if target else None
        if value is None:
            pin = file.listing.pins.get(package)
            return _Square("cannot tell" if pin and pin.unreadable(matrix) else "not listed", ())
        usual = "" if file is target or own is None else "same" if value.same(own) else "differs"
        return _Square(self._kinds.get((package, file.where, cell), usual), [str(value)])

    def pin(self, package: str, file: Tracked) -> _Square:
        """The gravest of its cells."""
        states = {self.cell(package, file, cell).state for cell in self._snapshot.matrix}
        state = next(state for state in (*_TONES, "", "cannot tell", "not listed") if state in states)
        return _Square(state, pin_on(file, package, self._snapshot))


def render_html(results: Sequence[Result], *, done: bool) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(redact(str(value))),
    )
    environment.tests["linkable"] = lambda url: str(url).startswith(("https://", "http://"))
    template = environment.from_string(files(__package__).joinpath("dashboard.html").read_text("utf-8"))
    return template.render(
        results=results, done=done, grid_of=_Grid, causes=causes, file_url=file_url, branch_list=branch_list
    )

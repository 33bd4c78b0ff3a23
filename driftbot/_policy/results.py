"""What the policy says. The reasons and kinds are part of the JSON format."""

from dataclasses import dataclass, replace
from typing import Literal

from driftbot._policy.snapshot import Tracked
from driftbot._requirements.cells import Cell, Matrix
from driftbot._requirements.edits import Edit
from driftbot._requirements.listing import Pin, values_of
from driftbot._requirements.values import Values

Action = Literal["resync", "keep", "drop"]

FINDING_KINDS = (
    *("conflict", "overridden", "loose", "disagreement", "marker-gap", "marker-overlap", "stuck"),
    *("no-wheel", "requires-python", "yanked", "no-release", "unresolvable"),
    *("installable-again", "index-option"),
)


@dataclass(frozen=True)
class Decision:
    pin: Pin
    action: Action
    reason: str
    detail: str
    edit: Edit | None = None
    sources: tuple[Tracked, ...] = ()
    """The branches that the edit rests on."""

    @property
    def package(self) -> str:
        return self.pin.package

    @property
    def before(self) -> list[str]:
        return [str(line) for line in self.pin.lines]

    @property
    def after(self) -> list[str]:
        return [str(line) for line in self.edit.lines] if self.edit else self.before

    def values_after(self, matrix: Matrix) -> Values:
        before = self.pin.values(matrix)
        after = values_of(self.edit.lines, matrix) if self.edit else before
        return {cell: after[cell] for cell in before if cell in after}

    def held(self, reason: str, detail: str) -> "Decision":
        return replace(self, action="keep", reason=reason, detail=detail, edit=None, sources=())


@dataclass(frozen=True)
class Finding:
    kind: str
    package: str
    where: str
    cells: tuple[Cell, ...]
    detail: str
    file: str | None = None
    line: int | None = None
    """The place in the target that it is about, if there is one."""


def finding(kind: str, package: str, where: str, cells: list[Cell], detail: str, pin: Pin | None) -> Finding:
    """`pin` is the target's, if it has a part in this."""
    if pin is None:
        return Finding(kind, package, where, tuple(cells), detail)
    entry = pin.parts[0][0]
    return Finding(kind, package, where, tuple(cells), detail, entry.path, entry.number)

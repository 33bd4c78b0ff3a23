"""Changes that a person has turned down."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec

from driftbot._pins.cells import Matrix
from driftbot._pins.line import parse_line
from driftbot._pins.pin import values_of
from driftbot._pins.values import Values, same_values
from driftbot._policy.decisions import Decision

RETRY_LABEL = "driftbot-retry"


class Change(msgspec.Struct, frozen=True):
    """One pin's edit, as a pull request's marker stores it. Lines, not cells, since the matrix may change."""

    package: str
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Refusal:
    change: Change
    number: int
    merged: bool

    @property
    def explanation(self) -> str:
        what = "made this change, and it was undone" if self.merged else "offered this change, and was closed"
        how = f"{'' if self.merged else 'reopen it or '}label it {RETRY_LABEL}"
        return f"pull request {self.number} {what}; {how} to have it offered again"


def refusal_of(decision: Decision, refusals: Sequence[Refusal], matrix: Matrix) -> Refusal | None:
    if not (decision.edit and refusals):
        return None
    before, after = values_of(decision.pin.lines, matrix), values_of(decision.edit.lines, matrix)
    for refusal in refusals:
        try:
            had, offered = _values(refusal.change.before, matrix), _values(refusal.change.after, matrix)
        except ValueError:
            continue
        pins_a_bare_name = not _pins(before) and _pins(after) and _pins(offered)
        if same_values(had, before) and (pins_a_bare_name or same_values(offered, after)):
            return refusal
    return None


def _values(lines: Iterable[str], matrix: Matrix) -> Values:
    return values_of(map(parse_line, lines), matrix)


def _pins(values: Values) -> bool:
    return any(not value.bare for value in values.values())

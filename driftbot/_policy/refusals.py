"""Changes that a person has turned down."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from driftbot._pins.cells import Matrix
from driftbot._pins.drop import only_constrains
from driftbot._pins.line import Line, parse_line
from driftbot._pins.markers import canonical_marker, reach_of
from driftbot._pins.pin import values_of
from driftbot._pins.values import same_values
from driftbot._policy.decisions import Action, Decision
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot

RETRY_LABEL = "driftbot-retry"


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """One pin's edit, as a pull request's marker stores it. Lines, not cells, since the matrix may change."""

    package: str
    before: list[str]
    after: list[str]
    file: str = ""
    """Where it was made, if the watch has several files. Without one, it stands for any place."""
    until: list[str] | None = None
    """The conditions that the pin had. None where a marker does not say."""


class Refusal(Struct, frozen=True):
    """A change whose pull request a person closed, or merged and then undid."""

    change: Change
    number: int
    merged: bool


def change_of(decision: Decision, snapshot: Snapshot) -> Change:
    file = "" if snapshot.watch.file else decision.file
    until = _conditions(snapshot.rules[decision.pin])
    return Change(decision.package, decision.before, decision.after, file, until)


def _conditions(rule: Rule) -> list[str]:
    """Each condition that a person has written for the pin, as text."""
    conditions = []
    for terms in rule.until:
        if terms.configured:
            keys = msgspec.to_builtins(terms.configured)
            conditions += [f"{key}={value}" for key, value in keys.items() if value]
        else:
            conditions += terms.comments
    return conditions


def refusal_of(decision: Decision, rule: Rule, refusals: Sequence[Refusal], matrix: Matrix) -> Refusal | None:
    """The refusal of this very change. `refusals` are those of the decision's package."""
    if decision.edit is None:
        return None
    for refusal in refusals:
        try:
            had = list(map(parse_line, refusal.change.before))
            offered = list(map(parse_line, refusal.change.after))
        except ValueError:
            continue
        if refusal.change.file not in ("", decision.file):
            continue
        # Closing says no, and a condition that was written since then says later.
        if refusal.change.until is not None and not set(_conditions(rule)) <= set(refusal.change.until):
            continue
        if not _say_the_same(had, decision.pin.lines, matrix):
            continue
        if _is_the_same(decision, offered, matrix):
            return refusal
    return None


def _is_the_same(decision: Decision, offered: list[Line], matrix: Matrix) -> bool:
    assert decision.edit
    before, after = decision.pin.lines, decision.edit.lines
    # Refusing to pin a bare name covers every version.
    if before and not _pins(before, matrix) and _pins(after, matrix) and _pins(offered, matrix):
        return True
    # A refused drop that left the bare name covers one that leaves the floor, or takes out a constraint.
    is_a_lift = decision.action is Action.DROP and (after or all(map(only_constrains, decision.pin.entries)))
    if is_a_lift and offered and not _pins(offered, matrix):
        return True
    if decision.edit.is_mirrored and _say_the_same(before, after, matrix):
        return _spelled(offered) == _spelled(after)
    return _say_the_same(offered, after, matrix)


def _say_the_same(one: Sequence[Line], other: Sequence[Line], matrix: Matrix) -> bool:
    """Lines whose marker some cell cannot settle are compared as they are spelled."""
    unsettled = [[x for x in lines if reach_of(x.marker, matrix).unsettled] for lines in (one, other)]
    if _spelled(unsettled[0]) != _spelled(unsettled[1]):
        return False
    return same_values(values_of(one, matrix), values_of(other, matrix))


def _spelled(lines: Iterable[Line]) -> set[tuple[str, str, frozenset[str]]]:
    return {(line.value.canonical, canonical_marker(line.marker), line.extras) for line in lines}


def _pins(lines: Iterable[Line], matrix: Matrix) -> bool:
    """Whether the lines limit the versions in any cell."""
    return any(not line.value.bare and any(reach_of(line.marker, matrix)) for line in lines)

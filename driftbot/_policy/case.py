"""One pin beside its sources: the facts that the decision table's rows ask about."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from driftbot._pins.bounds import followed, with_label_of
from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._pins.values import Value, Values, describe_values, value_of
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.grounds import Blocked, Versions
from driftbot._policy.highest import HighestByCell
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.together import Group, lines_beside
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import UntilStatus, WrittenUntil
from driftbot._util.fact import Why
from driftbot._util.records import replace


class Case(Struct, frozen=True, dict=True):
    """One pin, with its rule and its sources' values."""

    snapshot: Snapshot
    target: TrackedFile
    pin: Pin
    rule: Rule
    statuses: Mapping[WrittenUntil, UntilStatus]
    """How each of its `until`s stands. It is empty if they were not asked."""
    highest: HighestByCell
    """What the package's places ask for at most, if it is aligned."""
    groups: Sequence[Group]
    """The package's lines in lists that are installed together."""
    repair: Decision | None = None

    @property
    def matrix(self) -> Matrix:
        return self.snapshot.matrix

    @cached_property
    def values(self) -> Values:
        return self.pin.values(self.matrix)

    @property
    def is_bare(self) -> bool:
        return all(line.value.bare for line in self.pin.lines)

    @property
    def beside(self) -> list[Entry]:
        """The package's lines in the lists that are installed with this one, and decided by themselves."""
        return lines_beside(self.target, self.pin, self.groups)

    def offered(self, branch: TrackedFile) -> Values:
        """The branch's values with the target's local labels, in the cells where both list the package."""
        if branch not in self._offers:
            theirs = branch.listing.values(self.pin.package, self.matrix)
            self._offers[branch] = {
                cell: with_label_of(ours, theirs[cell]) or theirs[cell]
                for cell, ours in self.values.items()
                if cell in theirs
            }
        return self._offers[branch]

    @cached_property
    def _offers(self) -> dict[TrackedFile, Values]:
        return {}

    @cached_property
    def wanted(self) -> Values:
        """In each cell, the value of the first source that covers it."""
        found: dict[Cell, Value] = {}
        for source in reversed(self.rule.sources):
            found |= self.offered(source)
        return {cell: found[cell] for cell in self.values if cell in found}

    @cached_property
    def differences(self) -> Values:
        """The sources' values, where the target's are others."""
        return {cell: value for cell, value in self.wanted.items() if not value.same(self.values[cell])}

    @cached_property
    def changes(self) -> Values:
        """The new value of each cell that moves, once what was chosen in the target is respected."""
        old = self.baseline.values(self.matrix) if self.baseline else {}
        outcomes: dict[tuple[Value, Value, Value | None], Value] = {}
        changes = {}
        for cell, theirs in self.differences.items():
            question = self.values[cell], theirs, old.get(cell)
            if question not in outcomes:
                outcomes[question] = self.follow(*question)
            if not outcomes[question].same(self.values[cell]):
                changes[cell] = outcomes[question]
        return changes

    def follow(self, ours: Value, theirs: Value, old: Value | None) -> Value:
        """`old` is what the source had at the `Source:` commit, if it listed the package there."""
        if self.rule.allow_downgrade:
            return theirs
        if old is not None:
            return followed(ours, theirs, with_label_of(ours, old) or old)
        return followed(ours, theirs, value_of() if self.has_baseline else None)

    @property
    def has_baseline(self) -> bool:
        """Whether the source is known as it was at the commit in the pin's `Source:` line."""
        return bool(self.rule.copied_from and self.snapshot.baselines.get(self.rule.copied_from))

    @property
    def baseline(self) -> Pin | None:
        """The source's pin at that commit."""
        listing = self.snapshot.baselines.get(self.rule.copied_from) if self.rule.copied_from else None
        pin = listing.pins.get(self.pin.package) if listing else None
        return None if pin is None or pin.opaque else pin

    @cached_property
    def source(self) -> TrackedFile:
        """The branch to name: the first of those that cover most of the change."""
        cells = (self.differences or self.wanted).keys()
        return max(self.rule.sources, key=lambda source: len(self.offered(source).keys() & cells))

    @property
    def suppliers(self) -> tuple[TrackedFile, ...]:
        """The source, and the other branches that cover changed cells which it does not."""
        left, found = set(self.changes), []
        for branch in (self.source, *self.rule.sources):
            offered = self.offered(branch)
            if not left.isdisjoint(offered):
                left -= offered.keys()
                found.append(branch)
        return tuple(found)

    def spelled(self, values: Values) -> Versions:
        return tuple(describe_values(values, self.matrix))

    def blocked(self, wanted: Why, obstacle: Why) -> Decision:
        """Keep the pin, since the edit that is wanted cannot be made."""
        return self.keep(Reason.UNSUPPORTED, Blocked(wanted, obstacle))

    def keep(self, reason: Reason, detail: Why) -> Decision:
        return Decision(self.target, self.pin, Action.KEEP, reason, detail)

    def resync(self, reason: Reason, detail: Why, edit: Edit, *sources: TrackedFile) -> Decision:
        return Decision(self.target, self.pin, Action.RESYNC, reason, detail, edit, sources)

    def drop(self, reason: Reason, detail: Why, edit: Edit, *sources: TrackedFile) -> Decision:
        return Decision(self.target, self.pin, Action.DROP, reason, detail, edit, sources)

    def annotated(self, edit: Edit, source: TrackedFile) -> Edit:
        """The edit with the comments that record where it comes from, and when it ends."""
        until = next((status.comment for status in self.statuses.values() if status.comment), None)
        # A source in the same repository gets no comment, but one that is there must not go stale.
        is_named = not source.same_repo or bool(self.rule.copied_from and source.commit)
        return replace(edit, source=source.origin if is_named else None, until=until)

"""One pin beside its sources: the facts that the decision table's rows ask about."""

from dataclasses import dataclass, replace
from functools import cached_property

from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._pins.rewrite import Rewrite, unpinned, with_values
from driftbot._pins.values import Value, Values, value_of
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Status


@dataclass(frozen=True)
class Case:
    """One pin, with its rule and its sources' values."""

    snapshot: Snapshot
    target: Tracked
    pin: Pin
    rule: Rule
    repair: Decision | None = None

    @property
    def matrix(self) -> Matrix:
        return self.snapshot.matrix

    @property
    def status(self) -> Status | None:
        return self.snapshot.statuses.get(self.rule.until[0]) if self.rule.until else None

    @cached_property
    def values(self) -> Values:
        return self.pin.values(self.matrix)

    @property
    def is_bare(self) -> bool:
        return all(line.value.bare for line in self.pin.lines)

    def offered(self, branch: Tracked) -> Values:
        """The branch's values, in the cells where the target lists the package too."""
        theirs = branch.listing.values(self.pin.package, self.matrix)
        return {cell: theirs[cell] for cell in self.values if cell in theirs}

    @cached_property
    def wanted(self) -> Values:
        """In each cell, the value of the first source that covers it."""
        found: dict[Cell, Value] = {}
        for source in reversed(self.rule.sources):
            found |= self.offered(source)
        return {cell: found[cell] for cell in self.values if cell in found}

    @cached_property
    def changes(self) -> Values:
        return {cell: value for cell, value in self.wanted.items() if not value.same(self.values[cell])}

    @cached_property
    def source(self) -> Tracked:
        """The branch to name: the first of those that cover most of the change."""
        cells = (self.changes or self.wanted).keys()
        return max(self.rule.sources, key=lambda source: len(self.offered(source).keys() & cells))

    @property
    def suppliers(self) -> tuple[Tracked, ...]:
        """The source, and the other branches that cover changed cells which it does not."""
        left, found = set(self.changes), []
        for branch in (self.source, *self.rule.sources):
            if not left.isdisjoint(offered := self.offered(branch)):
                left -= offered.keys()
                found.append(branch)
        return tuple(found)

    def is_chosen(self, cell: Cell) -> bool:
        """Whether the cell's version is the target's own choice, and not a copy of what the source had."""
        baseline = self.rule.copied_from and self.snapshot.baselines.get(self.rule.copied_from)
        copied = baseline.values(self.pin.package, self.matrix).get(cell) if baseline else None
        own = self.values[cell]
        return copied is None or (not own.same(copied) if own.exact else own.floor != copied.floor)

    def keep(self, reason: Reason, detail: str) -> Decision:
        return Decision(self.target, self.pin, Action.KEEP, reason, detail)

    def resynced(self) -> Edit:
        lines = self.source.listing.pins[self.pin.package].lines
        return Edit(self.pin, with_values(self.pin.parts[0], self.wanted, self.matrix, lines))

    def dropped(self) -> Edit:
        def rewrite(entries: tuple[Entry, ...]) -> Rewrite:
            if self.rule.remove:
                return tuple(() for _ in entries)
            if all(entry.line.value.bare for entry in entries):
                return tuple((entry.line,) for entry in entries)
            return unpinned(entries, self.matrix)

        first, *others = map(rewrite, self.pin.parts)
        return Edit(self.pin, first, others=tuple(others))

    def once_dropped(self) -> "Case | None":
        """The next plan's case, if the drop takes away the only record of the condition."""
        if self.rule.remove or self.rule.without_comments is None:
            return None
        entries = tuple(replace(e, line=e.line.with_value(value_of()), comments=()) for e in self.pin.entries)
        return Case(self.snapshot, self.target, Pin(self.pin.package, entries), self.rule.without_comments)

    def annotated(self, edit: Edit) -> Edit:
        until = self.status.comment if self.status else None
        return replace(edit, source=self.source.origin, until=until)

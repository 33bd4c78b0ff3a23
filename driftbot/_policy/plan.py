"""A plan: all that is to be done for one watch on one base branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from driftbot._formats.changes import FileChange
from driftbot._policy.decisions import Decision
from driftbot._policy.findings import Finding
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked


@dataclass(frozen=True)
class Plan:
    """The decisions and findings for a snapshot, and the changes of files that follow from them."""

    snapshot: Snapshot
    decisions: Sequence[Decision]
    findings: Sequence[Finding]
    changes: Sequence[FileChange]

    @cached_property
    def edited(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.edit]

    @cached_property
    def sources(self) -> list[Tracked]:
        return list(dict.fromkeys(source for decision in self.edited for source in decision.sources))

    @cached_property
    def diff(self) -> str:
        return "".join(change.diff for change in self.changes)

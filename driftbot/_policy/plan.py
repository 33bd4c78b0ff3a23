"""A plan: what is to be done for one watch on one base branch, or for one of its pull requests."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from driftbot._formats.changes import FileChange
from driftbot._pins.entry import Entry
from driftbot._pins.values import Value
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Finding
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile

if TYPE_CHECKING:
    from driftbot._policy.breakage import Hold
    from driftbot._policy.locks import RenewedLock, StaleLock


class Plan(Struct, frozen=True, dict=True):
    """The decisions and findings for a snapshot, and the changes of files that follow from them."""

    snapshot: Snapshot
    decisions: Sequence[Decision]
    findings: Sequence[Finding]
    changes: Sequence[FileChange]
    """What the decisions in `edited` make of the files, and the locks that change with them."""
    together: Sequence[frozenset[str]] = ()
    """Sets of packages whose edits only install together, and so share a pull request."""
    branch_name: str = ""
    """Set in a plan for one of several pull requests; `branch` is the one to ask."""
    package: str | None = None
    """The package that its pull request is named after, if there is one for each."""
    is_trial: bool = False
    """It is the plan of a trial's draft, and its edits are drops that are still to be tried."""
    split_from: "Plan | None" = None
    locks: "Sequence[RenewedLock]" = ()
    stale_locks: "Sequence[StaleLock]" = ()
    hold: "Hold | None" = None
    """Set in the plan of a draft that caps the releases which broke CI."""

    @property
    def whole(self) -> "Plan":
        """The plan of the whole watch."""
        return self.split_from or self

    @property
    def branch(self) -> str:
        """The branch that its pull request comes from."""
        return self.branch_name or self.snapshot.watch.branch_for(self.snapshot.base)

    @property
    def needs_ci(self) -> bool:
        """Whether its pull request is a draft until CI has proved it."""
        return self.is_trial or self.hold is not None

    @cached_property
    def trials(self) -> list[Decision]:
        """The drops that CI has to pass first."""
        return [decision for decision in self.decisions if decision.reason is Reason.ON_TRIAL]

    @cached_property
    def trial_versions(self) -> dict[str, str]:
        """The newest release of each package that those drops concern, or that a hold caps."""
        if self.hold:
            return {cap.package: cap.bad for cap in self.hold.caps}
        versions: dict[str, str] = {}
        for decision in self.trials:
            status = self.snapshot.status(decision.pin)
            if status and status.trial:
                versions.update(status.trial.versions)
        return versions

    @cached_property
    def lifted_entries(self) -> list[Entry]:
        """The lines that those drops change."""
        entries = []
        for decision in self.trials:
            assert decision.edit
            entries += [entry for entry in decision.pin.entries if decision.edit.changes(entry)]
        return entries

    @property
    def lifted_caps(self) -> list[Value]:
        values = dict.fromkeys(entry.line.value for entry in self.lifted_entries)
        return [value for value in values if not value.bare]

    @cached_property
    def edited(self) -> list[Decision]:
        """The decisions that change a file. A drop on trial does so only in its own draft."""
        edited = [decision for decision in self.decisions if decision.edit]
        if self.is_trial:
            return edited
        return [decision for decision in edited if decision.reason is not Reason.ON_TRIAL]

    @cached_property
    def sources(self) -> list[TrackedFile]:
        return list(dict.fromkeys(source for decision in self.edited for source in decision.sources))

    @cached_property
    def diff(self) -> str:
        return "".join(change.diff for change in self.changes)

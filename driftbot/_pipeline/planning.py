"""From a snapshot to a plan: the policy decides, the install check objects, and the edits are worked out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, field

from driftbot._config.schema import InstallCheck
from driftbot._pins.pin import Pin
from driftbot._policy.changes import changes_of
from driftbot._policy.decisions import Decision
from driftbot._policy.differences import findings_of
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import Refusal
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.table import decide
from driftbot._session import Session
from driftbot._util.errors import DriftbotError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._watcher.revisions import Revision

if TYPE_CHECKING:
    from driftbot._pipeline.lock_files import LockFiles
    from driftbot._pipeline.lock_renewals import LockRenewals
    from driftbot._pipeline.splitting import PullRequestSlot
    from driftbot._policy.hold_plans import Caps
    from driftbot._policy.locks import Renewal


class Planner(Struct, frozen=True):
    """Makes plans from what the watcher has read."""

    session: Session
    only_guards: bool = False
    """Whether the install check only holds edits back, and looks for no faults in the lists as they are."""
    base_of: Callable[[Snapshot], Revision] | None = None
    """Gives the repository that a snapshot was read from. Without it, locks are not looked at."""
    _renewals: "dict[tuple[str, str], LockRenewals]" = field(default_factory=dict)
    _lock_files: "dict[Revision, LockFiles]" = field(default_factory=dict)

    def plan(self, snapshot: Snapshot, refusals: Sequence[Refusal] = ()) -> Plan:
        try:
            plan = self._plan(snapshot, refusals)
            renewals = self._renewals_for(snapshot)
            if renewals is None:
                return plan
            from driftbot._pipeline.locking import lockable

            return lockable(plan, renewals)
        except DriftbotError as error:
            return self.failed(snapshot, error)

    def split(self, plan: Plan, open_slots: Iterable["PullRequestSlot"] = ()) -> list[Plan]:
        """One plan for each pull request, each with the locks that its own edits concern."""
        from driftbot._pipeline.locking import with_locks
        from driftbot._pipeline.splitting import split

        parts = split(plan, open_slots)
        renewals = self._renewals_for(plan.snapshot)
        return [with_locks(part, renewals) for part in parts] if renewals else parts

    def locks_with(self, snapshot: Snapshot, caps: "Caps") -> "Renewal":
        from driftbot._policy.locks import Renewal

        renewals = self._renewals_for(snapshot)
        return renewals.of_changes(caps.changes, caps.pins) if renewals else Renewal()

    def _renewals_for(self, snapshot: Snapshot) -> "LockRenewals | None":
        if self.base_of is None or snapshot.errors or self.session.is_offline:
            return None
        from driftbot._pipeline.lock_files import LockFiles
        from driftbot._pipeline.lock_renewals import LockRenewals

        key = snapshot.watch.name, snapshot.base
        if key not in self._renewals:
            base = self.base_of(snapshot)
            files = self._lock_files.setdefault(base, LockFiles(base))
            self._renewals[key] = LockRenewals(self.session, snapshot, files)
        return self._renewals[key]

    def failed(self, snapshot: Snapshot, error: DriftbotError) -> Plan:
        """The plan of a watch that needed something which could not be read: it changes nothing."""
        return self._plan(replace(snapshot, errors=(*snapshot.errors, explain(error))), ())

    def _plan(self, snapshot: Snapshot, refusals: Sequence[Refusal]) -> Plan:
        check = snapshot.watch.install_check
        if check and not snapshot.errors:
            plan = self._checked(snapshot, check, refusals)
        else:
            plan = self._keeping_extras(self._decided(snapshot, {}, refusals))
        findings = [*findings_of(plan.snapshot, plan.decisions), *plan.findings]
        findings = [finding for finding in findings if not (finding.pin and finding.pin.is_ignored)]
        return replace(plan, findings=findings, changes=changes_of(plan.edited))

    def _decided(
        self, snapshot: Snapshot, repairs: Mapping[Pin, Decision], refusals: Sequence[Refusal]
    ) -> Plan:
        """A plan with only its decisions."""
        return Plan(snapshot, decide(snapshot, repairs, refusals), findings=(), changes=())

    def _keeping_extras(self, plan: Plan) -> Plan:
        if self.session.is_offline or not any(d.lifts_a_pin_with_extras for d in plan.decisions):
            return plan
        from driftbot._checks.lost_extras import keeping_extras

        return replace(plan, decisions=keeping_extras(self.session, plan.snapshot, plan.decisions))

    def _checked(self, snapshot: Snapshot, check: InstallCheck, refusals: Sequence[Refusal]) -> Plan:
        """A plan with the decisions that pass the install check, and with that check's findings."""
        from driftbot._checks.checked_lists import check_lists
        from driftbot._checks.edit_groups import only_together
        from driftbot._checks.findings import install_findings
        from driftbot._checks.guard import guarded
        from driftbot._checks.likely_findings import likely_findings
        from driftbot._checks.repair import find_repairs

        checked = check_lists(self.session, snapshot, check)
        held: dict[Pin, Decision] = {}
        while True:
            repairs = find_repairs(checked, held)
            plan = self._decided(snapshot, repairs.decisions | held, refusals)
            plan = replace(plan, decisions=guarded(checked, plan.decisions))
            # Other repairs may have counted on one that is refused or held back, so they are found again.
            stopped = repairs.stopped_in(plan.decisions)
            if not stopped:
                break
            held |= stopped
        if self.only_guards:
            return plan
        if snapshot.watch.pull_request.per == "package":
            plan = replace(plan, together=only_together(checked, plan.edited, repairs.companions))
        findings = list(install_findings(checked))
        if snapshot.auto.pythons:
            findings = likely_findings(checked, findings)
        return replace(plan, findings=findings)

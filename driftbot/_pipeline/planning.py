"""From a snapshot to a plan: the policy decides, the install check objects, and the edits are worked out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from driftbot._checks.findings import install_findings
from driftbot._checks.guard import guarded
from driftbot._checks.installer import Installers
from driftbot._checks.repair import repairs
from driftbot._checks.survey import take_survey
from driftbot._formats.changes import apply_edits
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Origin
from driftbot._pins.pin import Pin
from driftbot._policy.decisions import Decision
from driftbot._policy.differences import findings_of
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import Refusal
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.table import decide, origins_in_doubt
from driftbot._util.errors import DriftbotError
from driftbot._util.safe_text import explain


@dataclass(frozen=True)
class Planner:
    """Makes plans. What costs a request, it reads only when a decision turns on it."""

    baseline: Callable[[Snapshot, Origin], Listing | None]
    """Gives a source as it was at the commit in a `Source:` line."""
    installers: Installers

    def plan(self, snapshot: Snapshot, refusals: Sequence[Refusal] = ()) -> Plan:
        try:
            return self._plan(snapshot, refusals)
        except DriftbotError as error:
            return self.failed(snapshot, error)

    def failed(self, snapshot: Snapshot, error: DriftbotError) -> Plan:
        """The plan of a watch that needed something which could not be read: it changes nothing."""
        return self._plan(replace(snapshot, errors=(*snapshot.errors, explain(error))), ())

    def _plan(self, snapshot: Snapshot, refusals: Sequence[Refusal]) -> Plan:
        check = snapshot.watch.install_check
        if check and not snapshot.errors:
            survey = take_survey(snapshot, check, self.installers.installer(check))
            repaired = repairs(survey, self.installers.installer(check, transitive=True))
            decisions = guarded(survey, self._decide(snapshot, repaired, refusals))
            findings = [*findings_of(snapshot, decisions), *install_findings(survey)]
        else:
            decisions = self._decide(snapshot, {}, refusals)
            findings = list(findings_of(snapshot, decisions))
        edits = [(decision.target.listing, decision.edit) for decision in decisions if decision.edit]
        return Plan(snapshot, decisions, findings, apply_edits(edits))

    def _decide(
        self, snapshot: Snapshot, repaired: Mapping[Pin, Decision], refusals: Sequence[Refusal]
    ) -> list[Decision]:
        decisions = decide(snapshot, repaired, refusals)
        origins = origins_in_doubt(snapshot, decisions)
        if not origins:
            return decisions
        baselines = {origin: self.baseline(snapshot, origin) for origin in origins}
        return decide(replace(snapshot, baselines=baselines), repaired, refusals)

"""Watcher, policy, edits: the one path that `plan`, `apply`, `run` and `serve` share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from driftbot._errors import DriftbotError
from driftbot._policy.findings import findings_of
from driftbot._policy.refusals import Refusal
from driftbot._policy.results import Decision, Finding
from driftbot._policy.snapshot import Snapshot, Tracked
from driftbot._policy.table import decide
from driftbot._requirements.edits import FileChange, apply_edits
from driftbot._text import explain
from driftbot._watcher.watcher import Watcher


@dataclass(frozen=True)
class Plan:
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


def make_plan(snapshot: Snapshot, watcher: Watcher, refusals: Sequence[Refusal] = ()) -> Plan:
    try:
        return _plan(snapshot, watcher, refusals)
    except DriftbotError as error:
        return failed(snapshot, watcher, error)


def failed(snapshot: Snapshot, watcher: Watcher, error: DriftbotError) -> Plan:
    """The plan of a watch that needed something which could not be read: it changes nothing."""
    return _plan(replace(snapshot, errors=(*snapshot.errors, explain(error))), watcher, ())


def _plan(snapshot: Snapshot, watcher: Watcher, refusals: Sequence[Refusal]) -> Plan:
    if (check := snapshot.watch.install_check) and not snapshot.errors:
        from driftbot._policy.install_check import guarded, install_findings, survey
        from driftbot._policy.repair import repairs

        found = survey(snapshot, check, watcher.indexes.installer(check))
        mended = repairs(found, watcher.indexes.installer(check, transitive=True))
        decisions = guarded(found, _decide(snapshot, watcher, mended, refusals))
        findings = [*findings_of(snapshot, decisions), *install_findings(found)]
    else:
        decisions = _decide(snapshot, watcher, {}, refusals)
        findings = list(findings_of(snapshot, decisions))
    edits = [decision.edit for decision in decisions if decision.edit]
    return Plan(
        snapshot, decisions, findings, apply_edits(snapshot.target.listing, edits) if snapshot.target else ()
    )


def _decide(
    snapshot: Snapshot, watcher: Watcher, repairs: dict[str, Decision], refusals: Sequence[Refusal]
) -> list[Decision]:
    decisions = decide(snapshot, repairs, refusals)
    # An old commit costs a fetch, so it is read only where it could change the decision.
    doubtful = (d.package for d in decisions if d.reason in ("would-downgrade", "refused"))
    origins = set(filter(None, (snapshot.rules[package].copied_from for package in doubtful)))
    if not origins:
        return decisions
    baselines = {origin: watcher.baseline(snapshot, origin) for origin in origins}
    return decide(replace(snapshot, baselines=baselines), repairs, refusals)

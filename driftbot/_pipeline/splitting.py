"""From the plan of a whole watch to one plan for each of its pull requests. No I/O."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from driftbot._config.schema import PullRequest
from driftbot._policy.changes import changes_of
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Finding
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._util.records import replace


class PullRequestSlot(NamedTuple):
    """Which of a watch's pull requests something belongs to."""

    branch: str
    package: str | None = None
    is_trial: bool = False


def shared_slot(snapshot: Snapshot) -> PullRequestSlot:
    """The pull request for the whole watch.

    With one for each package, nothing is offered in it, but its usual branch remembers earlier refusals.
    """
    if snapshot.watch.pull_request.per == "package":
        return PullRequestSlot(replace(snapshot.watch, pull_request=PullRequest()).branch_for(snapshot.base))
    return PullRequestSlot(snapshot.watch.branch_for(snapshot.base))


def package_slot(snapshot: Snapshot, package: str) -> PullRequestSlot:
    """The package's own pull request. With one for the whole watch, it only remembers earlier refusals."""
    watch = snapshot.watch
    if watch.pull_request.per != "package":
        watch = replace(watch, pull_request=PullRequest(per="package"))
    return PullRequestSlot(watch.branch_for(snapshot.base, package), package)


def split(plan: Plan, open_slots: Iterable[PullRequestSlot] = ()) -> list[Plan]:
    """Each decision and finding goes to exactly one of the plans.

    Each of `open_slots` gets a plan too, an empty one if its pull request is no longer wanted.
    They come in the order in which they take a free place: ready edits, then trials, the oldest cap first.
    """
    snapshot = plan.snapshot
    if snapshot.errors:
        return [plan]
    open_slots = list(open_slots)
    shared = shared_slot(snapshot)
    per_package = snapshot.watch.pull_request.per == "package"
    by_package = _package_slots(plan, open_slots) if per_package else {}
    decisions: dict[PullRequestSlot, list[Decision]] = {}
    for decision in plan.decisions:
        if decision.reason is Reason.ON_TRIAL:
            branch = snapshot.watch.trial_branch_for(snapshot.base, decision.package)
            slot = PullRequestSlot(branch, decision.package, is_trial=True)
        else:
            slot = by_package.get(decision.package, shared)
        decisions.setdefault(slot, []).append(decision)
    findings: dict[PullRequestSlot, list[Finding]] = {}
    for finding in plan.findings:
        findings.setdefault(by_package.get(finding.package, shared), []).append(finding)
    # One branch has one pull request, so an open one on a branch that is wanted is taken over.
    slots = {slot.branch: slot for slot in (*open_slots, *findings, *decisions)}
    if not (per_package and slots):
        slots.setdefault(shared.branch, shared)

    if not per_package and list(slots.values()) == [shared]:
        return [plan]

    def turn(slot: PullRequestSlot) -> tuple[bool, bool, date, PullRequestSlot]:
        since = _oldest_cap(snapshot, decisions.get(slot, [])) if slot.is_trial else date.max
        return per_package and slot == shared, slot.is_trial, since, slot

    ordered = sorted(slots.values(), key=turn)
    return [_part(plan, slot, decisions.get(slot, []), findings.get(slot, [])) for slot in ordered]


def _oldest_cap(snapshot: Snapshot, decisions: Iterable[Decision]) -> date:
    statuses = (snapshot.status(decision.pin) for decision in decisions)
    return min((status.since for status in statuses if status and status.since), default=date.max)


def _package_slots(plan: Plan, open_slots: Iterable[PullRequestSlot]) -> dict[str, PullRequestSlot]:
    """The pull request of each package that has one, needs one, or has had its edit refused."""
    snapshot = plan.snapshot
    names = {slot.package: slot.package for slot in open_slots if slot.package and not slot.is_trial}
    names |= {d.package: d.package for d in plan.decisions if d.reason is Reason.REFUSED}
    names |= _group_names(plan)
    return {package: package_slot(snapshot, name) for package, name in names.items()}


def _group_names(plan: Plan) -> Mapping[str, str]:
    """For each edited package, the first in the alphabet of those that it only installs together with."""
    groups = {decision.package: {decision.package} for decision in plan.edited}
    for together in plan.together:
        joined = {member for package in together for member in groups.get(package, ())}
        groups |= dict.fromkeys(joined, joined)
    return {package: min(group) for package, group in groups.items()}


def _part(plan: Plan, slot: PullRequestSlot, decisions: list[Decision], findings: list[Finding]) -> Plan:
    return Plan(
        plan.snapshot,
        decisions,
        findings,
        changes_of(decisions),
        branch_name=slot.branch,
        package=slot.package,
        is_trial=slot.is_trial,
        split_from=plan,
    )

"""Adds the locks to a plan, and holds back the edits with which a lock cannot be made."""

from collections.abc import Iterable, Sequence

from driftbot._pins.pin import Pin
from driftbot._pipeline.lock_renewals import LockRenewals
from driftbot._pipeline.splitting import split
from driftbot._policy.changes import changes_of
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.locks import (
    LockLeftStale,
    NoTrialWithStaleLock,
    Renewal,
    StaleLock,
    ToolFailed,
    UnsolvableLock,
    changed_locks,
)
from driftbot._policy.plan import Plan
from driftbot._session import side_by_side
from driftbot._util.records import replace

_AT_ONCE = 4


def lockable(plan: Plan, renewals: LockRenewals) -> Plan:
    """A whole watch's plan, such that it and each of its pull requests can be locked."""
    plan = _with_held(plan, _to_blame(plan.edited, renewals))
    plan = _with_joined_packages(plan, renewals)
    findings = []
    held: dict[Pin, Decision] = {}
    parts = [part for part in split(plan) if part.changes]
    for part, renewal in zip(parts, _renewed(parts, renewals), strict=True):
        findings += [stale_lock_finding(part, stale) for stale in renewal.stale]
        if renewal.obstacle:
            held |= _held(part.edited, renewal)
        elif renewal.stale and part.is_trial:
            held |= _trial_held(part.edited, renewal.stale[0])
    plan = _with_held(plan, held)
    return with_locks(replace(plan, findings=[*plan.findings, *findings]), renewals)


def with_locks(plan: Plan, renewals: LockRenewals) -> Plan:
    """The plan with the locks that its edits concern."""
    if plan.locks or plan.stale_locks:
        return plan
    renewal = renewals.of(plan.edited)
    changes = [*plan.changes, *changed_locks(renewal.renewed)]
    return replace(plan, changes=tuple(changes), locks=renewal.renewed, stale_locks=renewal.stale)


def _renewed(parts: Sequence[Plan], renewals: LockRenewals) -> list[Renewal]:
    return side_by_side(lambda part: renewals.of(part.edited), parts, _AT_ONCE)


def _with_held(plan: Plan, held: dict[Pin, Decision]) -> Plan:
    if not held:
        return plan
    plan = replace(plan, decisions=[held.get(decision.pin, decision) for decision in plan.decisions])
    return replace(plan, changes=changes_of(plan.edited))


def _held(edited: Iterable[Decision], renewal: Renewal) -> dict[Pin, Decision]:
    assert renewal.obstacle
    reason = Reason.WOULD_BREAK if isinstance(renewal.obstacle, UnsolvableLock) else Reason.WAITING
    return {decision.pin: decision.held(reason, renewal.obstacle) for decision in edited}


def _trial_held(edited: Iterable[Decision], stale: StaleLock) -> dict[Pin, Decision]:
    # A tool's failure may pass, and `unknown` leaves an open trial as it is.
    reason = Reason.UNKNOWN if isinstance(stale.why, ToolFailed) else Reason.UNSUPPORTED
    return {decision.pin: decision.held(reason, NoTrialWithStaleLock(stale.path)) for decision in edited}


def _to_blame(edited: Sequence[Decision], renewals: LockRenewals) -> dict[Pin, Decision]:
    """The edits without which the others can be locked. A package's places go together."""
    whole = renewals.of(edited)
    if not whole.obstacle:
        return {}

    def of(packages: Iterable[str]) -> list[Decision]:
        return [decision for decision in edited if decision.package in packages]

    packages = list(dict.fromkeys(decision.package for decision in edited))
    fine = [package for package in packages if not renewals.of(of([package])).obstacle]
    if renewals.of(of(fine)).obstacle:
        fine = []
    # One that fails alone may need another, so each is tried with those that are fine, and then in pairs.
    left = [package for package in packages if package not in fine]
    groups = [[package] for package in left]
    groups += [[one, other] for one in left for other in left if one < other][: 2 * len(packages)]
    for group in groups:
        if not set(group) & set(fine) and not renewals.of(of([*fine, *group])).obstacle:
            fine += group
    held: dict[Pin, Decision] = {}
    for package in packages:
        if package not in fine:
            with_it = renewals.of(of([*fine, package]))
            held |= _held(of([package]), with_it if with_it.obstacle else whole)
    return held


def _with_joined_packages(plan: Plan, renewals: LockRenewals) -> Plan:
    """Packages whose edits can be locked together, and not each alone, share a pull request."""
    parts = [part for part in split(plan) if part.changes and not part.is_trial]
    outcomes = _renewed(parts, renewals)
    unsolved = [part for part, renewal in zip(parts, outcomes, strict=True) if renewal.obstacle]
    if not unsolved:
        return plan
    edited = [decision for part in unsolved for decision in part.edited]
    if renewals.of(edited).obstacle:
        edited = plan.edited
    return replace(plan, together=[*plan.together, frozenset(decision.package for decision in edited)])


def stale_lock_finding(part: Plan, stale: StaleLock) -> Finding:
    decision = next((edit for edit in part.edited if edit.package in stale.packages), part.edited[0])
    fact = LockLeftStale(stale.path, stale.command, stale.why)
    return Finding(FindingKind.STALE_LOCK, decision.package, part.snapshot.where, (), fact, decision.pin)

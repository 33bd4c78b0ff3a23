"""What should happen next to one pull request. No I/O."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from driftbot._policy import holdups
from driftbot._policy.breakage import HoldEnded, HoldWaits
from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._policy.verdict import Status, TrialRecord, Verdict
from driftbot._report.result import Outcome
from driftbot._util.fact import Why
from driftbot._util.records import replace
from driftbot._writer import trials
from driftbot._writer.marker import changes_for, files_digest, lacks_signoff, pins_digest
from driftbot._writer.state import Ending, Ours, State

_BOUNCES = 3


class Step(NamedTuple):
    """What to do next, and why something that the plan wants is held back."""

    outcome: Outcome
    why: Why | None = None
    stuck: bool = False
    """Nothing moves until a person acts."""
    trial: TrialRecord | None = None
    """What the marker is to say of the draft from now on, where that changes without a commit."""

    @property
    def marks_ready(self) -> bool:
        return self.outcome is Outcome.UPDATED and self.trial is not None

    @property
    def needs_commit(self) -> bool:
        return self.outcome in (Outcome.OPENED, Outcome.UPDATED) and not self.marks_ready

    @property
    def writes(self) -> bool:
        return self.outcome.is_write or self.trial is not None


class TrialEvidence(NamedTuple):
    """What has been read of CI for a trial."""

    verdict: Verdict | None = None
    """That on its open draft, unless it has passed before."""
    testing_jobs: Sequence[str] = ()
    """The jobs that look as if they would test it. They are read only where none has."""


def next_step(plan: Plan, state: State, ci: TrialEvidence, now: datetime) -> Step:
    """The first case that fits wins. A watch whose reads have failed never gets here."""
    if obstacle := _obstacle(plan, state):
        return Step(Outcome.BLOCKED, obstacle, stuck=True)
    if unknown := _unknown(plan, state):
        return Step(Outcome.UNCHANGED, holdups.CannotBeTold(unknown))
    refused = tuple((d.package, d.detail) for d in plan.decisions if d.reason is Reason.REFUSED)
    held = holdups.Refused(refused) if refused else None
    if not plan.changes:
        if state.open:
            ending = plan.hold.ending if plan.hold else None
            return Step(Outcome.CLOSED, HoldEnded(ending) if ending else held)
        return Step(Outcome.REFUSED if refused else Outcome.NONE, held)
    if state.open is None:
        waiting = _bounced_too_often(plan, state) or _resting_trial(plan, state, ci, now)
        return waiting or Step(Outcome.OPENED, held)
    if ci.verdict and plan.hold:
        return _hold_step(plan, state, ci.verdict, now)
    if ci.verdict:
        return _trial_step(plan, state, ci, now)
    return Step(Outcome.UNCHANGED if _is_current(plan, state) else Outcome.UPDATED, held)


def last_try(state: State) -> Ours | None:
    """The trial's latest draft, if driftbot or another bot closed it and nobody has asked for it again."""
    if state.open or not state.finished:
        return None
    ours, ending = state.finished[-1]
    trial = ours.marker.trial
    if trial is None or trial.passed or ours.pull.has_label(RETRY_LABEL):
        return None
    has_closed_itself = ending is Ending.WITHDRAWN and trial.is_over
    return ours if has_closed_itself or ending is Ending.BOUNCED else None


def _unknown(plan: Plan, state: State) -> tuple[str, ...]:
    """The packages and files of the open pull request that could not be decided or read in this run."""
    if state.open is None:
        return ()
    packages = [d.package for d in state.offered(plan.whole.decisions) if d.reason is Reason.UNKNOWN]
    marker = state.open.marker
    needed = [*(change.file for change in marker.changes), *marker.aligned_with]
    files = [file for file in needed if file in plan.snapshot.unreadable]
    return tuple(dict.fromkeys((*packages, *files)))


def _trial_step(plan: Plan, state: State, ci: TrialEvidence, now: datetime) -> Step:
    assert state.open and state.open.marker.trial and state.branch and ci.verdict
    marker, trial, verdict = state.open.marker, state.open.marker.trial, ci.verdict
    package, versions = plan.package or "", plan.trial_versions
    if verdict.status is Status.FAILED:
        # A failed trial does not follow the base, since each commit would run the checks again.
        outdated = marker.commit not in state.branch.tips
    else:
        outdated = not _is_current(plan, state)
    if outdated:
        return Step(Outcome.UPDATED)
    if verdict.status is Status.PASSED:
        return Step(Outcome.UPDATED, trial=replace(trial, passed=state.branch.head, verdict=verdict))
    # A person who reopens a draft wants it open.
    if plan.snapshot.watch.auto and not marker.withdrawn and trials.is_over(trial, verdict, now):
        ended = replace(trial, verdict=verdict, is_over=True, installed_by=tuple(ci.testing_jobs))
        return Step(Outcome.CLOSED, _rest(plan, state.open.pull.number, ended, ci), trial=ended)
    if trials.is_due_again(trial, versions, now):
        return Step(Outcome.UPDATED)
    return _waiting(trial, holdups.DraftWaits(verdict, package, trials.next_try(trial, versions)), now)


def _hold_step(plan: Plan, state: State, verdict: Verdict, now: datetime) -> Step:
    """The plan has already drawn its conclusion from the verdict: other caps, or the same."""
    assert plan.hold and state.open and state.open.marker.trial and state.branch
    trial = state.open.marker.trial
    if not _is_current(plan, state):
        return Step(Outcome.UPDATED)
    if plan.hold.may_be_flaky:
        changed = None if verdict == trial.verdict else replace(trial, verdict=verdict)
        return Step(Outcome.UNCHANGED, HoldWaits(verdict, plan.hold.breakage), stuck=True, trial=changed)
    if verdict.status is Status.PASSED:
        return Step(Outcome.UPDATED, trial=replace(trial, passed=state.branch.head, verdict=verdict))
    step = _waiting(trial, HoldWaits(verdict, plan.hold.breakage), now)
    return step._replace(stuck=step.stuck or verdict.status is Status.FAILED)


def _waiting(trial: TrialRecord, why: holdups.DraftWaits | HoldWaits, now: datetime) -> Step:
    kept = trials.verdict_to_keep(trial, why.verdict, now)
    changed = None if kept == trial.verdict else replace(trial, verdict=kept)
    return Step(Outcome.UNCHANGED, why, trials.needs_a_person(trial, why.verdict, now), changed)


def _resting_trial(plan: Plan, state: State, ci: TrialEvidence, now: datetime) -> Step | None:
    """The step if a new draft would be another try, and none is due."""
    last = last_try(state)
    if not (plan.is_trial and last and last.marker.trial):
        return None
    why = _rest(plan, last.pull.number, last.marker.trial, ci)
    pause = trials.BETWEEN_QUIET_TRIES if why.verdict else trials.BETWEEN_TRIES
    if why.next_try.day and now - last.marker.trial.started >= pause:
        return None
    return Step(Outcome.NONE, why)


def _rest(plan: Plan, number: int, trial: TrialRecord, ci: TrialEvidence) -> holdups.TrialRests:
    verdict = trial.verdict if trial.is_over else None
    if verdict is None:
        when = trials.next_try(trial, plan.trial_versions)
    elif verdict.status is Status.FAILED:
        when = trials.next_try(trial, plan.trial_versions, trials.BETWEEN_QUIET_TRIES)
    elif set(ci.testing_jobs) - set(trial.installed_by):
        when = holdups.NextTry(day=(trial.started + trials.BETWEEN_QUIET_TRIES).date())
    else:
        when = holdups.NextTry()
    return holdups.TrialRests(number, plan.package or "", verdict, when)


def _obstacle(plan: Plan, state: State) -> Why | None:
    """Why the branch is not ours to write."""
    name, is_open = plan.branch, state.open is not None
    if state.branch and state.branch.orphaned:
        return holdups.OrphanedCommits(name, is_open)
    if state.branch and state.branch.foreign:
        return holdups.ForeignCommit(name, state.branch.foreign[0], is_open)
    if state.stranger:
        return holdups.ForeignPull(name, state.stranger.number)
    if state.open and state.open.marker.watch != plan.snapshot.watch.name:
        return holdups.ForeignPull(name, state.open.pull.number, state.open.marker.watch)
    return None


def _bounced_too_often(plan: Plan, state: State) -> Step | None:
    """The step if another bot keeps closing this very change."""
    pins = pins_digest(plan)
    latest = state.finished[-_BOUNCES:]
    bounced = [ours for ours, ending in latest if ending is Ending.BOUNCED and ours.marker.pins == pins]
    if len(bounced) < _BOUNCES:
        return None
    return Step(Outcome.BLOCKED, holdups.Bounced(_BOUNCES, bounced[-1].pull.number), stuck=True)


def _is_current(plan: Plan, state: State) -> bool:
    """Whether the open pull request offers the plan's pins, in files that the base has not changed since."""
    if not (state.open and state.branch):
        return False
    marker = state.open.marker
    if marker.commit not in state.branch.tips:
        return False
    if state.branch.rebases_wrongly and not marker.no_rebase:
        return False
    if state.branch.message and lacks_signoff(plan, state.branch.message):
        return False
    # A refusal covers only the conditions in the marker, so those must be the ones that a person saw.
    for stored, wanted in zip(marker.changes, changes_for(plan), strict=False):
        if stored.until is not None and stored.until != wanted.until:
            return False
    if any(lock.path in marker.stale_locks for lock in plan.locks):
        return False
    return marker.pins == pins_digest(plan) and marker.files == files_digest(plan)

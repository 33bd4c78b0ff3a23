"""What only the writer knows of a pull request, in words for the top of its body."""

from collections.abc import Sequence

from driftbot._policy.holdups import DraftWaits
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL, Change
from driftbot._policy.verdict import Status, TrialRecord
from driftbot._report import sentences
from driftbot._report.markup import code, prose
from driftbot._report.proposal.drafts import APPROVE, call_for_help, error_block, some_names
from driftbot._report.proposal.hold import hold_notes
from driftbot._util.fact import Why
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import shorten

_MOST_ITEMS = 5
_DO_NOT_REBASE = (
    "> **Do not rebase this pull request: merge or squash it.** driftbot could not rewrite the branch, as "
    'happens where force pushes are forbidden. It still holds earlier commits, which "Rebase and merge" '
    "would land too."
)


def with_notes(body: str, plan: Plan, trial: TrialRecord | None, *, no_rebase: bool) -> str:
    notes = []
    if trial and plan.hold:
        notes = hold_notes(plan, plan.hold, trial)
    elif trial:
        notes = _trial_notes(trial, plan)
    if no_rebase:
        notes.append(_DO_NOT_REBASE)
    return "\n\n".join((*notes, body))


def _trial_notes(trial: TrialRecord, plan: Plan) -> list[str]:
    verdict, package = trial.verdict, plan.package or ""
    if trial.passed:
        passed = f"> **The trial passed:** {_proof(trial, package)}."
        is_all_told = verdict and verdict.versions and len(trial.versions) == 1
        return [passed if is_all_told else f"{passed} {_tried(trial)}"]
    if verdict and verdict.status is Status.FAILED:
        again = "It stays a draft, and runs again after a new release, at most once a week."
        failed = f"> **The trial failed** in {some_names(verdict.names)}. {again} {_tried(trial)}"
        return [failed, *error_block(verdict)]
    if verdict:
        return [f"{call_for_help(DraftWaits(verdict, package))} {_tried(trial)}"]
    failing = "it stays a draft and runs again after a new release, at most once a week"
    if plan.snapshot.watch.auto:
        failing = "it closes itself"
    waiting = (
        f"> **This is a trial of {code(package)} without its cap, and needs no review yet.** driftbot marks "
        f"it ready once a job has installed the new release and CI has passed. If it fails, {failing}."
    )
    return [f"{waiting} {_tried(trial)} {APPROVE}"]


def _proof(trial: TrialRecord, package: str) -> str:
    verdict, commit = trial.verdict, code(trial.passed[:SHORT_COMMIT])
    if verdict is None:
        return f"its checks succeeded on {commit}"
    names = some_names(verdict.names)
    if verdict.versions:
        releases = some_names([f"{package} {version}" for version in verdict.versions])
        return f"{names} installed {releases} and passed on {commit}"
    unseen = f"No log shows {code(package)}"
    if verdict.lacks_permission:
        unseen = "The logs cannot be read without the permission Actions: read"
    return f"{names} succeeded on {commit}. {unseen}, so {code('trial.checks')} decided"


def _tried(trial: TrialRecord) -> str:
    releases = some_names([f"{package} {version}" for package, version in trial.versions.items()])
    return f"Versions tried (the newest releases on {trial.started:%Y-%m-%d}): {releases}."


def closing_note(trial: TrialRecord, why: Why) -> str:
    """For a trial that closes itself."""
    assert trial.verdict
    note = (
        f"> **Closed by driftbot, and the cap stays:** {prose(sentences.describe(why))}. {_tried(trial)} "
        f"To have it run again now, label this {code(RETRY_LABEL)}."
    )
    return "\n\n".join((note, *error_block(trial.verdict)))


def withdrawal_note(changes: Sequence[Change], plan: Plan) -> str:
    """Why each of the changes is no longer offered."""
    details = {(d.package, d.file): sentences.describe(d.detail) for d in plan.whole.decisions}
    # The changes of a watch with one file name none.
    details |= {(d.package, ""): sentences.describe(d.detail) for d in plan.whole.decisions}
    wanted = {decision.package for decision in (*plan.whole.edited, *plan.whole.trials)}
    elsewhere = wanted - {decision.package for decision in plan.decisions}
    lines = []
    for change in changes:
        detail = details.get((change.package, change.file), "not listed now")
        if change.package in elsewhere:
            detail = "it goes with another pull request now"
        lines.append(f"> - {code(change.package)}: {prose(shorten(detail, 150))}")
    reasons = list(dict.fromkeys(lines))[:_MOST_ITEMS]
    return "\n".join(("> **Withdrawn by driftbot:** these edits are no longer wanted here.", *reasons))


def blocked_comment(held: str) -> str:
    return f"driftbot will neither update nor close this pull request: {prose(held)}."

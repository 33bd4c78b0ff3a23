"""What only the writer knows of a pull request, in words for the top of its body."""

from collections.abc import Sequence

from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._report.markup import code, prose
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed
from driftbot._writer.marker import Marker, TrialRecord

_MOST_ITEMS = 5
_DO_NOT_REBASE = (
    "> **Do not rebase this pull request: merge or squash it.** driftbot could not rewrite the branch, as "
    'happens where force pushes are forbidden. It still holds earlier commits, which "Rebase and merge" '
    "would land too."
)


def with_notes(body: str, marker: Marker, plan: Plan) -> str:
    notes = []
    if marker.no_rebase:
        notes.append(_DO_NOT_REBASE)
    if marker.trial and plan.snapshot.watch.trial:
        notes.append(_trial_note(marker.trial, plan.snapshot.watch.trial.checks))
    return "\n\n".join((*notes, body))


def _trial_note(trial: TrialRecord, globs: Sequence[str]) -> str:
    checks = _some(globs)
    releases = _some([f"{package} {version}" for package, version in trial.versions.items()])
    tried = f"Versions tried (the newest releases on {trial.started:%Y-%m-%d}): {releases}."
    if trial.passed:
        return f"> **The trial passed:** {checks} succeeded on {code(trial.passed[:12])}. {tried}"
    return (
        f"> **This is a trial, and needs no review yet.** driftbot marks it ready when it passes {checks}. "
        f"If it fails, it stays a draft and runs again after a new release, at most once a week. {tried}"
    )


def withdrawal_note(marker: Marker, plan: Plan) -> str:
    """Why each of the changes in `marker` is no longer offered."""
    details = {(d.package, d.file): sentences.describe(d.detail) for d in plan.whole.decisions}
    # The changes of a watch with one file name none.
    details |= {(d.package, ""): sentences.describe(d.detail) for d in plan.whole.decisions}
    wanted = {decision.package for decision in (*plan.whole.edited, *plan.whole.trials)}
    elsewhere = wanted - {decision.package for decision in plan.decisions}
    lines = []
    for change in marker.changes:
        detail = details.get((change.package, change.file), "not listed now")
        if change.package in elsewhere:
            detail = "it goes with another pull request now"
        lines.append(f"> - {code(change.package)}: {prose(shorten(detail, 150))}")
    reasons = list(dict.fromkeys(lines))[:_MOST_ITEMS]
    return "\n".join(("> **Withdrawn by driftbot:** these edits are no longer wanted here.", *reasons))


def _some(items: Sequence[str]) -> str:
    """A few of them, so that the note never crowds the marker out of the body."""
    shown = [code(shorten(item, 60)) for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        shown.append(f"{len(items) - _MOST_ITEMS} more")
    return listed(shown)

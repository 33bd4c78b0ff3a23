"""The opening of a pull request: what changes, why, and from which commit."""

from collections.abc import Iterator, Sequence
from datetime import date

from driftbot._pins.cells import Matrix, describe
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.highest import highest_by_package
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import WantedTrial
from driftbot._report import sentences
from driftbot._report.markup import code, prose
from driftbot._report.proposal.conditions import how_long, what_happened
from driftbot._report.proposal.edits import by_package, shown, steps
from driftbot._report.proposal.evidence import auto_evidence
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._report.proposal.provenance import provenance
from driftbot._report.proposal.verbs import Verb, verb_of
from driftbot._util.words import listed, some_of

_MOST_EDITS = 5
"""With the heading, a line that names the other edits and the source, they make ten lines."""
_MOST_NAMES = 3
_ONLY_CI = "Only CI can tell whether the pin is still needed, so this is a trial"


def opening(plan: Plan, server_url: str, today: date) -> Iterator[str]:
    groups = by_package(plan.edited)
    is_one_package = len({decision.package for decision in plan.edited}) == 1
    if plan.snapshot.watch.auto and is_one_package and len(groups) <= _MOST_EDITS:
        yield bullets(_what_why_and_proof(plan.snapshot, groups, server_url, today))
    else:
        yield bullets(_a_line_for_each(plan.snapshot, groups, server_url, today))
    yield provenance(plan)


def _what_why_and_proof(
    snapshot: Snapshot, groups: Sequence[Sequence[Decision]], server_url: str, today: date
) -> list[str]:
    """Nobody asked for this pull request, so three lines must make its case."""
    what = " ".join(_what(snapshot, group) for group in groups)
    chiefs = [_best_explained(snapshot, group) for group in groups]
    reasons = [reason for chief in chiefs for reason in _why(snapshot, chief, server_url, today)]
    why = " ".join(dict.fromkeys(reasons))
    proof = "No test was run, but the package index shows that whatever installs today still does."
    status = snapshot.status(chiefs[0].pin)
    if chiefs[0].reason is Reason.ON_TRIAL and status and status.trial:
        why = f"It holds back {_news(status.trial)} {why}".rstrip()
        proof = f"{_ONLY_CI}. It passes only if a job installs the new release and succeeds."
    return [what, f"**Why now:** {why}", f"**Proof:** {proof}"]


def _a_line_for_each(
    snapshot: Snapshot, groups: Sequence[Sequence[Decision]], server_url: str, today: date
) -> list[str]:
    items = []
    for group in groups[:_MOST_EDITS]:
        chief = _best_explained(snapshot, group)
        trial = [_trial(snapshot, chief)] if chief.reason is Reason.ON_TRIAL else []
        items.append(" ".join((_what(snapshot, group), *trial, *_why(snapshot, chief, server_url, today))))
    if rest := groups[_MOST_EDITS:]:
        names = some_of([code(group[0].package) for group in rest], MOST_ITEMS)
        items.append(f"Also, with the details below: {names}.")
    return items


def _best_explained(snapshot: Snapshot, group: Sequence[Decision]) -> Decision:
    """A place that only shares another's trial has no evidence of its own."""
    return next((decision for decision in group if any(auto_evidence(snapshot, decision))), group[0])


def _what(snapshot: Snapshot, group: Sequence[Decision]) -> str:
    first = group[0]
    sentence = f"**{verb_of(first).capitalize()}** {code(first.package)}"
    if any(decision.file != snapshot.watch.file for decision in group):
        sentence += f" in {some_of([code(decision.file) for decision in group], _MOST_NAMES)}"
    phrases = [phrase for decision in group for phrase in _values(decision, snapshot.matrix)]
    return f"{sentence}: {some_of(phrases, _MOST_NAMES)}." if phrases else f"{sentence}."


def _values(decision: Decision, matrix: Matrix) -> list[str]:
    if verb_of(decision) in (Verb.REMOVE, Verb.STOP_TRACKING):
        return []
    phrases = []
    for step in steps(decision, matrix):
        if step.changes and decision.pin.entries:
            phrase = f"{shown(step.before)} → {shown(step.after)}"
            is_everywhere = len(step.cells) == len(matrix)
            phrases.append(phrase if is_everywhere else f"{phrase} for Python {describe(step.cells, matrix)}")
    return phrases or _lines(decision)


def _lines(decision: Decision) -> list[str]:
    """The lines themselves, where they are new, or where the tested cells do not show what changes."""
    old = some_of([code(line) for line in decision.before if line not in decision.after], _MOST_NAMES)
    new = some_of([code(line) for line in decision.after if line not in decision.before], _MOST_NAMES)
    if old:
        return [f"{old} → {new or 'no line'}"]
    return [new] if new else []


def _why(snapshot: Snapshot, decision: Decision, server_url: str, today: date) -> Iterator[str]:
    yield from auto_evidence(snapshot, decision)
    status = snapshot.status(decision.pin)
    if status and decision.reason is Reason.CONDITION_MET:
        yield f"Its condition is met: {what_happened(status, server_url)}."
    elif decision.reason not in (Reason.LEFT_BEHIND, Reason.ON_TRIAL):
        yield _cause(snapshot, decision)
    is_dated = any(terms.inferred_from for terms in snapshot.rules[decision.pin].until)
    is_a_lift = decision.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL)
    if status and status.since and is_a_lift and not is_dated:
        yield f"The pin has stood for {how_long(status.since, today)}, since {status.since}."
    if reason := snapshot.rules[decision.pin].reason:
        lead = "It was pinned for this reason" if decision.action is Action.DROP else "Reason for the pin"
        yield f"{lead}: {prose(reason.rstrip('.'))}."


def _cause(snapshot: Snapshot, decision: Decision) -> str:
    sources = listed([code(source.name) for source in decision.sources])
    match decision.reason:
        case Reason.UPSTREAM_UNPINNED:
            return f"It follows {sources}, which no longer pins it."
        case Reason.UPSTREAM_ADDED:
            return f"This list mirrors {sources}, which has it."
        case Reason.UPSTREAM_REMOVED:
            return f"This list mirrors {sources}, which does not have it."
        case Reason.ALIGNED:
            return f"Its places move together, and {_highest(snapshot, decision.package)}."
        case Reason.DRIFTED if decision.edit and decision.edit.is_mirrored:
            return f"This list mirrors {sources}."
        case Reason.DRIFTED if verb_of(decision) is Verb.PIN:
            return f"It follows {sources}, which pins it."
        case Reason.DRIFTED:
            return f"It follows {sources}."
    return f"Why: {prose(sentences.describe(decision.detail))}."


def _highest(snapshot: Snapshot, package: str) -> str:
    highest = highest_by_package(snapshot)[package].values()
    return some_of(
        [f"{code(str(place))} has {code(str(version))}" for version, place in highest], _MOST_NAMES
    )


def _trial(snapshot: Snapshot, decision: Decision) -> str:
    status = snapshot.status(decision.pin)
    if status and status.trial:
        return f"{_ONLY_CI} with {_news(status.trial)}"
    return f"{_ONLY_CI}."


def _news(trial: WantedTrial) -> str:
    """Ends a sentence with the release to try, and tells what else makes it worth trying now."""
    package, version = trial.versions[0]
    for release in trial.news:
        if release.package == package:
            return f"{prose(str(release))}."
    tried = prose(f"{package} {version}")
    parents = some_of([prose(str(release)) for release in trial.news], _MOST_NAMES)
    return f"{tried}. What requires it has had a release since it broke CI: {parents}."

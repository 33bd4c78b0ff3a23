"""The opening of a pull request: what changes, why, and from which commit."""

from collections.abc import Iterator, Sequence
from datetime import date

from driftbot._pins.cells import Matrix, describe
from driftbot._pins.comments import Label, read_comment
from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._report.markup import code, file_url, link, prose
from driftbot._report.names import some_of, source_name
from driftbot._report.proposal.conditions import how_long, what_happened
from driftbot._report.proposal.edits import by_package, shown, steps
from driftbot._report.proposal.length import bullets
from driftbot._report.proposal.verbs import Verb, verb_of
from driftbot._util.words import listed

_MOST_EDITS = 5
"""With the heading, a line that counts the other edits and the source, they make ten lines."""
_MOST_NAMES = 3


def opening(plan: Plan, server_url: str, today: date) -> Iterator[str]:
    items = []
    for group in by_package(plan.edited):
        what = _what(plan.snapshot, group)
        items.append(" ".join((what, *_why(plan.snapshot, group[0], server_url, today))))
    yield bullets(items, _MOST_EDITS)
    if sources := [_source(plan, source) for source in _copied_from(plan)]:
        yield " ".join(sources[:_MOST_NAMES])


def _what(snapshot: Snapshot, group: Sequence[Decision]) -> str:
    first = group[0]
    sentence = f"**{verb_of(first).capitalize()}** {code(first.package)}"
    if any(decision.file != snapshot.watch.file for decision in group):
        sentence += f" in {some_of([code(decision.file) for decision in group], _MOST_NAMES)}"
    phrases = [phrase for decision in group for phrase in _values(decision, snapshot.matrix)]
    return f"{sentence}: {some_of(phrases, _MOST_NAMES)}." if phrases else f"{sentence}."


def _values(decision: Decision, matrix: Matrix) -> Iterator[str]:
    if verb_of(decision) is Verb.REMOVE:
        return
    for step in steps(decision, matrix):
        if step.changes:
            phrase = (
                f"{shown(step.before)} → {shown(step.after)}" if decision.pin.entries else shown(step.after)
            )
            is_everywhere = len(step.cells) == len(matrix)
            yield phrase if is_everywhere else f"{phrase} for Python {describe(step.cells, matrix)}"


def _why(snapshot: Snapshot, decision: Decision, server_url: str, today: date) -> Iterator[str]:
    status = snapshot.status(decision.pin)
    if status and decision.reason is Reason.CONDITION_MET:
        yield f"Its condition is met: {what_happened(status, server_url)}."
    else:
        yield _cause(snapshot, decision)
    if status and status.since and decision.reason in (Reason.CONDITION_MET, Reason.ON_TRIAL):
        yield f"The pin has stood for {how_long(status.since, today)}, since {status.since}."
    if reason := snapshot.rules[decision.pin].reason:
        lead = "It was pinned for this reason" if decision.action is Action.DROP else "Reason for the pin"
        yield f"{lead}: {prose(reason.rstrip('.'))}."


def _cause(snapshot: Snapshot, decision: Decision) -> str:
    sources = listed([code(source_name(source)) for source in decision.sources])
    match decision.reason:
        case Reason.ON_TRIAL:
            return _trial(snapshot, decision)
        case Reason.UPSTREAM_UNPINNED:
            return f"It follows {sources}, which no longer pins it."
        case Reason.UPSTREAM_ADDED:
            return f"This list mirrors {sources}, which has it."
        case Reason.UPSTREAM_REMOVED:
            return f"This list mirrors {sources}, which does not have it."
        case Reason.ALIGNED:
            return f"Its places move together: {prose(decision.detail)}."
        case Reason.DRIFTED if decision.edit and decision.edit.is_mirrored:
            return f"This list mirrors {sources}."
        case Reason.DRIFTED if verb_of(decision) is Verb.PIN:
            return f"Unpinned, any new release can break the tests, and {sources} pins it."
        case Reason.DRIFTED:
            return f"It follows {sources}."
    return f"Why: {prose(decision.detail)}."


def _trial(snapshot: Snapshot, decision: Decision) -> str:
    status = snapshot.status(decision.pin)
    sentence = "Only CI can tell whether the pin is still needed, so this is a trial"
    if status and status.trial:
        return f"{sentence} with {prose(str(status.trial))}."
    return f"{sentence}."


def _copied_from(plan: Plan) -> list[Tracked]:
    """A lifted pin's branches are only evidence, so they are named with the method."""
    copies = [d for d in plan.edited if d.reason not in (Reason.CONDITION_MET, Reason.ON_TRIAL)]
    return list(dict.fromkeys(source for decision in copies for source in decision.sources))


def _source(plan: Plan, source: Tracked) -> str:
    file = link(code(source.file), file_url(source))
    if source.next_door:
        return f"Source: {file} in this repository."
    sentence = f"Source: {file} of {code(source_name(source))}, at commit {code(source.commit)}"
    old = _old_commit(plan, source)
    if old and not source.commit.startswith(old) and (changes := source.changes_since(old)):
        sentence += f" ({link('what changed upstream', changes)})"
    elif source.chosen_because and source.link:
        sentence += f" ({link('see it upstream', source.link)})"
    if source.chosen_because:
        sentence += f", followed because {prose(source.chosen_because)}"
    return f"{sentence}."


def _old_commit(plan: Plan, source: Tracked) -> str | None:
    """The commit that the target's `Source:` or `Mirror:` comment names so far."""
    for decision in plan.edited:
        if source not in decision.sources:
            continue
        origins = [plan.snapshot.rules[decision.pin].copied_from]
        if decision.edit and decision.edit.is_mirrored:
            comments = map(read_comment, decision.target.listing.document.lines)
            origins = [comment.origin for comment in comments if comment and comment.label is Label.MIRROR]
        for origin in origins:
            if origin and source.repo.is_named(origin.repo) and origin.file == source.file:
                return origin.commit
    return None

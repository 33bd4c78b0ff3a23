"""What a pull request says of the comment or the commit that made `auto` take a pin in hand."""

from collections.abc import Iterator

from driftbot._pins.history import Commit
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.grounds import PassedOver
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import Answer, TemporaryCap, WrittenUntil
from driftbot._report import sentences
from driftbot._report.markup import code, link, prose
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed, some_of

_MOST_NAMES = 3
_QUOTED_CHARACTERS = 300


def auto_evidence(snapshot: Snapshot, decision: Decision) -> Iterator[str]:
    """The sentences that come before any other reason. There are none for a pin that was handed over."""
    rule = snapshot.rules[decision.pin]
    if isinstance(decision.detail, PassedOver):
        yield _passed_over(snapshot, decision.detail)
    elif decision.reason is Reason.ON_TRIAL:
        for terms in rule.until:
            if terms.inferred_from and snapshot.statuses[terms].trial:
                yield from _temporary(snapshot, terms.inferred_from)
                yield from _what_has_come(snapshot, terms)
    elif decision.reason is Reason.DRIFTED:
        comments = map(snapshot.auto.comment, decision.pin.entries)
        if text := next((comment.text for comment in comments if comment.places), None):
            yield f"Its comment says {_quoted(text)}."


def _passed_over(snapshot: Snapshot, fact: PassedOver) -> str:
    files = some_of([code(path) for path in fact.raised_in], _MOST_NAMES)
    change = f"raised {code(fact.old)}" if fact.new else f"lifted the cap of {code(fact.old)}"
    return f"Commit {_cited(snapshot, fact.commit)} {change} in {files}, and left it here."


def _temporary(snapshot: Snapshot, cap: TemporaryCap) -> Iterator[str]:
    if cap.comment:
        yield f"Its comment says {_quoted(cap.comment)}."
    if cap.commit:
        sentence = f"The cap came with commit {_cited(snapshot, cap.commit)}"
        if cap.release:
            sentence += f", when {prose(str(cap.release))} was already out, so it looks like a stopgap"
        yield f"{sentence}."


def _what_has_come(snapshot: Snapshot, terms: WrittenUntil) -> Iterator[str]:
    from driftbot._evidence.conditions.installed import WithPackagesLeftOut

    met = [item.why for item in snapshot.statuses[terms].evidence if item.answer is Answer.YES]
    # The trial settles what the resolver had to leave out.
    met = [why.why if isinstance(why, WithPackagesLeftOut) else why for why in met]
    if met:
        yield f"What it waits for has come: {listed([prose(sentences.describe(why)) for why in met])}."


def _cited(snapshot: Snapshot, commit: Commit) -> str:
    repo = snapshot.watch.repo
    url = f"{repo.page}/commit/{commit.id}" if repo.slug else None
    day = f" of {commit.day}" if commit.day else ""
    return f"{link(code(commit.id[:SHORT_COMMIT]), url)}{day} ({_quoted(commit.subject)})"


def _quoted(text: str) -> str:
    return code(shorten(text.removesuffix("."), _QUOTED_CHARACTERS))

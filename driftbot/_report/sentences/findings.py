"""The words for the findings that need no index."""

from collections.abc import Iterable

from driftbot._formats.idle_comments import Idleness
from driftbot._pins.values import Value
from driftbot._policy.aligning import CappedBelow
from driftbot._policy.differences import (
    Difference,
    Disagreement,
    GoneUpstream,
    MarkerGap,
    MarkerOverlap,
    NotFollowed,
)
from driftbot._policy.findings import FindingKind, Stuck, Unreadable
from driftbot._policy.severity import UnusedAccept
from driftbot._policy.stray_comments import StrayUntil
from driftbot._policy.tracked import branch_list
from driftbot._policy.unquoted import Unquoted
from driftbot._policy.unused import UnusedComment, UnusedEntry, UnusedGlob
from driftbot._report.sentences.dispatch import advice, describe
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import redact, shorten

_DIFFERENCES = {
    FindingKind.OVERRIDDEN: "{ours} has no effect: upstream's {theirs} is installed over it",
    FindingKind.CONFLICT: "{ours} here rules out upstream's {theirs}",
    FindingKind.LOOSE: "{ours} here, but {theirs} upstream",
}


@describe.register
def _difference(fact: Difference) -> str:
    sentence = _DIFFERENCES[fact.kind].format(ours=_either(fact.ours), theirs=fact.theirs)
    return f"{sentence} ({fact.their_file})" if fact.their_file else sentence


@describe.register
def _disagreement(fact: Disagreement) -> str:
    return "; ".join(f"{_either(values)} on {branch_list(wheres)}" for values, wheres in fact.sides)


def _either(values: Iterable[Value]) -> str:
    return " / ".join(map(str, values))


@describe.register
def _marker_overlap(fact: MarkerOverlap) -> str:
    return f"its lines ask for {fact.value} at once"


@describe.register
def _marker_gap(fact: MarkerGap) -> str:
    if fact.stops_at:
        return f"no line applies: its lines go by Python version, and the last is for {fact.stops_at}"
    return "no line applies, though lines do for an older and a newer Python"


@describe.register
def _not_followed(fact: NotFollowed) -> str:
    return f"`{redact(fact.url)}` is included by its URL, so the pins in it were not read"


@describe.register
def _gone_upstream(fact: GoneUpstream) -> str:
    return f"{fact.origin.repo} listed it at {fact.origin.commit[:SHORT_COMMIT]}, and lists it no longer"


@describe.register
def _shut_out(fact: CappedBelow) -> str:
    return f"{fact.ours} here rules out {fact.highest.version}, which {fact.highest.place} asks for"


@describe.register
def _unreadable(fact: Unreadable) -> str:
    if fact.has_comments:
        return f"{fact.cause}; until that is mended, its comments for driftbot do nothing"
    return fact.cause


@describe.register
def _unquoted(fact: Unquoted) -> str:
    return (
        f"`{fact.requirement}` has no quotes, so its bound does nothing: the shell takes it for a redirection"
    )


@describe.register
def _unused_accept(fact: UnusedAccept) -> str:
    return f"the config accepts a finding of the kind {fact.kind}, and there is none"


@describe.register
def _stuck(fact: Stuck) -> str:
    return describe(fact.why)


@advice.register
def _way_out(fact: Stuck) -> str | None:
    return advice(fact.why)


@describe.register
def _stray_until(fact: StrayUntil) -> str:
    return f"`# Until ({fact.name}):` has no effect; name one package that stands under it"


@describe.register
def _unused_entry(fact: UnusedEntry) -> str:
    return f"`pins.{fact.key}` names no package of this watch or its sources{_perhaps(fact.meant)}"


@describe.register
def _unused_glob(fact: UnusedGlob) -> str:
    return f"`{fact.glob}` under `{fact.key}` matches no file that could hold a pin{_perhaps(fact.meant)}"


def _perhaps(meant: str | None) -> str:
    return f"; the nearest is `{meant}`" if meant else ""


@describe.register
def _unused_comment(fact: UnusedComment) -> str:
    cause = {
        Idleness.HOLDS_NO_PIN: "holds no pin",
        Idleness.PLACE_IS_NOT_READ: "stands at a line where driftbot reads no pins",
        Idleness.FILE_IS_NOT_READ: "stands in a file that is read only where the config names it",
    }.get(fact.why, "is read as prose")
    return f"`{shorten(fact.text, 120)}` {cause}"


@advice.register
def _mend_the_comment(fact: UnusedComment) -> str:
    return {
        Idleness.HOLDS_NO_PIN: "put it directly above its pin, with no blank line between, or delete it",
        Idleness.PLACE_IS_NOT_READ: (
            "move both to a requirements file, or if the version is exact, find it with a `[[watch.pattern]]`"
        ),
        Idleness.FILE_IS_NOT_READ: 'add its path to the `files` of the watch, as in `files = ["**", "PATH"]`',
        Idleness.MISSPELT_UNTIL: "begin it with `# Until:` if it is a condition for driftbot",
        Idleness.MISSPELT_IGNORE: "write `# driftbot: ignore`",
    }[fact.why]

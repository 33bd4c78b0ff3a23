"""The words that a trial's draft and a breakage's draft share."""

from collections.abc import Sequence

from driftbot._policy.verdict import Verdict
from driftbot._report import sentences
from driftbot._report.markup import code, log_block, prose
from driftbot._util.fact import Fact
from driftbot._util.safe_text import shorten
from driftbot._util.words import some_of

APPROVE = "If GitHub asks you to approve its workflows, please do."
_MOST_NAMES = 5


def call_for_help(fact: Fact) -> str:
    """The first line of a draft that cannot go on without a person."""
    way_out = prose(sentences.advice(fact) or "")
    return f"> **Please {way_out}:** {prose(sentences.describe(fact))}."


def error_block(verdict: Verdict) -> list[str]:
    return [log_block(verdict.error)] if verdict.error else []


def some_names(items: Sequence[str]) -> str:
    """A few of them, so that a note never crowds the marker out of the body."""
    return some_of([code(shorten(item, 60)) for item in items], _MOST_NAMES)

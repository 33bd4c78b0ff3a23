"""The words for a faulty `until`, and for the conditions that need neither GitHub nor the index."""

from driftbot._evidence.conditions import registry
from driftbot._evidence.conditions.date import DayChecked, DayHasCome
from driftbot._evidence.conditions.probe import ProbedFileMissing, ProbedText
from driftbot._evidence.conditions.statuses import NoCondition
from driftbot._policy.until import DifferentCaps, NamelessUntil, Unasked
from driftbot._report.sentences.dispatch import describe, fixed_sentences
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed

fixed_sentences(
    {
        Unasked.NO_TRACKED_BRANCH: "there is no tracked branch to ask; add a [[watch.upstream]]",
        Unasked.NO_TESTED_CELL: "no tested cell installs this pin",
        Unasked.NO_TESTED_PYTHON: "nothing says which Pythons the project supports; set `requires-python`",
    }
)


@describe.register
def _no_condition(fact: NoCondition) -> str:
    comment = f"`Until: {shorten(fact.text, 80)}`"
    if fact.joins_two:
        return f"{comment} joins two conditions; give each its own `Until:` line, and all must be met"
    examples = ", ".join(f"`{form.example}`" for form in registry.comment_forms())
    return f"{comment} is not written like any of {examples}"


@describe.register
def _nameless_until(fact: NamelessUntil) -> str:
    return f"the command installs several packages, so write `# Until ({fact.package}): …` above it"


@describe.register
def _different_caps(fact: DifferentCaps) -> str:
    caps = listed([f"`{cap}` in {place}" for cap, place in fact.caps])
    return f"{fact.package} has {caps}; give its entry under `pins` the `files` that the condition is for"


@describe.register
def _day_awaited(fact: DayHasCome) -> str:
    return f"{fact.day} has come"


@describe.register
def _day_checked(fact: DayChecked) -> str:
    return f"{fact.day} has come" if fact.has_come else f"{fact.day} has not come"


@describe.register
def _probed_file_missing(fact: ProbedFileMissing) -> str:
    return f"there is no {fact.path}; correct the probe"


@describe.register
def _probed_text(fact: ProbedText) -> str:
    clauses = []
    for text, is_there in fact.found:
        clauses.append(f"{'has' if is_there else 'lacks'} `{shorten(text, 60)}`")
    sentence = f"{fact.path.rpartition('/')[2]} {' and '.join(clauses)}"
    return f"{sentence}, so the probe's two tests disagree" if fact.tests_disagree else sentence

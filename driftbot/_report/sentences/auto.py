"""The words for what `auto` and `scan` find."""

from driftbot._pins.history import Commit
from driftbot._policy.auto_rules import InAnotherWatch
from driftbot._policy.grounds import PassedOver
from driftbot._policy.low_floors import LowFloor
from driftbot._policy.pythons import PythonsFrom
from driftbot._policy.scan_findings import DriftedCopy, Inconsistent, Liftable, UnreadableSource
from driftbot._policy.temporary_caps import DAYS_BEFORE_A_TRIAL, CapStays
from driftbot._policy.until import NotAsked
from driftbot._report.sentences.dispatch import advice, describe, fixed_sentences
from driftbot._report.sentences.statuses import progress
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed, some_of

HISTORY_IS_CUT = (
    "This checkout lacks its older history, so ages, caps that only history shows to be temporary, "
    "and places left behind may be missing. "
    "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
)
_PLACES_SHOWN = 4
_QUOTED_CHARACTERS = 120
_PYTHON_CLUES = {
    PythonsFrom.CI: "the workflows",
    PythonsFrom.CLASSIFIERS: "the classifiers",
    PythonsFrom.TOX: "tox",
    PythonsFrom.REQUIRES_PYTHON: "requires-python",
    PythonsFrom.MARKERS: "the markers",
    PythonsFrom.ONE_JOB: "the one version that CI names",
    PythonsFrom.RUNNING: "the Python that runs driftbot",
}

fixed_sentences(
    {
        CapStays.NO_EVIDENCE: "neither a comment nor history says that it should change",
        CapStays.IN_A_SAMPLE: "it stands in a template, a fixture or a vendored folder",
        CapStays.PRECAUTION: "the cap came before any release that it shuts out",
        CapStays.EXPLAINED_AS_LASTING: "a comment explains the cap as lasting",
        CapStays.SAME_AS_A_SERIES: "another place has the same ceiling as `~=`, `^` or `.*`",
        CapStays.RAISED_BY_HABIT: "the maintainers raise this cap release by release",
        CapStays.TENDED_ELSEWHERE: "the maintainers tend a cap on the package in another place",
        CapStays.TESTED_WITHOUT: "the tests install the package without this cap, so a trial cannot tell",
        CapStays.OUT_OF_REACH: "no pull request's CI installs its file, so a trial cannot tell",
        CapStays.BLAMES_A_PIN: "its comment blames a package whose own pin has not moved since",
        CapStays.CAME_IN_PASSING: "the cap came with its package, in a commit about something else",
        CapStays.HAS_A_CONDITION_ELSEWHERE: "another place with this cap has an `Until:` comment",
        CapStays.FOR_OLDER_PYTHONS: "the cap is only for older Pythons",
        CapStays.NEEDS_A_PERSON: "its comment gives a reason that a trial cannot settle",
        CapStays.TOO_NEW: f"the cap is temporary, but not yet {DAYS_BEFORE_A_TRIAL} days old",
        CapStays.AGE_UNKNOWN: "the cap is temporary, but the history at hand does not tell its age",
    }
)


def clue_for_pythons(source: PythonsFrom) -> str:
    return _PYTHON_CLUES[source]


def _cited(commit: Commit) -> str:
    return f"{commit.id[:SHORT_COMMIT]} ({shorten(commit.subject, _QUOTED_CHARACTERS)})"


@describe.register
def _in_another_watch(fact: InAnotherWatch) -> str:
    return f"the watch {fact.name} looks after it"


@describe.register
def _passed_over(fact: PassedOver) -> str:
    change = f"raised {fact.old} to {fact.new}" if fact.new else f"lifted the cap of {fact.old}"
    return f"{_cited(fact.commit)} {change} in {some_of(fact.raised_in, _PLACES_SHOWN)}, but not here"


@describe.register
def _not_asked(fact: NotAsked) -> str:
    return fact.failure or "it cannot be asked offline"


@describe.register
def _liftable(fact: Liftable) -> str:
    says = "its condition" if fact.is_written else "what its comment waits for"
    conditions = f" ({listed(fact.conditions)})" if fact.conditions else ""
    return f"{says}{conditions} is met: {progress(fact.status)}"


@advice.register
def _how_to_lift(fact: Liftable) -> str:
    if fact.is_written:
        return "run `driftbot apply` to lift the pin, or `driftbot run` for a pull request"
    return "lift the pin and run the tests, or have `driftbot run` try that in a draft"


@describe.register
def _drifted_copy(fact: DriftedCopy) -> str:
    return f"it is {listed(fact.ours)} here, and {listed(fact.theirs)} in {fact.source}"


@describe.register
def _inconsistent(fact: Inconsistent) -> str:
    places = [f"{value} in {place}" for value, place in fact.places]
    return f"no one version satisfies {some_of(places, _PLACES_SHOWN)}"


@describe.register
def _unreadable_source(fact: UnreadableSource) -> str:
    return f"it was not compared with its source: {fact.cause}"


@advice.register
def _mend_the_link(_: UnreadableSource) -> str:
    return "correct the comment if the source has moved"


@describe.register
def _low_floor(fact: LowFloor) -> str:
    return f"its floor here is {fact.ours}, and the project needs {fact.needed} ({fact.place})"


@advice.register
def _raise_the_floor(fact: LowFloor) -> str:
    return f"raise this floor to {fact.needed}"

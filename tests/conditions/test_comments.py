"""What the text after `Until:` is taken for."""

from datetime import date

import pytest

from driftbot._evidence.conditions.date import DayHasCome
from driftbot._evidence.conditions.python import PythonsAre
from driftbot._evidence.conditions.reference import FixHasArrived
from driftbot._evidence.conditions.registry import from_comment, joins_conditions
from driftbot._evidence.conditions.released import Released
from driftbot._evidence.conditions.supports import PackageSupports
from driftbot._evidence.conditions.trial import CiPasses
from driftbot._pins.line import parse_line
from driftbot._pins.values import value_of
from tests.conditions.project import why
from tests.world import found, verdicts

DAY, FIX = DayHasCome(date(2027, 3, 1)), FixHasArrived("a/b", 12)
LINKED_FIX = FixHasArrived("a/b", 12, host="github.com")
READABLE = {
    "2027-03-01.": DAY,
    "2027-03-01, then remove it": DAY,
    "2027-03-01 (agreed by the build and docs teams)": DAY,
    "2027-03-01, when Linux and Windows have wheels": DAY,
    "2027-03-01, see https://github.com/a/b/issues/3": DAY,
    "2027-03-01 (see #3 and #4)": DAY,
    "2027-03-01 because scipy and numba need numpy<2": DAY,
    "2027-03-01, numpy>=2 breaks the build": DAY,
    "2027-03-01 - scipy and numba need numpy<2": DAY,
    "2027-03-01 | owner: the build team": DAY,
    "2027-03-01 or so": DAY,
    "2027-03-01 and then remove it": DAY,
    "2027-03-01 in Berlin and Paris": DAY,
    "a/b#12 lands": FIX,
    "a/b#12 has been merged and is released on PyPI": FIX,
    "a/b#12 is merged and released": FIX,
    "https://github.com/a/b/pull/12/files": LINKED_FIX,
    "<https://github.com/a/b/issues/12>": LINKED_FIX,
    "https://github.com/a/b/issues/12#issuecomment-345": LINKED_FIX,
    "#12": FixHasArrived(None, 12),
    "dvc>=3.67": Released(parse_line("dvc>=3.67")),
    "dvc>=3.67.": Released(parse_line("dvc>=3.67")),
    "dvc>=3.67,<4": Released(parse_line("dvc>=3.67,<4")),
    "and-or>=1": Released(parse_line("and-or>=1")),
    "Numba supports numpy>=2.3": PackageSupports("numba", parse_line("numpy>=2.3")),
    "numba supports python>=3.14": PackageSupports("numba", parse_line("python>=3.14")),
    "Python >= 3.11": PythonsAre(value_of(">=3.11")),
    "ci passes": CiPasses(),
    "CI passes without it": CiPasses(),
}
UNREADABLE = [
    "",
    "2027-13-01",
    "it is fixed",
    "dvc",
    "dvc 3.67",
    "numpy>=2 works for us",
    "numpy>=2; python_version < '3.12'",
    "numba supports numpy",
    "numba supports numpy>=2.3 on Windows",
    "python>=3.11 is our floor",
    "dvc @ https://example.invalid/dvc.zip",
]
JOINED = [
    "2020-01-01 and a/b#12",
    "2020-01-01 OR a/b#12",
    "2020-01-01 and https://github.com/a/b/issues/456",
    "2020-01-01, and #4",
    "2020-01-01 (or #4)",
    "2020-01-01 (see the notes) and dvc>=3",
    "2020-01-01 and the docs build again",
    "2020-01-01 && CI passes",
    "2020-01-01, dvc>=3",
    "2020-01-01, not before a/b#12",
    "a/b#12 lands and we need python>=3.11",
    "a/b#12 is merged or 2020-01-01",
    "https://github.com/a/b/issues/12 and https://github.com/a/b/issues/13",
    "#12 or #13",
    "#12 is fixed and we leave Python 3.9",
    "#12 is merged and released, or we move on",
    "2020-01-01 or later if the docs still fail",
    "2020-01-01, when the wheels are out and once dvc>=3",
    "2020-01-01 + dvc>=3",
    "2020-01-01 and it is fixed",
    "dvc>=3.67 and numba>=0.62",
    "numba supports numpy>=2.3 or python>=3.12",
    "CI passes and dvc>=3.67",
]


@pytest.mark.parametrize("text", READABLE)
def test_one_condition(text):
    assert from_comment(text) == READABLE[text]


@pytest.mark.parametrize("text", UNREADABLE + JOINED)
def test_no_condition(text):
    assert from_comment(text) is None


@pytest.mark.parametrize("text", JOINED)
def test_a_second_condition_is_noticed(text):
    assert joins_conditions(text)


def test_joined_conditions_are_stuck_and_say_what_to_write(project):
    entry = project.plan("# Until: 2020-01-01 and dvc>=3\nnumpy<2\n")
    assert verdicts(entry) == {"numpy": "keep unknown"}
    assert found(entry, "stuck")
    assert "give each its own `Until:` line" in why(entry)


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        pytest.param("python>=3.11", "drop condition-met", id="met"),
        pytest.param("python>=3.12", "keep kept-by-policy", id="not met"),
        pytest.param("it works", "keep unknown", id="unreadable"),
    ],
)
def test_two_lines_must_both_be_met(project, second, verdict):
    assert verdicts(project.plan(f"# Until: 2020-01-01\n# Until: {second}\nnumpy<2\n")) == {"numpy": verdict}

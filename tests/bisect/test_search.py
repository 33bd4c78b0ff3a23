"""The search, over an imagined index where a resolver takes the newest release that nothing shuts out."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import cycle
from math import ceil, log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from driftbot._bisect.attempts import CommandRun, InstalledRelease, Resolved
from driftbot._bisect.search import find_culprits
from driftbot._policy.blame import Flaky, NeverPasses, RunOutcome, Unproven

START = datetime(2020, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


class Imagined:
    """`days` has the day of each release of each package. Their versions count from 1."""

    def __init__(self, command, error="", floors=None, **days):
        self.command, self.error, self.floors, self.days = command, error, floors or {}, days
        self.tried, self.setups = Counter(), set()

    def releases(self, package):
        days = enumerate(self.days[package], 1)
        return [InstalledRelease(Version(str(number)), day(at), day(at).date(), False) for number, at in days]

    def resolve(self, setup):
        versions = {}
        for package in self.days:
            allowed = SpecifierSet(f">={self.floors.get(package, 1)},{dict(setup.bounds).get(package, '')}")
            out = [r.version for r in self.releases(package) if r.time <= setup.time and r.version in allowed]
            if not out:
                return Resolved({}, {}, f"no {package}")
            versions[package] = out[-1]
        return Resolved(versions, {})

    def run(self, setup, versions, *, is_repeat):
        assert is_repeat == (setup in self.setups), "a second run is shown with the time of the first"
        self.setups.add(setup)
        self.tried[frozenset(versions.items())] += 1
        answer = self.command(**{package: version.major for package, version in versions.items()})
        outcome = {True: RunOutcome.PASSES, False: RunOutcome.FAILS, None: RunOutcome.CANNOT_TELL}[answer]
        return CommandRun(outcome, (self.error.format(**versions),))

    def search(self, good=0, bad=1000):
        self.verdict = find_culprits(self, self, None if good is None else day(good), day(bad))
        assert self.verdict.runs == self.tried.total()
        assert max(self.tried.values()) <= 2
        return {culprit.package: culprit.bad.major for culprit in self.verdict.culprits}


DAYS = st.lists(st.integers(1, 999), min_size=1, max_size=12, unique=True).map(
    lambda days: [0, *sorted(days)]
)


@settings(max_examples=60)
@given(DAYS, DAYS, DAYS, st.data())
def test_it_names_exactly_the_culprits(a, b, c, data):
    days = {"a": a, "b": b, "c": c}
    guilty = data.draw(st.sets(st.sampled_from("abc"), min_size=1))
    first_bad = {name: data.draw(st.integers(2, len(days[name]))) for name in sorted(guilty)}
    index = Imagined(lambda **got: all(got[name] < bad for name, bad in first_bad.items()), **days)
    assert index.search() == first_bad
    assert index.verdict.runs <= 12 * len(first_bad)


@pytest.mark.parametrize("first_bad", [2, 3, 31, 64])
def test_it_takes_log2_of_the_candidates_with_the_ends_and_the_proof(first_bad):
    index = Imagined(lambda a, b: a < first_bad, a=range(0, 640, 10), b=[0, *range(5, 640, 10)])
    assert index.search() == {"a": first_bad}
    assert index.verdict.runs <= ceil(log2(128)) + 5


def test_what_the_error_names_is_tried_first():
    days = {"a": [0, 333], "b": range(0, 1000, 2)}
    silent, named = (
        Imagined(lambda a, b: a < 2, **days),
        Imagined(lambda a, b: a < 2, "ImportError: a", **days),
    )
    assert silent.search() == named.search() == {"a": 2}
    assert named.verdict.runs <= silent.verdict.runs - 5


def test_a_false_lead_blames_nobody_else():
    index = Imagined(lambda a, b: b < 20, "ImportError: a", a=[0, 333], b=range(0, 1000, 20))
    assert index.search() == {"b": 20}


def test_a_break_that_was_mended_since_gets_no_cap():
    index = Imagined(lambda a, b: a not in (2, 3) and b < 2, a=[0, 100, 200, 300], b=[0, 400])
    assert index.search() == {"b": 2}


def test_of_two_breaks_of_one_package_the_one_that_lasts_is_named():
    index = Imagined(lambda a: a in (1, 5, 6), "fault {a}", a=range(0, 700, 100))
    assert index.search() == {"a": 7}


def test_two_that_break_only_together_need_one_cap():
    assert Imagined(lambda a, b: a < 2 or b < 2, a=[0, 100], b=[0, 200]).search() == {"b": 2}


def test_releases_that_cannot_tell_are_shut_out_but_not_blamed():
    index = Imagined(lambda a: None if a in (4, 5) else a < 4, a=range(0, 100, 10))
    assert index.search() == {"a": 6}
    assert index.verdict.culprits[0].bound == "<4"


def test_without_a_proof_nobody_is_blamed():
    index = Imagined(lambda a, b: None if (a, b) == (1, 3) else a < 2, a=[0, 200], b=[0, 100, 300])
    assert index.search() == {}
    assert index.verdict.why_not == Unproven(("a<2",))


@pytest.mark.parametrize("count", range(1, 20, 3))
@pytest.mark.parametrize("answers", [[False, True], [False, *[True] * 99]])
def test_a_flaky_command_blames_nobody(answers, count):
    following = cycle(answers)
    index = Imagined(lambda a, b: next(following), a=range(count + 1), b=[0, 500])
    assert index.search() == {}
    assert isinstance(index.verdict.why_not, Flaky | Unproven)


@pytest.mark.parametrize("age", [1, 20, 400, 1090])
def test_it_looks_back_for_three_years(age):
    index = Imagined(lambda a: a < 2, a=[0, 2000 - age])
    assert index.search(good=None, bad=2000) == {"a": 2}


def test_it_looks_back_no_further():
    index = Imagined(lambda a: a < 2, a=[0, 900])
    assert index.search(good=None, bad=2000) == {}
    assert index.verdict.why_not == NeverPasses(day(2000 - 1096))


def test_looking_back_does_not_jump_over_the_few_days_after_a_floor():
    index = Imagined(lambda a: a < 3, floors={"a": 2}, a=[0, 800, 802])
    assert index.search(good=None) == {"a": 3}

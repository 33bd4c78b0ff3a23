"""The search for the fewest caps, against every choice of culprits."""

from itertools import combinations

import pytest

from driftbot._policy.breakage import Breakage, Hold, Suspect
from driftbot._policy.narrowing import MOST_PUSHES, after_attempt, is_narrowest
from driftbot._policy.verdict import Attempt


def search(count, *jobs):
    """Each job is the set of its culprits."""
    names = tuple(map(str, range(count)))
    hold = Hold(Breakage((), tuple(Suspect(name, "1", "2", "2") for name in names)), names)
    while True:
        mended = tuple(n for n, culprits in enumerate(jobs) if set(culprits) <= set(hold.held))
        unmended = tuple(n for n in range(len(jobs)) if n not in mended)
        before, hold = hold, after_attempt(hold, Attempt(hold.held, mended, unmended))
        if hold.ending or hold.held == before.held:
            assert hold.pushes <= MOST_PUSHES
            return hold


@pytest.mark.parametrize(("count", "culprits"), [(1, 1), (2, 2), (4, 2), (5, 2), (5, 3), (8, 1), (16, 1)])
def test_it_finds_just_the_culprits(count, culprits):
    for guilty in combinations(map(str, range(count)), culprits):
        hold = search(count, guilty)
        assert (hold.held, hold.ending) == (guilty, None)


def test_when_the_pushes_run_out_it_ends_on_caps_that_mend_and_says_so():
    for guilty in combinations(map(str, range(12)), 3):
        hold = search(12, guilty)
        assert set(guilty) <= set(hold.held)
        assert hold.ending is None
        assert hold.held == guilty or not is_narrowest(hold)


def test_a_job_with_another_fault_does_not_stand_in_the_way():
    assert search(4, {"2"}, {"none of them"}).held == ("2",)
    assert search(4, {"none of them"}).ending == "not-mended"

"""The two ends of a search: a time at which the command fails, and an earlier one at which it passes."""

from datetime import datetime, timedelta

from driftbot._bisect.attempts import Attempts, Past, Setup
from driftbot._policy.blame import EndUntestable, FailsAtGoodEnd, NeverPasses, PassesAtBadEnd, RunOutcome
from driftbot._util.fact import Fact

_DAYS_BACK = (14, 90, 365, 730, 1096)
_FINEST_STEP = timedelta(hours=1)
_MOST_RUNS_TOO_FAR_BACK = 3


class NobodyToBlame(Exception):
    """Ends the search."""

    def __init__(self, why: Fact) -> None:
        self.why = why


def check_bad_end(attempts: Attempts, past: Past, bad: Setup) -> None:
    run = attempts.run(bad)
    if run.outcome is RunOutcome.CANNOT_TELL:
        raise NobodyToBlame(EndUntestable("--bad", bad.time, " ".join(run.error)))
    if run.outcome is RunOutcome.PASSES:
        raise NobodyToBlame(PassesAtBadEnd(bad.time, _yanked_since(past, bad)))


def check_good_end(attempts: Attempts, past: Past, good: Setup, bad: Setup) -> None:
    run = attempts.run(good)
    if run.outcome is RunOutcome.CANNOT_TELL:
        raise NobodyToBlame(EndUntestable("--good", good.time, " ".join(run.error)))
    if run.outcome is RunOutcome.FAILS:
        is_same = past.resolve(good).versions == past.resolve(bad).versions
        raise NobodyToBlame(FailsAtGoodEnd(good.time, is_same))


def look_back(attempts: Attempts, bad: Setup) -> tuple[datetime, datetime]:
    """A time at which the command passes, and the oldest one after it that was seen to fail."""
    failing = bad.time
    has_searched_a_gap = False
    for days in _DAYS_BACK:
        time = bad.time - timedelta(days=days)
        outcome = attempts.outcome(bad.at(time))
        if outcome is RunOutcome.PASSES:
            return time, failing
        if outcome is RunOutcome.FAILS:
            failing = time
        elif not has_searched_a_gap:
            has_searched_a_gap = True
            passing, failing = _search_gap(attempts, time, failing)
            if passing:
                return passing, failing
    raise NobodyToBlame(NeverPasses(failing))


def _search_gap(attempts: Attempts, too_old: datetime, failing: datetime) -> tuple[datetime | None, datetime]:
    """A step may jump over all the good days, to before the release that a floor asks for."""
    most_runs = attempts.count + _MOST_RUNS_TOO_FAR_BACK
    while failing - too_old > _FINEST_STEP and attempts.count < most_runs:
        time = too_old + (failing - too_old) / 2
        match attempts.outcome(Setup(time)):
            case RunOutcome.PASSES:
                return time, failing
            case RunOutcome.FAILS:
                failing = time
            case RunOutcome.CANNOT_TELL:
                too_old = time
    return None, failing


def _yanked_since(past: Past, setup: Setup) -> tuple[str, ...]:
    """What CI may have installed at that time, and what no resolver chooses any more."""
    found = []
    for package, version in sorted(past.resolve(setup).versions.items()):
        out = [r for r in past.releases(package) if r.time <= setup.time and not r.version.is_prerelease]
        if out and out[-1].is_yanked and out[-1].version > version:
            found.append(f"{package} {out[-1].version}")
    return tuple(found)

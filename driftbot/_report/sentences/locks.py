"""The words for locks."""

from driftbot._policy import locks
from driftbot._report.sentences.dispatch import advice, describe
from driftbot._util.words import listed


@describe.register
def _left_stale(fact: locks.LockLeftStale) -> str:
    return f"{fact.path} cannot be renewed with the edit: {describe(fact.why)}"


@advice.register
def _renew_by_hand(fact: locks.LockLeftStale) -> str | None:
    return f"after the edit, run `{fact.command}`"


@describe.register
def _no_trial(fact: locks.NoTrialWithStaleLock) -> str:
    return f"no trial starts, as {fact.path} cannot be renewed and CI would install the old release from it"


@describe.register
def _unsolvable(fact: locks.UnsolvableLock) -> str:
    return f"the edit is held back, as {fact.path} could not be solved with it: {fact.explanation}"


@describe.register
def _too_young(fact: locks.TooYoungToLock) -> str:
    return f"the edit waits for min_age, as {fact.path} would need {listed(fact.releases)}"

"""Finds where a pass turns into a failure, among steps of any kind. No I/O."""

from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, groupby
from typing import TypeVar

from driftbot._policy.blame import RunOutcome

Step = TypeVar("Step")

_MOST_SKIPS = 10


def narrow(
    passing: Step,
    failing: Step,
    between: Callable[[Step, Step], Sequence[Step]],
    outcome: Callable[[Step], RunOutcome],
    weight: Callable[[Step], float] = lambda _: 1,
) -> tuple[Step, Step]:
    """The closest pair of a passing and a failing step. Steps that cannot tell may lie between them.

    `between` lists the steps between two, in order. `weight` says how likely a step is the first to fail.
    """
    skipped: list[Step] = []
    while len(skipped) < _MOST_SKIPS:
        steps = _longest_stretch(between(passing, failing), skipped)
        if not steps:
            break
        step = _middle(steps, [weight(step) for step in (*steps, failing)])
        match outcome(step):
            case RunOutcome.PASSES:
                passing = step
            case RunOutcome.FAILS:
                failing = step
            case RunOutcome.CANNOT_TELL:
                skipped.append(step)
    return passing, failing


def narrow_list(steps: Sequence[Step], outcome: Callable[[Step], RunOutcome]) -> tuple[int, int]:
    """The same for a list whose first step passes and whose last fails. It gives their positions."""
    return narrow(0, len(steps) - 1, lambda low, high: range(low + 1, high), lambda at: outcome(steps[at]))


def _longest_stretch(steps: Sequence[Step], skipped: Collection[Step]) -> list[Step]:
    """The neighbours of a step that cannot tell mostly cannot either, so the next try keeps away from it."""
    stretches = [list(run) for is_skipped, run in groupby(steps, skipped.__contains__) if not is_skipped]
    return max(stretches, key=len, default=[])


def _middle(steps: Sequence[Step], weights: Sequence[float]) -> Step:
    """The step whose outcome rules out nearest to half of the weight, whichever way it goes."""
    half = sum(weights) / 2
    distances = [abs(up_to_here - half) for up_to_here in accumulate(weights[:-1])]
    return steps[distances.index(min(distances))]

"""Trying again after a fault that may pass. Every such pause of a run is made here."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from driftbot._util import slow_imports

T = TypeVar("T")

ATTEMPTS = 4


class Passing(Exception):
    """A fault that may pass. With `seconds`, the other side has said how long to wait."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


def retry(work: Callable[[], T], *, on: type[Exception], attempts: int = ATTEMPTS) -> T:
    """Call `work` again, after a growing pause, while it raises `on`. The last fault is raised as it is."""
    tenacity = slow_imports.tenacity
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(on),
        stop=tenacity.stop_after_attempt(attempts),
        wait=_wait,
        sleep=pause,
        reraise=True,
    )
    return retrying(work)


def _wait(state: "slow_imports.tenacity.RetryCallState") -> float:
    fault = state.outcome and state.outcome.exception()
    if isinstance(fault, Passing) and fault.seconds is not None:
        return fault.seconds + random.uniform(0, 0.5)
    return back_off_seconds(state.attempt_number - 1)


def back_off_seconds(attempt: int) -> float:
    """How long to wait after an attempt, counted from 0. Chance keeps several runs from returning at once."""
    return random.uniform(0.25, 0.5) * 2.0**attempt


def back_off(attempt: int) -> None:
    """Wait after an attempt, counted from 0, in a loop that does more than repeat one call."""
    pause(back_off_seconds(attempt))


def pause(seconds: float) -> None:
    time.sleep(seconds)

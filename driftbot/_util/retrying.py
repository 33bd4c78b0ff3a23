"""Trying again after a fault that may pass. Every such pause of a run is made here."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

ATTEMPTS = 4


class Passing(Exception):
    """A fault that may pass. With `seconds`, the other side has said how long to wait."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


def retry(work: Callable[[], T], *, on: type[Exception], attempts: int = ATTEMPTS) -> T:
    """Call `work` again, after a growing pause, while it raises `on`. The last fault is raised as it is."""
    for attempt in range(attempts - 1):
        try:
            return work()
        except on as fault:
            pause(_wait(fault, attempt))
    return work()


def _wait(fault: Exception, attempt: int) -> float:
    if isinstance(fault, Passing) and fault.seconds is not None:
        return fault.seconds + random.uniform(0, 0.5)
    return back_off_seconds(attempt)


def back_off_seconds(attempt: int) -> float:
    """How long to wait after an attempt, counted from 0. Chance keeps several runs from returning at once."""
    return random.uniform(0.25, 0.5) * 2.0**attempt


def back_off(attempt: int) -> None:
    """Wait after an attempt, counted from 0, in a loop that does more than repeat one call."""
    pause(back_off_seconds(attempt))


def pause(seconds: float) -> None:
    time.sleep(seconds)

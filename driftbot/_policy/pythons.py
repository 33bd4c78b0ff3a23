"""The Pythons that `auto` has worked out for a repository, and what told it."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct


class PythonsFrom(Enum):
    """The clues, the best first."""

    CI = auto()
    CLASSIFIERS = auto()
    TOX = auto()
    REQUIRES_PYTHON = auto()
    MARKERS = auto()
    ONE_JOB = auto()
    RUNNING = auto()


class Pythons(Struct, frozen=True):
    """Python versions, and where they were found."""

    versions: Sequence[str]
    source: PythonsFrom

    @property
    def is_a_guess(self) -> bool:
        """Whether nothing in the project says which Pythons it supports."""
        return self.source in (PythonsFrom.MARKERS, PythonsFrom.ONE_JOB, PythonsFrom.RUNNING)

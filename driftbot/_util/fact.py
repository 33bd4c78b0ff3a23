"""The base of everything that driftbot finds out."""

from enum import Enum

import msgspec


class Fact(msgspec.Struct, frozen=True, tag=True):
    """Something that was found or decided, as fields. `_report/sentences` has the words for each kind."""

    @property
    def fails_install(self) -> bool:
        """Whether an install fails outright, where the finding's kind alone does not say."""
        return False

    @property
    def parties(self) -> frozenset[str]:
        """For a conflict among one list's pins, their packages. Each has a finding with this fact."""
        return frozenset()


Why = Fact | Enum
"""What an answer or a decision rests on. A fact that needs no fields is a member of an enum."""

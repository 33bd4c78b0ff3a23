"""What a repository's history says of its requirements. `_evidence/history` finds it out."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from driftbot._pins.entry import Entry
from driftbot._util.fact import Fact

RAISES_OF_A_HABIT = 2


class Commit(Fact, frozen=True):
    """A commit, as a person would cite it."""

    id: str
    subject: str
    day: date | None
    """When it was written, in UTC. It is None where git holds a time that is no date."""


class CommitMessage(NamedTuple):
    """A commit's whole message, and the name of its author."""

    author: str
    text: str


class OriginState(StrEnum):
    """Whether the commit that brought a cap is known."""

    FOUND = "found"
    UNCOMMITTED = "uncommitted"
    UNSEEN = "unseen"
    """There is no history, it cannot be read, or it ends before the cap came, as in a shallow checkout."""


class CapOrigin(Fact, frozen=True):
    """Where a requirement's cap came from. Other edits of its line, and moves, do not count."""

    state: OriginState
    commit: Commit | None = None
    in_existing_file: bool = False
    """Whether its file was there before that commit, under any name."""
    raises: int = 0
    """How many times in a row it replaced a lower cap. Counting stops at `RAISES_OF_A_HABIT`."""
    is_new_package: bool = False
    """Whether its file did not name the package before that commit."""

    @property
    def day(self) -> date | None:
        return self.commit.day if self.commit else None

    @property
    def is_habit(self) -> bool:
        """Whether the maintainers raise it release by release."""
        return self.raises >= RAISES_OF_A_HABIT


class LeftBehind(Struct, frozen=True):
    """A commit raised an exact pin or lifted a cap in some places, and others still have the old value."""

    commit: Commit
    package: str
    old: str
    """The specifier that the commit replaced, such as `==0.45.0` or `>=1,<2`."""
    new: str
    """The exact pin that the raised places have today. It is empty where a cap was lifted."""
    raised_in: tuple[str, ...]
    """The files in which the commit replaced it."""
    places: tuple[Entry, ...]
    """The requirements that had the old value just before the commit, and have had it ever since."""

"""What comments and history say of a watch's lines. It is gathered for `auto` alone."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from msgspec import Struct, field

from driftbot._pins.comments import Origin
from driftbot._pins.entry import Entry
from driftbot._pins.history import CapOrigin, CommitMessage, LeftBehind
from driftbot._pins.pin import Pin
from driftbot._policy.pythons import Pythons
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Release


class Suggestion(NamedTuple):
    """The one condition that a comment's prose amounts to, in both of its spellings."""

    comment: str
    """The text of an `Until:` comment."""
    key: str
    """Its key in a config's `until`."""
    value: str | date | dict[str, str]


class CommentEvidence(Struct, frozen=True):
    """What the comments around one requirement say of it."""

    text: str = ""
    """The prose that belongs to it."""
    is_temporary: bool = False
    """Whether its prose says so."""
    is_lasting: bool = False
    needs_a_person: bool = False
    """Whether it gives a reason that a trial cannot settle."""
    blamed: tuple[Entry, ...] = ()
    """The exact pins and caps of other packages in its list that it names."""
    until: tuple[str, ...] = ()
    """What follows `Until:` in the comments that govern it."""
    suggestion: Suggestion | None = None
    python_needed: str | None = None
    """Such as `python>=3.12`, where it says that the releases above the cap need that."""
    is_copy: bool = False
    places: tuple[str, ...] = ()
    """The paths and addresses that a copy's prose names. The likeliest comes first."""
    is_partial: bool = False
    """Whether the prose tells only where some lines once came from. Such a copy follows nothing."""
    origin: Origin | None = None
    """What its `Source:` comment, or its list's `Mirror:` comment, names."""
    is_mirrored: bool = False

    @property
    def source(self) -> str | None:
        """The path or address that it must match, if that can be told."""
        if origin := self.origin:
            if not origin.file:
                return str(origin)
            return f"{origin.repo}@{origin.branch or origin.commit}:{origin.file}"
        return next(iter(self.places), None)


class AutoEvidence(Struct, frozen=True):
    """All that `auto` has found out about one base branch."""

    pythons: Pythons | None = None
    """It is None where they were given."""
    comments: Mapping[Entry, CommentEvidence] = field(default_factory=dict)
    """It has every line that limits a package's versions."""
    sources: Mapping[Entry, tuple[TrackedFile, ...]] = field(default_factory=dict)
    """For a copy, the lists that pin its package in the place that its comment names."""
    unread_sources: Mapping[Entry, str] = field(default_factory=dict)
    """For the first copy of each place that cannot be read, the cause."""
    origins: Mapping[Entry, CapOrigin] = field(default_factory=dict)
    """Where each cap came from, and each other pin that a comment calls temporary or blames."""
    first_shut_out: Mapping[Entry, Release | None] = field(default_factory=dict)
    """The earliest release above each cap, or None if there is none. It lacks the caps of which the index
    cannot tell."""
    out_of_reach: frozenset[str] = frozenset()
    """The files with caps that no pull request's CI installs."""
    left_behind: Sequence[LeftBehind] = ()
    elsewhere: Mapping[Pin, str] = field(default_factory=dict)
    """The pins that another watch of the config looks after, each with that watch's name."""
    recent_messages: Sequence[CommitMessage] = ()
    is_history_cut: bool = False
    failures: tuple[str, ...] = ()
    """The reads that failed, and may succeed another time."""

    def comment(self, entry: Entry) -> CommentEvidence:
        return self.comments.get(entry, CommentEvidence())

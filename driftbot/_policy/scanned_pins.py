"""A snapshot's pins line by line, as `scan` lists them, and the `Until:` lines that it can write for them."""

from collections.abc import Sequence
from datetime import date
from enum import StrEnum

from msgspec import Struct
from packaging.version import Version

from driftbot._formats.changes import FileChange, apply_edits
from driftbot._formats.listing import Listing
from driftbot._pins.edit import Edit
from driftbot._pins.entry import Entry, Place
from driftbot._pins.history import Commit
from driftbot._pins.pin import Pin
from driftbot._policy.auto_evidence import CommentEvidence
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.temporary_caps import caps_of


class PinKind(StrEnum):
    """What its comments and its history make of a pin. The words are part of the JSON format."""

    TEMPORARY = "temporary"
    COPIED = "copied"


class ShutOutRelease(Struct, frozen=True):
    """The release that would be installed without a pin, and the packages that keep it out too."""

    version: Version
    held_by: tuple[str, ...]


class ScannedPin(Struct, frozen=True, eq=False):
    """One requirement that has a version or a URL, with its evidence."""

    entry: Entry
    listing: Listing
    comment: CommentEvidence
    brought_by: Commit | None
    is_temporary_by_history: bool
    blocks: ShutOutRelease | None = None
    is_due: bool = False
    """Whether the plan lifts it in a trial."""

    @property
    def package(self) -> str:
        return self.entry.line.package

    @property
    def pin(self) -> Pin:
        """All the lines of its package in its list."""
        return self.listing.pins[self.package]

    @property
    def place(self) -> Place:
        return self.entry.place

    @property
    def specifier(self) -> str:
        line = self.entry.line
        return str(line) if line.opaque else line.value.text

    @property
    def requirement(self) -> str:
        return self.specifier if self.entry.line.opaque else self.package + self.specifier

    @property
    def is_temporary_by_comment(self) -> bool:
        return bool(self.comment.until) or self.entry.has_nameless_until or self.comment.is_temporary

    @property
    def kind(self) -> PinKind | None:
        """A pin that is both counts as temporary."""
        if self.pin.is_ignored:
            return None
        if self.is_temporary_by_comment or self.is_temporary_by_history:
            return PinKind.TEMPORARY
        return PinKind.COPIED if self.comment.is_copy else None

    @property
    def commit(self) -> Commit | None:
        """The one that brought a temporary pin's cap."""
        return self.brought_by if self.kind is PinKind.TEMPORARY else None

    @property
    def since(self) -> date | None:
        return self.commit.day if self.commit else None

    @property
    def conditions(self) -> tuple[str, ...]:
        """What it waits for, written or suggested, as `Until:` comments put it."""
        if self.comment.suggestion:
            return (self.comment.suggestion.comment,)
        return self.comment.until


def scanned_pins(snapshot: Snapshot) -> list[ScannedPin]:
    """In the order of their files and lines."""
    evidence = snapshot.auto
    by_history = {entry for cap in caps_of(snapshot) for entry in cap.answers_to_a_release}
    pins = []
    for target in snapshot.targets:
        for entry in target.listing.entries:
            if entry not in evidence.comments:
                continue
            origin, comment = evidence.origins.get(entry), evidence.comments[entry]
            commit = origin.commit if origin else None
            pins.append(ScannedPin(entry, target.listing, comment, commit, entry in by_history))
    return sorted(pins, key=lambda pin: (pin.entry.path, pin.entry.first))


def writable(pins: Sequence[ScannedPin]) -> list[ScannedPin]:
    """The pins whose suggestion can be written so that it governs no other versions than theirs.

    A comment above a line governs the package's later lines too, as far as the next `Until:` block.
    """
    chosen = []
    next_line_has_a_block: dict[Pin, bool] = {}
    for pin in reversed(pins):
        can_be_written = bool(pin.comment.suggestion) and pin.entry.can_annotate and not pin.pin.is_ignored
        is_chosen = can_be_written and next_line_has_a_block.get(pin.pin, True)
        if is_chosen:
            chosen.append(pin)
        next_line_has_a_block[pin.pin] = is_chosen or bool(pin.entry.annotations.until)
    return chosen[::-1]


def with_until_lines(pins: Sequence[ScannedPin]) -> tuple[FileChange, ...]:
    """The files with these pins' suggestions written into them."""
    edits = []
    for scanned in pins:
        assert scanned.comment.suggestion
        line_alone = Pin(scanned.package, (scanned.entry,))
        edits.append((scanned.listing, Edit(line_alone, until=scanned.comment.suggestion.comment)))
    return apply_edits(edits)

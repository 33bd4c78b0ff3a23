"""Every pin of a repository, with what its comments say of it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cache, partial

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._evidence.comments.copies import copy_comment, is_address, path_of, places_in
from driftbot._evidence.comments.remarks import Remarks, remarks_of
from driftbot._evidence.comments.suggestions import Suggestion, suggest_until
from driftbot._evidence.comments.temporary import is_temporary
from driftbot._formats.listing import Listing, Read
from driftbot._formats.lists import find_lists
from driftbot._pins.comments import Label, Origin, read_comment
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin, Place


class PinKind(StrEnum):
    """What a pin's comment makes of it."""

    TEMPORARY = "temporary"
    COPIED = "copied"


@dataclass(eq=False)
class ScannedPin:
    """One requirement that has a version or a URL."""

    entry: Entry
    listing: Listing
    comment: str = ""
    kind: PinKind | None = None
    sources: Sequence[str] = ()
    """The paths and addresses that it must match. The likeliest comes first."""
    origin: Origin | None = None
    """What its `Source:` comment, or its list's `Mirror:` comment, names."""
    written_until: tuple[str, ...] = ()
    """What follows `Until:` in the comments that govern it."""
    suggestion: Suggestion | None = None
    since: date | None = None
    blocks: Version | None = None

    @property
    def package(self) -> str:
        return self.entry.line.package

    @property
    def specifier(self) -> str:
        line = self.entry.line
        return str(line) if line.opaque else line.value.text

    @property
    def public_specifier(self) -> str:
        """Without a local label: `2.5.1+cpu` and `2.5.1+cu124` are builds of one version."""
        return ",".join(clause.partition("+")[0] for clause in self.entry.line.value.text.split(","))

    @property
    def source(self) -> str | None:
        """The path or address that it must match, if that can be told."""
        if origin := self.origin:
            return f"{origin.repo}@{origin.branch or origin.commit}:{origin.file}"
        return next(iter(self.sources), None)

    @property
    def requirement(self) -> str:
        return self.specifier if self.entry.line.opaque else self.package + self.specifier

    @property
    def place(self) -> Place:
        return Place(self.entry.path, self.entry.number)

    @property
    def pin(self) -> Pin:
        """All the lines of its package in its list."""
        return self.listing.pins[self.package]

    @property
    def conditions(self) -> tuple[str, ...]:
        """What it waits for, as `Until:` comments put it."""
        if self.suggestion:
            return (self.suggestion.comment,)
        return self.written_until


@dataclass(frozen=True)
class Inventory:
    """What a repository's files hold."""

    paths: Collection[str]
    lists: Mapping[str, Sequence[Listing]]
    """By the path of their file."""
    unreadable: Mapping[str, str]
    """The cause, by the path of the file."""
    pins: Sequence[ScannedPin]

    def of_kind(self, kind: PinKind) -> list[ScannedPin]:
        return [pin for pin in self.pins if pin.kind is kind]

    def markers(self, paths: Iterable[str]) -> str:
        """The markers in these files and in what they include. Those that a program wrote are left out."""
        markers = []
        for path in paths:
            for listing in self.lists.get(path, ()):
                written = (pin for pin in listing.whole.pins.values() if not pin.generated)
                markers += [line.marker for pin in written for line in pin.lines if line.marker]
        return " ".join(markers)


def take_inventory(read: Read, paths: Collection[str]) -> Inventory:
    found = find_lists(read, paths, "")
    listings = [listing for lists in found.lists.values() for listing in lists]
    packages = {package for listing in listings for package in listing.pins}
    known_paths = frozenset(paths)
    pins = [pin for listing in listings for pin in _pins_of(listing, packages, known_paths)]
    pins.sort(key=lambda pin: (pin.entry.path, pin.entry.first))
    for pin in pins:
        pin.sources = _likeliest_first(pin, found.lists)
    return Inventory(known_paths, found.lists, found.unreadable, pins)


def _pins_of(listing: Listing, packages: Collection[str], paths: Collection[str]) -> Iterator[ScannedPin]:
    entries = [entry for pin in listing.pins.values() for entry in pin.entries]
    if not entries:
        return
    entries.sort(key=lambda entry: entry.first)
    mirrored = _mirrored(listing, entries[0])
    neighbours = cache(partial(_neighbours, listing))
    for remarks in remarks_of(entries, listing.document.lines):
        entry = remarks.entry
        if entry.line.value.bare and not entry.line.opaque:
            continue
        pin = ScannedPin(entry, listing, remarks.own)
        # A generated file's comments say what asked for a package, and nothing of why it is pinned.
        if not pin.pin.generated:
            pin.origin = pin.pin.annotations.source or mirrored
            pin.written_until = _written_until(pin.pin, entry)
            _read_comments(pin, remarks, packages, paths)
            if pin.kind is PinKind.TEMPORARY and not pin.written_until:
                pin.suggestion = suggest_until(remarks.own, entry.line, packages, neighbours())
        yield pin


def _read_comments(
    pin: ScannedPin, remarks: Remarks, packages: Collection[str], paths: Collection[str]
) -> None:
    """A pin may be both a copy and temporary. It then counts as temporary, and still has its sources."""
    if pin.origin:
        pin.kind = PinKind.COPIED
    elif comment := copy_comment(remarks):
        pin.kind = PinKind.COPIED
        pin.comment = pin.comment if comment.removesuffix(".") in pin.comment else comment
        for place in places_in(comment):
            source = place if is_address(place) else path_of(place, comment, pin.entry.path, paths)
            pin.sources = [*pin.sources, source or place]
    if pin.written_until:
        pin.kind = PinKind.TEMPORARY
    elif remarks.own and is_temporary(remarks.own, pin.entry, packages):
        pin.kind = PinKind.TEMPORARY
        pin.comment = remarks.own


def _neighbours(listing: Listing) -> set[str]:
    """The list's packages. In some formats a bare name is no pin, so a line with only a name counts too."""
    names = {*listing.whole.pins, *(line.strip().strip("-\"', ") for line in listing.document.lines)}
    # A project may list its own extras.
    own = re.findall(r"""(?m)^name *= *["']([\w.-]+)""", listing.document.text)[:1]
    return names - {"", *map(canonicalize_name, own)}


def _written_until(pin: Pin, entry: Entry) -> tuple[str, ...]:
    """A block above a line governs the package's lines from there to its next such block."""
    texts: tuple[str, ...] = ()
    for earlier in pin.entries[: pin.entries.index(entry) + 1]:
        texts = earlier.annotations.until or texts
    return (*texts, entry.inline_until.text) if entry.inline_until else texts


def _mirrored(listing: Listing, first: Entry) -> Origin | None:
    for line in reversed(listing.document.lines[: first.first]):
        if line.strip() and not line.lstrip().startswith(("#", "-")):
            return None
        comment = read_comment(line)
        if comment and comment.label is Label.MIRROR:
            return comment.origin
    return None


def _likeliest_first(pin: ScannedPin, lists: Mapping[str, Sequence[Listing]]) -> Sequence[str]:
    """Of several files, those that list the package come first."""

    def lacks_the_package(source: str) -> bool:
        return all(pin.package not in listing.pins for listing in lists.get(source, ()))

    return sorted(pin.sources, key=lacks_the_package)

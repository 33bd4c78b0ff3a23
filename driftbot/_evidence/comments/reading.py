"""Reads the comments of every line that limits a package's versions."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from packaging.utils import canonicalize_name

from driftbot._evidence.comments.copies import copy_comment, path_of, places_in, says_partial
from driftbot._evidence.comments.remarks import Remarks, mentions, remarks_of
from driftbot._evidence.comments.suggestions import python_needed, suggest_until
from driftbot._evidence.comments.temporary import is_lasting, is_temporary, needs_a_person
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Label, Origin, read_comment
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._policy.auto_evidence import CommentEvidence
from driftbot._util.names import is_address
from driftbot._util.records import replace


def read_comments(lists: Sequence[Listing], paths: Collection[str]) -> dict[Entry, CommentEvidence]:
    """`lists` are all that are looked after in one repository, and `paths` are its files."""
    reader = _CommentReader(lists, paths)
    found: dict[Entry, CommentEvidence] = {}
    for listing in lists:
        for path in listing.documents:
            found.update(reader.read(listing, path))
    return found


class _CommentReader:
    """Knows the repository's packages and files, which tell a name in a comment from a word."""

    def __init__(self, lists: Sequence[Listing], paths: Collection[str]) -> None:
        self._paths = frozenset(paths)
        self._packages_in: dict[str, set[str]] = {}
        for listing in lists:
            self._packages_in.setdefault(listing.document.path, set()).update(listing.pins)
        self._packages = {package for listing in lists for package in listing.pins}

    def read(self, listing: Listing, path: str) -> Iterator[tuple[Entry, CommentEvidence]]:
        """The lines that one of the list's files holds."""
        entries = [entry for entry in listing.entries if entry.path == path]
        if not entries:
            return
        entries.sort(key=lambda entry: entry.first)
        lines = listing.documents[path].lines
        mirrored = _mirrored(lines, entries[0])
        neighbours = cache(partial(_neighbours, listing))
        held_back = [entry for entry in entries if entry.line.value.ceiling is not None]
        for remarks in remarks_of(entries, lines):
            entry, text = remarks.entry, remarks.own
            if entry.line.value.bare and not entry.line.opaque:
                continue
            # A generated file's comments say what asked for a package, and nothing of why it is pinned.
            if path in listing.generators:
                yield entry, CommentEvidence(text)
                continue
            pin = listing.pins[entry.line.package]
            evidence = self._as_a_copy(remarks, pin.annotations.source or mirrored)
            evidence = replace(evidence, until=_written_until(pin, entry), is_mirrored=mirrored is not None)
            if text and entry.line.value.ceiling is not None and not entry.line.value.exact:
                evidence = replace(evidence, blamed=_blamed(text, entry, held_back))
            if text and is_temporary(text, entry, self._packages):
                evidence = replace(evidence, text=text, is_temporary=True)
                if not (evidence.until or entry.has_nameless_until):
                    suggestion = suggest_until(text, entry.line, self._packages, neighbours())
                    evidence = replace(evidence, suggestion=suggestion)
            elif text and is_lasting(text):
                evidence = replace(evidence, is_lasting=True)
            yield (
                entry,
                replace(evidence, python_needed=python_needed(text), needs_a_person=needs_a_person(text)),
            )

    def _as_a_copy(self, remarks: Remarks, origin: Origin | None) -> CommentEvidence:
        entry, text = remarks.entry, remarks.own
        if origin:
            return CommentEvidence(text, is_copy=True, origin=origin)
        comment = copy_comment(remarks)
        if comment is None:
            return CommentEvidence(text)
        places = []
        for place in places_in(comment):
            path = None if is_address(place) else path_of(place, comment, entry.path, self._paths)
            places.append(path or place)
        # Of several files, those that list the package come first.
        places.sort(key=lambda place: entry.line.package not in self._packages_in.get(place, ()))
        if comment.removesuffix(".") not in text:
            text = comment
        return CommentEvidence(text, is_copy=True, places=tuple(places), is_partial=says_partial(comment))


def _blamed(comment: str, entry: Entry, held_back: Sequence[Entry]) -> tuple[Entry, ...]:
    others = [other for other in held_back if other.line.package != entry.line.package]
    return tuple(other for other in others if mentions(comment, other.line.package))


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


def _mirrored(lines: Sequence[str], first: Entry) -> Origin | None:
    for line in reversed(lines[: first.first]):
        if line.strip() and not line.lstrip().startswith(("#", "-")):
            return None
        comment = read_comment(line)
        if comment and comment.label is Label.MIRROR:
            return comment.origin
    return None

"""A list of requirements with all that it includes, seen as pins."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct, field
from packaging.utils import canonicalize_name

from driftbot._formats.generated import generator_of
from driftbot._formats.interface import EVERY_LIST, Document, File, Include
from driftbot._formats.locks.names import is_lock
from driftbot._formats.oldest import why_oldest
from driftbot._formats.registry import format_for, load_format
from driftbot._pins.cells import Matrix
from driftbot._pins.drop import PIN_LABELS, is_named_constraints
from driftbot._pins.edit import Edit, Retired
from driftbot._pins.entry import Entry, Place
from driftbot._pins.new_cap import cap_note
from driftbot._pins.pin import Generator, Pin
from driftbot._pins.values import Values
from driftbot._util import limits
from driftbot._util.errors import BadFile
from driftbot._util.paths import path_beside
from driftbot._util.records import replace


class UnreadInclude(NamedTuple):
    """An include by URL, which is never followed."""

    place: Place
    url: str


class Listing(Struct, frozen=True, eq=False):
    """One list of requirements with all that it includes, as pins by package."""

    documents: Mapping[str, Document]
    """The file that holds the list comes first."""
    pins: Mapping[str, Pin]
    generators: Mapping[str, Generator] = field(default_factory=dict)
    """Those of its files that a program wrote."""
    unread: tuple[UnreadInclude, ...] = ()
    with_includes: "Listing | None" = None
    """It is set where each file is decided by itself, so that `pins` leaves out what the list includes."""

    @property
    def whole(self) -> "Listing":
        """All that installing this list installs."""
        return self.with_includes or self

    @property
    def document(self) -> Document:
        return next(iter(self.documents.values()))

    @property
    def entries(self) -> list[Entry]:
        """The lines of all its pins, package by package."""
        return [entry for pin in self.pins.values() for entry in pin.entries]

    def entries_of(self, package: str) -> tuple[Entry, ...]:
        return self.pins[package].entries if package in self.pins else ()

    def is_own(self, entry: Entry) -> bool:
        """Whether the entry stands in the list itself, and not in a file or group that it includes."""
        section = self.document.section or EVERY_LIST
        is_in_section = canonicalize_name(entry.section) == canonicalize_name(section)
        return entry.path == self.document.path and (section == EVERY_LIST or is_in_section)

    def retired_with_prose(self, entry: Entry) -> Retired:
        """Which of the comments above an entry go when its last version does."""
        from driftbot._formats.outdated_prose import prose_about_the_package

        return Retired(PIN_LABELS, prose_about_the_package(entry, self.documents[entry.path]))

    def without_outdated_prose(self, edit: Edit) -> Edit:
        """An edit that lifts bounds, with the comments taken out that were there for those bounds."""
        from driftbot._formats.outdated_prose import prose_about_the_cap

        retired = dict(edit.retired)
        for part in edit.pin.parts:
            kept = [line for entry in part for line in edit.slot(entry)]
            for entry in part:
                # Above a cap that driftbot added, what people wrote was there before it.
                if not edit.changes(entry) or cap_note(entry):
                    continue
                above, inline = prose_about_the_cap(entry, kept, self.documents[entry.path])
                if above or inline:
                    so_far = retired.get(entry, Retired())
                    retired[entry] = Retired(so_far.labels, above or so_far.prose, inline)
        return replace(edit, retired=retired)

    def values(self, package: str, matrix: Matrix) -> Values:
        """The package's values in the cells where they are known. A URL or a variable hides them all."""
        pin = self.pins.get(package)
        return pin.values(matrix) if pin and not pin.opaque else {}


Read = Callable[[str], bytes | None]
"""Gives the file at a path, or None if there is none. A failed read raises `ReadError`."""


def overlaid(read: Read, edited: Mapping[str, bytes]) -> Read:
    """Gives the edited files in the place of those that `read` has."""
    return lambda path: edited[path] if path in edited else read(path)


def load_listing(
    read: Read,
    path: str,
    origin: str,
    section: str | None = None,
    *,
    is_target: bool = False,
    with_bare_names: bool = False,
) -> Listing:
    """Read one list and its includes. `origin` names the repository and branch in errors.

    A target's own pins can be decided without an include by URL. A source without it would be incomplete.
    """
    loader = _Loader(read, origin, section, is_target, with_bare_names)
    loader.visit(path, constraint=False, trail=(), named_at=origin)
    return replace(listing_of(loader.documents, loader.entries.values(), origin), unread=tuple(loader.unread))


def listing_of(documents: Mapping[str, Document], entries: Iterable[Entry], origin: str) -> Listing:
    """The list that these entries of these documents make."""
    by_package: dict[str, list[Entry]] = {}
    for entry in entries:
        own = by_package.setdefault(entry.line.package, [])
        own.append(_with_why_oldest(entry, documents[entry.path]))
        if len(own) > limits.LINES_PER_PIN:
            here = f"{origin} {entry.path}:{entry.number}"
            raise BadFile(f"{here}: a package may have {limits.LINES_PER_PIN} lines at most")
    generators = {}
    for path, document in documents.items():
        if generator := generator_of(path, document.lines):
            generators[path] = generator
    pins = {name: Pin(name, tuple(own), generators) for name, own in by_package.items()}
    return Listing(documents, pins, generators)


def _with_why_oldest(entry: Entry, document: Document) -> Entry:
    oldest = why_oldest(entry, document.oldest_rows.get(entry.first))
    return replace(entry, deliberate=oldest) if oldest and not entry.deliberate else entry


def load_sections(read: Read, path: str, origin: str) -> dict[str | None, Listing]:
    """Each list in the file, by its section. A file that is one list has it under None."""
    sections = format_for(path).sections(File(path, read(path) or b"", origin))
    if not sections:
        return {None: load_listing(read, path, origin)}
    return {section: load_listing(read, path, origin, section) for section in sections}


class _Loader(Struct):
    """Follows a list's includes, and gathers their documents and entries."""

    read: Read
    origin: str
    section: str | None
    is_target: bool
    with_bare_names: bool
    unread: list[UnreadInclude] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)
    entries: dict[tuple[str, int], Entry] = field(default_factory=dict)
    visited: set[tuple[str, bool]] = field(default_factory=set)

    def visit(self, path: str, constraint: bool, trail: tuple[str, ...], named_at: str) -> None:
        """`trail` has the files that lead to this one, and `named_at` is the line that names it."""
        if path in trail:
            raise BadFile(f"{named_at}: the files include each other: {' -> '.join((*trail, path))}")
        if (path, constraint) in self.visited:
            return
        if len(trail) > limits.INCLUDE_DEPTH:
            raise BadFile(f"{named_at}: files may be included {limits.INCLUDE_DEPTH} deep at most")
        if len(self.documents) > limits.INCLUDE_COUNT:
            raise BadFile(f"{named_at}: {limits.INCLUDE_COUNT} files may be included at most")
        self.visited.add((path, constraint))
        file = self._file(path, named_at)
        if trail:
            document = load_format("requirements").parse(file, None)
        else:
            document = format_for(path, file.data).parse(file, self.section)
        self.documents[path] = document
        is_required = bool(trail) and is_named_constraints(path)
        for index, entry in enumerate(document.entries):
            if constraint:
                self.entries.setdefault((path, index), replace(entry, constraint=True))
            else:
                self.entries[path, index] = replace(entry, is_required=True) if is_required else entry
        for include in document.includes:
            if self.is_target and re.match(r"(?i)https?://", include.path):
                self.unread.append(UnreadInclude(Place(path, include.number), include.path))
                continue
            here = f"{file.where}:{include.number}"
            self.visit(_included_path(include, path, here), include.constraint, (*trail, path), here)

    def _file(self, path: str, named_at: str) -> File:
        data = self.read(path)
        if data is None:
            raise BadFile(f"{named_at}: there is no file {path}")
        others = sum(len(document.data) for document in self.documents.values() if document.path != path)
        if len(data) + others > limits.FILE_BYTES and not is_lock(path):
            raise BadFile(f"{self.origin} {path}: the limit, with includes, is {limits.FILE_BYTES:,} bytes")
        return File(path, data, self.origin, self.with_bare_names)


def _included_path(include: Include, parent: str, here: str) -> str:
    path = path_beside(parent, include.path)
    if path is None or ":" in include.path or "${" in include.path:
        raise BadFile(
            f"{here}: will not follow `{include.path}`: only a plain path inside the same repository is read"
        )
    return path

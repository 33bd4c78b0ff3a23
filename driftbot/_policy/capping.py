"""Where a new cap goes. `bisect --write` and `[watch.breakage]` both place their caps with this."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from driftbot._formats.changes import FileChange, apply_edits
from driftbot._formats.interface import Document, located
from driftbot._formats.listing import Listing, Read, load_listing, overlaid
from driftbot._formats.new_names import is_command, with_name_added
from driftbot._formats.sections import is_always_installed
from driftbot._pins.cells import Cell
from driftbot._pins.comments import TRIAL
from driftbot._pins.drop import only_constrains
from driftbot._pins.edit import Edit, Retired
from driftbot._pins.entry import UV_CONSTRAINTS, Entry, Place
from driftbot._pins.environment import may_hold
from driftbot._pins.new_cap import NewCap, cap_note
from driftbot._pins.pin import Pin
from driftbot._pins.values import Value, value_of
from driftbot._policy.locks import EditedPin
from driftbot._policy.writable import why_unwritable
from driftbot._util.paths import places_meant
from driftbot._util.records import replace


class InstalledList(NamedTuple):
    """A list that the failed job installs. What it includes is found from here."""

    path: str
    section: str | None = None
    """Without it, a project's dependencies, and every list of any other file."""


class NoPlace(Enum):
    """Why a cap cannot be written."""

    FLOOR = auto()
    """A line of the project's asks for that very release, or a later one."""
    SHUT_OUT_ALREADY = auto()
    NO_LIST = auto()
    IGNORED = auto()
    """Its line says `driftbot: ignore`, so a cap beside it would never be lifted."""
    LOCK = auto()
    """A lock cannot be solved with it."""


class PlacedCaps(NamedTuple):
    """The files with the caps in them. Locks are not renewed yet."""

    changes: tuple[FileChange, ...]
    places: dict[str, Place]
    """Where each package's cap stands in the changed files."""
    unplaced: dict[str, NoPlace]
    pins: tuple[EditedPin, ...]
    """The lists that got a cap, which tell the locks to renew."""


def place_caps(
    read: Read,
    lists: Sequence[InstalledList],
    caps: Sequence[NewCap],
    origin: str,
    cell: Cell | None = None,
    may_edit: Callable[[str], bool] = lambda _: True,
) -> PlacedCaps:
    """Write each cap where whoever installs these lists will meet it.

    The package's own line comes before a new one, and published metadata after any other list. Among equals,
    the earlier list wins. With a `cell`, lines for other Pythons and platforms are left alone.
    """
    files = _Files(read, lists, origin, cell, may_edit)
    unplaced = {}
    for cap in caps:
        if cause := _place(files, cap):
            unplaced[cap.package] = cause
    places: dict[str, Place] = {}
    pins = []
    for cap in caps:
        for entry in files.entries_of(cap.package):
            if cap.package not in unplaced and cap_note(entry):
                places.setdefault(cap.package, entry.place)
                pins.append(EditedPin(cap.package, entry.path, entry.section, is_lifted=False))
    return PlacedCaps(files.changes(), places, unplaced, tuple(pins))


class _List(NamedTuple):
    """The entries of one section of one file."""

    listing: Listing
    document: Document
    section: str
    entries: list[Entry]

    @property
    def is_published(self) -> bool:
        return self.section.startswith("project.") or any(entry.published for entry in self.entries)

    @property
    def is_command(self) -> bool:
        return any(is_command(located(entry)) for entry in self.entries)


class _Files:
    """The job's lists, with the edits that have been made so far."""

    def __init__(
        self,
        read: Read,
        lists: Sequence[InstalledList],
        origin: str,
        cell: Cell | None,
        may_edit: Callable[[str], bool],
    ) -> None:
        self._read = read
        self._lists = lists
        self._origin = origin
        self._cell = cell
        self._may_edit = may_edit
        self.edited: dict[str, bytes] = {}

    def changes(self) -> tuple[FileChange, ...]:
        return tuple(FileChange(path, self._read(path), data) for path, data in self.edited.items())

    def lists(self) -> list[_List]:
        found: dict[tuple[str, str], _List] = {}
        for wanted in self._lists:
            for own in self._lists_of(wanted):
                found.setdefault((own.document.path, own.section), own)
        return list(found.values())

    def editable_lists(self) -> list[_List]:
        return [own for own in self.lists() if self._may_edit(own.document.path)]

    def entries_of(self, package: str) -> list[Entry]:
        return [entry for own in self.lists() for entry in self.own_lines(own, package)]

    def own_lines(self, own: _List, package: str) -> list[Entry]:
        return [entry for entry in own.entries if entry.line.package == package and self._applies(entry)]

    def _applies(self, entry: Entry) -> bool:
        return self._cell is None or may_hold(entry.line, self._cell)

    def _lists_of(self, wanted: InstalledList, is_input: bool = False) -> Iterator[_List]:
        read = overlaid(self._read, self.edited)
        listing = load_listing(
            read, wanted.path, self._origin, wanted.section, is_target=True, with_bare_names=True
        )
        entries = sorted(listing.entries, key=lambda e: e.first)
        for path, document in listing.documents.items():
            if path in listing.generators:
                # An edit of a compiled file would be lost, so the cap goes into what it is made from.
                if not is_input:
                    for source in self._inputs(path, listing.generators[path].inputs):
                        yield from self._lists_of(InstalledList(source), is_input=True)
                continue
            sections: dict[str, list[Entry]] = {}
            if document.format.can_add or wanted.section == UV_CONSTRAINTS:
                sections[document.section or ""] = []
            for entry in entries:
                if entry.path != path:
                    continue
                if path != wanted.path or _is_wanted(entry.section, document, wanted):
                    sections.setdefault(entry.section, []).append(entry)
            yield from (_List(listing, document, section, own) for section, own in sections.items())

    def _inputs(self, compiled: str, names: Sequence[str]) -> Iterator[str]:
        """A header names them from the folder in which its command ran: the top, or the file's own."""
        for name in names:
            yield from [path for path in places_meant(compiled, name) if self._read(path) is not None][:1]


def _is_wanted(section: str, document: Document, wanted: InstalledList) -> bool:
    if wanted.section is None and document.path.endswith(("setup.py", "setup.cfg")):
        return is_always_installed(section, document.data)
    return document.section == wanted.section or wanted.section in (None, section)


def _place(files: _Files, cap: NewCap) -> NoPlace | None:
    allowed = value_of(*(entry.line.specifier for entry in files.entries_of(cap.package)))
    if allowed.excludes(cap.applied_to(value_of())):
        return NoPlace.FLOOR
    if allowed.within(cap.applied_to(value_of())):
        return NoPlace.SHUT_OUT_ALREADY
    if any(entry.is_ignored for entry in files.entries_of(cap.package)):
        return NoPlace.IGNORED
    lists = files.editable_lists()
    private = [own for own in lists if not own.is_published]
    published = [own for own in lists if own.is_published]
    for write, candidates in (
        (_cap_own_lines, private),
        (_add_line, [own for own in private if not own.is_command]),
        (_cap_own_lines, published),
        (_add_line, [own for own in private if own.is_command]),
        (_add_line, published),
    ):
        for own in sorted(candidates, key=lambda own: _preference(own, cap)):
            if write(files, own, cap):
                return None
    return NoPlace.NO_LIST


def _preference(own: _List, cap: NewCap) -> tuple[bool, ...]:
    """Fewer users meet an extra than the dependencies, and a constraint installs nothing by itself."""
    has_parent = any(entry.line.package in cap.required_by for entry in own.entries)
    constrains = own.section == UV_CONSTRAINTS or any(map(only_constrains, own.entries))
    is_always_there = is_always_installed(own.section, own.document.data)
    if own.is_published:
        return is_always_there, not has_parent
    return not constrains, not has_parent, not is_always_there


def _cap_own_lines(files: _Files, own: _List, cap: NewCap) -> bool:
    """Cap each of the package's lines in the list that lets the release in, or none of them."""
    entries = [
        entry
        for entry in files.own_lines(own, cap.package)
        if entry.line.value.specifiers.contains(cap.release, prereleases=True)
    ]
    if not entries or not all(_can_take(entry, cap) for entry in entries):
        return False
    edits = [(own.listing, _edit(entry, cap, _value_before(entry))) for entry in entries]
    return _write(files, edits)


def _add_line(files: _Files, own: _List, cap: NewCap) -> bool:
    if any(entry.obstacle for entry in own.entries):
        return False  # Where one line has hashes, pip wants them on all.
    data = with_name_added(own.document, own.section, cap.package)
    if data is None:
        return False
    unchanged = dict(files.edited)
    files.edited[own.document.path] = data
    for again in files.lists():
        if (again.document.path, again.section) == (own.document.path, own.section):
            names = [e for e in again.entries if e.line.package == cap.package and e.line.value.bare]
            can_take = names and _can_take(names[-1], cap)
            if can_take and _write(files, [(again.listing, _edit(names[-1], cap))]):
                return True
    files.edited = unchanged
    return False


def _can_take(entry: Entry, cap: NewCap) -> bool:
    """A line that already follows a source or waits for a condition has a purpose of its own."""
    is_spoken_for = (entry.annotations or entry.inline_until) and not cap_note(entry)
    if is_spoken_for or entry.line.opaque or entry.obstacle or entry.line.value.exact:
        return False
    return entry.can_annotate and why_unwritable(_edit(entry, cap)) is None


def _value_before(entry: Entry) -> Value | None:
    note = cap_note(entry)
    return note.before if note else entry.line.value


def _edit(entry: Entry, cap: NewCap, before: Value | None = None) -> Edit:
    line = entry.line.with_value(cap.applied_to(entry.line.value))
    edit = Edit(Pin(cap.package, (entry,)), {entry: (line,)}, until=TRIAL, note=cap.comment(before))
    if earlier := cap_note(entry):
        return replace(edit, retired={entry: Retired(prose=(earlier.comment,))})
    return edit


def _write(files: _Files, edits: Sequence[tuple[Listing, Edit]]) -> bool:
    changes = apply_edits(edits)
    files.edited |= {change.path: change.new for change in changes}
    return bool(changes)

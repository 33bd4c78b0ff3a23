"""A requirements file with all that it includes, seen as pins."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from driftbot import _limits
from driftbot._errors import BadFile
from driftbot._names import inside_path
from driftbot._requirements.cells import Cell, Matrix
from driftbot._requirements.comments import Annotations, read_annotations
from driftbot._requirements.document import Document, Entry, Include
from driftbot._requirements.line import Line
from driftbot._requirements.markers import cells_where
from driftbot._requirements.pipfile import parse_pipfile
from driftbot._requirements.pyproject import DEFAULT_SECTION, parse_pyproject
from driftbot._requirements.values import Values, value_of


def values_of(lines: Iterable[Line], matrix: Matrix) -> Values:
    """The lines' intersection in each cell where any of them holds."""
    specifiers: dict[Cell, tuple[str, ...]] = dict.fromkeys(matrix, ())
    for line in lines:
        for cell in line.cells(matrix):
            specifiers[cell] += (line.specifier,)
    return {cell: value_of(*found) for cell, found in specifiers.items() if found}


@dataclass(frozen=True, eq=False)
class Pin:
    """All the lines of one package."""

    package: str
    entries: tuple[Entry, ...]
    _values: dict[Matrix, Values] = field(default_factory=dict, repr=False)

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(entry.line for entry in self.entries)

    @property
    def constraint(self) -> bool:
        """Whether the package is only constrained, and not asked for."""
        return all(entry.constraint for entry in self.entries)

    @cached_property
    def parts(self) -> tuple[tuple[Entry, ...], ...]:
        """The entries by the file or array that they stand in, the one that an edit goes to first."""
        parts: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            parts.setdefault((entry.path, entry.section), []).append(entry)
        return tuple(
            sorted(
                map(tuple, parts.values()),
                key=lambda part: (
                    not any(entry.line.value.exact for entry in part),
                    not _versioned(part),
                    not read_annotations(part[0].comments),
                ),
            )
        )

    @cached_property
    def annotations(self) -> Annotations:
        return read_annotations(comment for part in reversed(self.parts) for comment in part[0].comments)

    def values(self, matrix: Matrix) -> Values:
        """Its value in each cell that lists it. Means nothing if the pin is `unreadable`."""
        if (values := self._values.get(matrix)) is None:
            values = values_of(self.lines, matrix)
            if not self.constraint and any(entry.constraint for entry in self.entries):
                asked = values_of((entry.line for entry in self.entries if not entry.constraint), matrix)
                values = {cell: values[cell] for cell in asked}
            self._values[matrix] = values
        return values

    def unreadable(self, matrix: Matrix) -> str | None:
        """What keeps its values from being known."""
        for line in self.lines:
            if line.opaque:
                return line.opaque
            if line.marker and cells_where(line.marker, matrix) is None:
                return f"a marker that a Python version and a platform do not settle ({line.marker})"
        return None

    @property
    def scattered(self) -> bool:
        """Whether more than one file or group limits its versions."""
        return sum(map(_versioned, self.parts)) > 1

    def uneditable(self, matrix: Matrix) -> str | None:
        if any(entry.hashed for entry in self.entries):
            return "hashes"
        return self.unreadable(matrix)


def _versioned(entries: Iterable[Entry]) -> bool:
    return any(not entry.line.value.bare for entry in entries)


@dataclass(frozen=True, eq=False)
class Listing:
    documents: Mapping[str, Document]
    pins: Mapping[str, Pin]

    def values(self, package: str, matrix: Matrix) -> Values:
        """The package's values; none if it is not listed or cannot be read."""
        pin = self.pins.get(package)
        return pin.values(matrix) if pin and not pin.unreadable(matrix) else {}


def load_listing(
    read: Callable[[str], bytes | None], path: str, origin: str, section: str | None = None
) -> Listing:
    """Read `path` and its includes through `read`, which gives None for a file that is not there."""
    documents: dict[str, Document] = {}
    entries: dict[tuple[str, int], Entry] = {}
    visited: set[tuple[str, bool]] = set()

    def visit(path: str, constraint: bool, trail: tuple[str, ...], named_at: str) -> None:
        if path in trail:
            raise BadFile(f"{named_at}: the files include each other: {' -> '.join((*trail, path))}")
        if (path, constraint) in visited:
            return
        if len(trail) > _limits.INCLUDE_DEPTH:
            raise BadFile(f"{named_at}: files may be included {_limits.INCLUDE_DEPTH} deep at most")
        if len(documents) > _limits.INCLUDE_COUNT:
            raise BadFile(f"{named_at}: {_limits.INCLUDE_COUNT} files may be included at most")
        visited.add((path, constraint))
        data = read(path)
        if data is None:
            raise BadFile(f"{named_at}: there is no file {path}")
        if len(data) + sum(len(d.data) for d in documents.values() if d.path != path) > _limits.FILE_BYTES:
            raise BadFile(f"{origin} {path}: the limit, with includes, is {_limits.FILE_BYTES:,} bytes")
        if not trail and (section or path.lower().endswith(".toml")):
            document = parse_pyproject(path, data, origin, section or DEFAULT_SECTION)
        else:
            document = parse_pipfile(path, data, origin)
        documents[path] = document
        for index, entry in enumerate(document.entries):
            if not constraint or (path, index) not in entries:
                entries[path, index] = replace(entry, constraint=True) if constraint else entry
        for include in document.includes:
            here = f"{origin} {path}:{include.number}"
            visit(_included_path(include, path, here), include.constraint, (*trail, path), here)

    visit(path, False, (), origin)
    by_package: dict[str, list[Entry]] = {}
    for entry in entries.values():
        by_package.setdefault(entry.line.package, []).append(entry)
        if len(by_package[entry.line.package]) > _limits.LINES_PER_PIN:
            here = f"{origin} {entry.path}:{entry.number}"
            raise BadFile(f"{here}: a package may have {_limits.LINES_PER_PIN} lines at most")
    return Listing(documents, {package: Pin(package, tuple(found)) for package, found in by_package.items()})


def _included_path(include: Include, parent: str, here: str) -> str:
    path = inside_path(posixpath.join(posixpath.dirname(parent), include.path))
    if path is None or ":" in include.path or "${" in include.path:
        raise BadFile(
            f"{here}: will not follow `{include.path}`: only a plain path inside the same repository is read"
        )
    return path

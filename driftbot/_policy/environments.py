"""Which requirements are installed together, and with which settings.

A list is *always* installed with what it includes, with its project's dependencies if it is an extra, and
with uv's overrides and constraints. The config adds `installed_with`. Beyond that nothing says for sure, so
there are also the lists *nearby*, such as those that its file passes to pip.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from operator import is_
from typing import TYPE_CHECKING

from driftbot._formats.interface import EVERY_LIST, Document
from driftbot._formats.listing import Listing, load_listing
from driftbot._formats.lists import read_lists
from driftbot._formats.passed_files import passed_files
from driftbot._formats.registry import format_for
from driftbot._formats.requirements import Requirements
from driftbot._pins.cells import Cell, python_order
from driftbot._pins.drop import only_constrains
from driftbot._pins.entry import UV_CONSTRAINTS, UV_OVERRIDES, Entry
from driftbot._pins.environment import InstallSettings
from driftbot._policy.exclusions import is_excluded
from driftbot._policy.pin_set import PinSet, unplaced
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._util.errors import BadFile
from driftbot._util.paths import places_meant
from driftbot._util.records import replace

if TYPE_CHECKING:
    from driftbot._formats.projects import LocalProject

_BUILD_SECTIONS = ("build-system.requires", "tool.uv.build-constraint-dependencies")
_PROJECT_SECTION = re.compile(r"project\.|dependency-groups\.|build-system\.|tool\.(uv|poetry)\.")
_OWN_PROJECT = re.compile(r"""(^\s*|-e\s+|\binstall\s(.*\s)?)["']?\./?(\[[^\]]*\])?["']?(\s|$)""")
_MAIN_INDEX_OPTIONS = ("--index-url", "--pypi-url", "--no-index")


class Environments:
    """The environments of one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._read = cache(self._read_file)
        self.lists_in = cache(self._lists_in)
        self.configured = cache(self._configured)
        self._sets_in = cache(self._find_sets_in)
        self._bare_names = cache(self._find_bare_names)
        self._passed: dict[str, list[PinSet]] = {}
        self._project_above = cache(self._find_project_above)

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Environments":
        """They are made once for a snapshot and all its copies that have the same lists and cells."""
        known: Environments | None = snapshot.worked_out.get(cls)
        if known is None or not all(map(is_, _inputs(known._snapshot), _inputs(snapshot))):
            known = snapshot.worked_out[cls] = cls(snapshot)
        return known

    def project(self, file: TrackedFile) -> "LocalProject":
        """The nearest project."""
        return self._project_above(posixpath.dirname(file.file))

    def cells(self, file: TrackedFile) -> list[Cell]:
        """The watch's cells that are not excluded, and that the file's project supports."""
        check, matrix = self._snapshot.watch.install_check, self._snapshot.matrix
        cells = [cell for cell in matrix if not (check and is_excluded(check, file, cell))]
        if file in self._snapshot.upstreams:
            return cells
        return [cell for cell in cells if self.project(file).supports(cell)]

    def cells_with_oldest(self, file: TrackedFile) -> list[Cell]:
        """`cells`, and the project's oldest Python if the watch's Pythons are those of another project."""
        project, matrix = self.project(file), self._snapshot.matrix
        if not project.pythons or not matrix:
            return self.cells(file)
        oldest = project.pythons[0]
        is_older = python_order(oldest) < python_order(matrix[0].python)
        is_inner = bool(project.folder) and oldest not in self._project_above("").pythons
        if not (is_older and is_inner) and any(map(project.supports, matrix)):
            return self.cells(file)
        added = [Cell(oldest, platform) for platform in dict.fromkeys(cell.platform for cell in matrix)]
        return [*filter(project.supports, added), *self.cells(file)]

    def always(self, file: TrackedFile) -> PinSet:
        """The list, and all that its own files say is installed with it."""
        if file in self._snapshot.upstreams:
            return _pin_set(file.listing)
        return self.of_listing(file.listing)

    def of_listing(self, listing: Listing) -> PinSet:
        """As `always`, for any list of the base."""
        pins, path, section = _pin_set(listing), listing.document.path, _section(listing)
        if posixpath.basename(path) != "pyproject.toml" or not _PROJECT_SECTION.match(section):
            return pins
        project = self._project_above(posixpath.dirname(path))
        entries = pins.entries
        if section.startswith("project.optional-dependencies."):
            entries += self._entries_in(path, ("project.dependencies",))
        if not _is_for_the_build(listing) and not section.startswith("tool.poetry."):
            entries += self._entries_in(project.uv_file, (UV_OVERRIDES, UV_CONSTRAINTS))
            for uv_toml, key, line in project.uv_toml_lines:
                entries.append(replace(unplaced(line, uv_toml), section=key, constraint=True))
        return PinSet.of_entries(entries, project.settings, pins.paths)

    @cached_property
    def installed_with(self) -> tuple[PinSet, ...]:
        """What the config says goes into the same environment. A constraints file asks for no package."""
        sets = []
        for file in self._snapshot.companions:
            pins = _pin_set(file.listing)
            entries = (replace(entry, constraint=only_constrains(entry)) for entry in pins.entries)
            sets.append(PinSet.of_entries(entries, self.of_listing(file.listing).settings, pins.paths))
        check = self._snapshot.watch.install_check
        texts = check.requirements_installed_with if check else []
        return (*sets, *map(PinSet.of_requirement, texts))

    def _configured(self, file: TrackedFile) -> PinSet:
        """`always` with `installed_with`, and with the bare names that the list has beside its pins.

        Any list may be installed by uv, so it gets its project's cutoffs and sources. They only keep pins.
        """
        pins, project = self.always(file), self.project(file).settings
        settings = pins.settings._replace(
            exclude_newer=project.exclude_newer,
            exclude_newer_of=project.exclude_newer_of,
            sources=tuple((dict(project.sources) | dict(pins.settings.sources)).items()),
        )
        names = self._bare_names(file.file).get(_section(file.listing), [])
        return PinSet.of_entries([*pins.entries, *names], settings, pins.paths).joined(self.installed_with)

    def nearby(self, file: TrackedFile) -> list[PinSet]:
        """The lists that may be installed with this one, though nothing says for sure."""
        sets = list(self.passed_to_pip(file))
        own = _section(file.listing)
        for section, pins in self._sets_in(file.file).items():
            if section != own and (section in _BUILD_SECTIONS) == (own in _BUILD_SECTIONS):
                sets.append(pins)
        including = self.including(file)
        # Constraints that no list includes are given to pip some other way, and may meet any list.
        if not including and any(map(only_constrains, file.listing.entries)):
            including = [other for other in self._snapshot.targets if other.file != file.file]
        return [*sets, *(_pin_set(other.listing) for other in including)]

    @cached_property
    def packages(self) -> set[str]:
        """All that the targets and the tracked branches list."""
        return {package for file in self._snapshot.files for package in file.listing.whole.pins}

    def including(self, file: TrackedFile) -> list[TrackedFile]:
        """The watch's lists in other files that include this one."""
        return self._includers.get(file.file, [])

    def passed_to_pip(self, file: TrackedFile) -> list[PinSet]:
        """The files that the list's file names with `-r` or `-c`, and its project if it has `-e .`."""
        if file.file not in self._passed:
            self._passed[file.file] = self._find_passed(file)
        return self._passed[file.file]

    @cached_property
    def _includers(self) -> dict[str, list[TrackedFile]]:
        includers: dict[str, list[TrackedFile]] = {}
        for target in self._snapshot.targets:
            for path in target.listing.whole.documents.keys() - {target.file}:
                includers.setdefault(path, []).append(target)
        return includers

    def _find_project_above(self, folder: str) -> "LocalProject":
        from driftbot._formats.projects import nearest_project

        return nearest_project(self._read, folder, self._snapshot.where)

    def _find_sets_in(self, path: str) -> dict[str, PinSet]:
        """Each list of the file, by its section."""
        sets = {_section(listing): _pin_set(listing) for listing in self.lists_in(path)}
        for section, names in self._bare_names(path).items():
            pins = sets.get(section) or PinSet({}, _settings(names[0].index_options), (path,))
            sets[section] = PinSet.of_entries([*pins.entries, *names], pins.settings, pins.paths)
        return sets

    def _find_bare_names(self, path: str) -> dict[str, list[Entry]]:
        """By section. In a command, a name without a version is no pin, but it is installed all the same."""
        names: dict[str, list[Entry]] = {}
        if isinstance(format_for(path, self._read(path) or b""), Requirements):
            return names
        with suppress(BadFile):
            where = self._snapshot.where
            listing = load_listing(self._read, path, where, EVERY_LIST, is_target=True, with_bare_names=True)
            for entry in listing.document.entries:
                if entry.line.value.bare and not entry.line.opaque:
                    names.setdefault(entry.section, []).append(entry)
        return names

    def _find_passed(self, file: TrackedFile) -> list[PinSet]:
        from driftbot._formats.projects import PROJECT_FILES

        document = file.listing.document
        lines = document.code_lines
        sets: list[PinSet] = []
        # A requirements file's includes are part of its list.
        if not isinstance(document.format, Requirements):
            passed = dict.fromkeys(found for line in lines for found in passed_files(line))
            for written, as_constraints in passed:
                sets += self._included(file, written, as_constraints=as_constraints)
        if any(map(_OWN_PROJECT.search, lines)):
            for path in (path for name in PROJECT_FILES for path in places_meant(file.file, name)):
                for listing in self.lists_in(path):
                    if _first_entry(listing).published and not _is_for_the_build(listing):
                        sets.append(_pin_set(listing))
        return sets

    def _entries_in(self, path: str, sections: tuple[str, ...]) -> list[Entry]:
        lists = [listing for listing in self.lists_in(path) if _section(listing) in sections] if path else []
        return [entry for listing in lists for entry in listing.entries]

    def _included(self, file: TrackedFile, written: str, *, as_constraints: bool) -> Iterator[PinSet]:
        for path in places_meant(file.file, written):
            with suppress(BadFile):
                pins = _pin_set(load_listing(self._read, path, file.where, is_target=True))
                entries = (replace(e, constraint=e.constraint or as_constraints) for e in pins.entries)
                yield PinSet.of_entries(entries, pins.settings, pins.paths)

    def _lists_in(self, path: str) -> list[Listing]:
        try:
            return read_lists(self._read, path, self._snapshot.where, self._snapshot.watch.pattern)
        except BadFile:
            return []  # It is not there, or its fault is in a part that the watch does not cover.

    def _read_file(self, path: str) -> bytes | None:
        document = self._documents.get(path)
        return document.data if document else self._snapshot.read(path)

    @cached_property
    def _documents(self) -> dict[str, Document]:
        documents: dict[str, Document] = {}
        for target in (*self._snapshot.companions, *self._snapshot.targets):
            documents |= target.listing.whole.documents
        return documents


def _inputs(snapshot: Snapshot) -> tuple[object, ...]:
    """All of a snapshot that its environments depend on."""
    files = snapshot.targets, snapshot.upstreams, snapshot.companions, snapshot.read
    return *files, snapshot.matrix, snapshot.watch.install_check, snapshot.watch.pattern


def _pin_set(listing: Listing) -> PinSet:
    """One list with what it includes, and with the indexes that pip's options there name."""
    whole = listing.whole
    options = [option for document in whole.documents.values() for option in document.index_options]
    # A command or a tox section has options of its own, which all its entries carry.
    options += _first_entry(listing).index_options if listing.pins else ()
    takes_prereleases = any(document.takes_prereleases for document in whole.documents.values())
    if listing.pins and _first_entry(listing).takes_prereleases:
        takes_prereleases = True
    settings = _settings(options)._replace(takes_prereleases=takes_prereleases)
    return PinSet(whole.pins, settings, tuple(whole.documents))


def _settings(index_options: Iterable[str]) -> InstallSettings:
    settings = InstallSettings()
    for option in index_options:
        name, _, address = option.partition(" ")
        if name in _MAIN_INDEX_OPTIONS:
            settings = settings._replace(main_index=address)
        else:
            settings = settings._replace(has_extra_index=True)
    return settings


def _first_entry(listing: Listing) -> Entry:
    return next(iter(listing.pins.values())).entries[0]


def _section(listing: Listing) -> str:
    return _first_entry(listing).section if listing.pins else ""


def _is_for_the_build(listing: Listing) -> bool:
    """A build has an environment of its own."""
    return _section(listing) in _BUILD_SECTIONS

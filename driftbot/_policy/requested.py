"""What `bisect` and `changed` are asked to install: the files of `-r`, or else the project and its tests."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from packaging.utils import canonicalize_name

from driftbot._formats.interface import EVERY_LIST, Document
from driftbot._formats.listing import Listing, Read, load_listing
from driftbot._formats.passed_files import passed_files
from driftbot._formats.projects import PROJECT_FILES, LocalProject, nearest_project, toml_in
from driftbot._formats.sections import extra_of, group_of, is_always_installed
from driftbot._formats.shell.installers import installed_by
from driftbot._pins.entry import UV_CONSTRAINTS, UV_OVERRIDES, Entry
from driftbot._pins.environment import InstallSettings
from driftbot._policy.capping import InstalledList
from driftbot._policy.pin_set import PinSet
from driftbot._util.errors import BadFile, UsageError
from driftbot._util.names import inside_path
from driftbot._util.records import replace
from driftbot._util.toml import value_at
from driftbot._util.words import listed

ORIGIN = "the checkout's"

_NAMES_FOR_TESTS = (("test", "tests", "testing"), ("dev", "develop"))
_FILES_FOR_TESTS = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
    "{}/requirements.txt",
)
_LOCATION = r"\.{1,2}(?:/[^\s\[]*)?(?:\[[\w,. -]*\])?|git\+\S+"
_LISTED_LOCATION = re.compile(rf"""\s*(?:- +)?["']?(?:(?:-e|--editable)[ =]*)?({_LOCATION})["']?\s*""")
_SIGNS_OF_A_PACKAGE = ("build-system", "tool.setuptools", "project.scripts", "project.dynamic")
_MAIN_INDEX_OPTIONS = ("--index-url", "--pypi-url")


class Requested(NamedTuple):
    """The requirements, with the places that they were read from."""

    lists: tuple[InstalledList, ...]
    pins: PinSet
    locations: tuple[str, ...]
    """Folders and addresses to install, such as `.[test]`. Only a build can tell what they require."""
    extra_indexes: tuple[str, ...]
    project: LocalProject | None
    """The project whose pyproject.toml is among the files."""


def requested_in_files(read: Read, folder: str, named: Sequence[InstalledList]) -> Requested:
    """`folder` is the working folder, from the top of the checkout."""
    gathered = _Gatherer(read, folder)
    for wanted in named:
        gathered.add(wanted)
    return gathered.finish()


def requested_by_project(read: Read, folder: str) -> Requested:
    """The project in the folder, with the extras, groups and files that are named for its tests."""
    project_files = _present(read, folder, PROJECT_FILES) or _present(read, folder, ["Pipfile"])
    lists = []
    for path in project_files:
        sections = _sections(_load(read, InstalledList(path, EVERY_LIST)))
        lists += [InstalledList(path, section) for section in sections]
    own = [found for found in lists if _is_for_everyone(found, read(found.path) or b"")]
    own += map(InstalledList, _present(read, folder, ["requirements.txt"]))
    for_tests = _lists_for_tests(read, folder, lists)
    if not (project_files or for_tests or own):
        raise UsageError(
            "there is no project or requirements.txt here; name what to install with -r or --with"
        )
    requested = requested_in_files(read, folder, [*for_tests, *own])
    if not _is_installable(read, folder):
        return requested
    extras = ",".join(filter(None, (extra_of(wanted.section or "") for wanted in for_tests)))
    return requested._replace(locations=(f".[{extras}]" if extras else ".", *requested.locations))


class _Gatherer:
    """Collects some lists, and all that they bring in."""

    def __init__(self, read: Read, folder: str) -> None:
        self._read = read
        self._folder = folder
        self._lists: list[InstalledList] = []
        self._entries: list[Entry] = []
        self._locations: list[str] = []
        self._index_options: list[str] = []
        self._takes_prereleases = False
        self._project: LocalProject | None = None

    def add(self, wanted: InstalledList, *, as_constraints: bool = False) -> None:
        if wanted in self._lists:
            return
        listing = _load(self._read, wanted)
        if wanted.section is None and wanted.path.endswith((*PROJECT_FILES[1:], ".ini")):
            # A setup.py's extras and tox's other environments are installed only on request.
            self._add_project(wanted.path, ())
            self._follow(listing.document)
            return
        self._lists.append(wanted)
        entries = _entries(listing, wanted)
        if posixpath.basename(wanted.path) == "pyproject.toml":
            entries = self._without_own_extras(wanted.path, entries)
        elif wanted.section is None:
            for document in listing.documents.values():
                self._follow(document)
        for entry in entries:
            self._index_options += entry.index_options
            self._takes_prereleases |= entry.takes_prereleases
            # The index's release stands in for conda's, and a list's own index is among those asked.
            on_index = entry.on_index or entry.is_conda or bool(entry.index_options)
            self._entries.append(
                replace(entry, on_index=on_index, constraint=entry.constraint or as_constraints)
            )

    def finish(self) -> Requested:
        if self._project and _is_managed_by_uv(self._read, self._project.uv_file):
            for section in (UV_OVERRIDES, UV_CONSTRAINTS):
                self.add(InstalledList(self._project.uv_file, section))
        settings = self._project.settings if self._project else InstallSettings()
        if self._takes_prereleases:
            settings = settings._replace(takes_prereleases=True)
        extra_indexes = []
        for option in dict.fromkeys(self._index_options):
            name, _, address = option.partition(" ")
            if name in _MAIN_INDEX_OPTIONS:
                settings = settings._replace(main_index=address)
            elif name == "--extra-index-url":
                extra_indexes.append(address)
        pins = PinSet.of_entries(self._entries, settings)
        locations = tuple(dict.fromkeys(self._locations))
        return Requested(tuple(self._lists), pins, locations, tuple(extra_indexes), self._project)

    def _without_own_extras(self, path: str, entries: list[Entry]) -> list[Entry]:
        """`app[test]` in app's own file means its other lists, and never a package of that name elsewhere."""
        project = nearest_project(self._read, posixpath.dirname(path), ORIGIN)
        if project.fault:
            raise BadFile(project.fault)
        self._project = self._project or project
        own = [entry.line for entry in entries if entry.line.package == project.name]
        if extras := {extra for line in own for extra in line.extras}:
            self._add_project(path, extras)
        return [entry for entry in entries if entry.line.package != project.name]

    def _add_location(self, location: str) -> None:
        """A project's own files tell most of what it requires, without a build."""
        self._locations.append(location)
        folder, _, extras = location.rstrip("]").partition("[")
        for path in _present(self._read, posixpath.join(self._folder, folder), PROJECT_FILES):
            self._add_project(
                path, {canonicalize_name(extra.strip()) for extra in extras.split(",") if extra}
            )

    def _add_project(self, path: str, extras: Collection[str]) -> None:
        listing = _load(self._read, InstalledList(path, EVERY_LIST))
        for section in _sections(listing):
            is_asked_for = canonicalize_name(extra_of(section) or "") in extras
            if is_asked_for or is_always_installed(section, listing.document.data):
                self.add(InstalledList(path, section))

    def _follow(self, document: Document) -> None:
        """The indexes, folders and files that it hands to pip."""
        self._index_options += document.index_options
        self._takes_prereleases |= document.takes_prereleases
        named = {entry.first for entry in document.entries if entry.line.opaque}
        for row, line in enumerate(document.code_lines):
            if row not in named:
                for location in _locations_in(line):
                    self._add_location(location)
            # A requirements file's includes are part of its list already.
            if not document.includes:
                self._add_passed_files(line, posixpath.dirname(document.path))

    def _add_passed_files(self, line: str, own_folder: str) -> None:
        for written, as_constraints in passed_files(line):
            beside = _present(self._read, own_folder, [written])
            for path in beside or _present(self._read, self._folder, [written]):
                self.add(InstalledList(path), as_constraints=as_constraints)


def _load(read: Read, wanted: InstalledList) -> Listing:
    return load_listing(read, wanted.path, ORIGIN, wanted.section, with_bare_names=True)


def _entries(listing: Listing, wanted: InstalledList) -> list[Entry]:
    entries = listing.entries
    if wanted.section is None or listing.document.section != EVERY_LIST:
        return entries
    if wanted.section not in _sections(listing):
        raise UsageError(f"{wanted.path} has no list {wanted.section}, but {listed(_sections(listing))}")
    return [entry for entry in entries if entry.section == wanted.section]


def _sections(listing: Listing) -> list[str]:
    return list(dict.fromkeys(entry.section for entry in listing.document.entries))


def _is_for_everyone(found: InstalledList, data: bytes) -> bool:
    if posixpath.basename(found.path) == "Pipfile":
        return found.section == "packages"
    return is_always_installed(found.section or "", data)


def _locations_in(line: str) -> Iterator[str]:
    if item := _LISTED_LOCATION.fullmatch(line):
        yield item[1].rstrip("\"'")
    elif "install" in line:
        with suppress(ValueError):  # A quote may close on a later line.
            words = shlex.split(line)
            arguments = (words[found.position][found.start :] for found in installed_by(words))
            yield from (argument for argument in arguments if re.fullmatch(_LOCATION, argument))


def _lists_for_tests(read: Read, folder: str, lists: Sequence[InstalledList]) -> list[InstalledList]:
    for names in _NAMES_FOR_TESTS:
        named = [
            own for own in lists if (extra_of(own.section or "") or group_of(own.section or "")) in names
        ]
        files = [pattern.format(name) for name in names for pattern in _FILES_FOR_TESTS]
        if found := [*named, *map(InstalledList, _present(read, folder, files))]:
            return found
    return [InstalledList(path) for path in _present(read, folder, ["tox.ini"])]


def _present(read: Read, folder: str, names: Sequence[str]) -> list[str]:
    paths = (inside_path(posixpath.join(folder, name)) for name in names)
    return [path for path in paths if path and read(path) is not None]


def _is_managed_by_uv(read: Read, pyproject: str) -> bool:
    if not pyproject or not read(pyproject):
        return False
    has_lock = _present(read, posixpath.dirname(pyproject), ["uv.lock"])
    return bool(has_lock) or value_at(toml_in(read, "", pyproject, ORIGIN), "tool.uv") is not None


def _is_installable(read: Read, folder: str) -> bool:
    """A pyproject.toml may only list what an application needs, which runs from its own folder."""
    pyproject = toml_in(read, folder, "pyproject.toml", ORIGIN)
    if any(value_at(pyproject, key) is False for key in ("tool.uv.package", "tool.poetry.package-mode")):
        return False
    if any(value_at(pyproject, key) is not None for key in _SIGNS_OF_A_PACKAGE):
        return True
    module = nearest_project(read, folder, ORIGIN).name.replace("-", "_")
    return bool(_present(read, folder, ["setup.py", f"src/{module}/__init__.py", f"src/{module}.py"]))

"""What `bisect` and `changed` are asked to install: the files of `-r`, or else the project and its tests."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from driftbot._formats.interface import EVERY_LIST, Document
from driftbot._formats.listing import Listing, Read, load_listing
from driftbot._formats.new_names import UV_CONSTRAINTS
from driftbot._formats.projects import PROJECT_FILES, nearest_project
from driftbot._pins.entry import Entry
from driftbot._pins.environment import InstallSettings
from driftbot._policy.capping import InstalledList
from driftbot._policy.environments import INCLUDE, code_lines
from driftbot._policy.pin_set import PinSet
from driftbot._util.errors import BadFile, UsageError
from driftbot._util.names import inside_path
from driftbot._util.words import listed

ORIGIN = "the checkout's"

_UV_OVERRIDES = "tool.uv.override-dependencies"
_DEPENDENCIES = r"(project|tool\.poetry)\.dependencies|(.*\.)?install[_-]requires( \d+)?"
_FOR_TOX = r"testenv\.deps( \([^a-z]*py[^a-z]*(py[^a-z]*)*\))?"
_EXTRA = r"(?:project\.optional-dependencies|(?:options\.)?extras[_-]require)\.(.+)"
_GROUP = r"dependency-groups\.(.+)|tool\.poetry\.group\.(.+)\.dependencies|tool\.\w+\.(dev)-dependencies"
_TEST_NAMES = ("test", "tests", "testing")
_DEVELOPMENT_NAMES = ("dev", "develop")
_TEST_FILES = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
    "{}/requirements.txt",
)
_LOCATION = re.compile(
    r"""(?:^\s*(?:- +)?|\binstall\s(?:.*\s)?)(?:(?:-e|--editable)[ =]*)?["']?"""
    r"""(\.{1,2}(?:/[^\s"'\[]*)?(?:\[[\w,. -]*\])?(?<!\.txt)(?<!\.in)|git\+\S+?)["']?(?:\s*$|\s+-)"""
)
_MAIN_INDEX_OPTIONS = ("--index-url", "--pypi-url")


class Requested(NamedTuple):
    """The requirements, with the places that they were read from."""

    lists: tuple[InstalledList, ...]
    pins: PinSet
    locations: tuple[str, ...]
    """Folders and addresses to install, such as `.[test]`. Only a build can tell what they require."""
    extra_indexes: tuple[str, ...]


def requested_in_files(read: Read, folder: str, named: Sequence[InstalledList]) -> Requested:
    """`folder` is the working folder, from the top of the checkout."""
    lists: list[InstalledList] = []
    locations: list[str] = []
    for wanted in named:
        listing = _load(read, wanted)
        lists += _usual_lists(listing, wanted)
        for document in listing.documents.values():
            lists += _passed_to_pip(read, folder, document)
            locations += _locations_in(document)
    return _requested(read, folder, lists, locations)


def requested_by_project(read: Read, folder: str) -> Requested:
    """The project in the folder, with the extras, groups and files that are named for its tests."""
    project_files = [path for name in PROJECT_FILES if read(path := posixpath.join(folder, name)) is not None]
    lists = [
        InstalledList(path, section)
        for path in project_files
        for section in _sections(_load(read, InstalledList(path, EVERY_LIST)))
    ]
    own = [found for found in lists if _lists_dependencies(found, read(found.path) or b"")]
    for_tests = (
        _lists_named(read, folder, lists, _TEST_NAMES)
        or _lists_named(read, folder, lists, _DEVELOPMENT_NAMES)
        or _lists_for_tox(read, folder)
    )
    files = [InstalledList(path) for path in _present(read, folder, ["requirements.txt"])]
    if not (project_files or for_tests or files):
        raise UsageError(
            "there is no project or requirements.txt here; name what to install with -r or --with"
        )
    requested = requested_in_files(read, folder, [*for_tests, *files, *own])
    if not _is_installable(read, folder):
        return requested
    extras = [found[1] for wanted in for_tests if (found := re.fullmatch(_EXTRA, wanted.section or ""))]
    project = f".[{','.join(extras)}]" if extras else "."
    return requested._replace(locations=(project, *requested.locations))


def _requested(read: Read, folder: str, lists: list[InstalledList], locations: list[str]) -> Requested:
    settings = InstallSettings()
    if projects := [wanted.path for wanted in lists if posixpath.basename(wanted.path) == "pyproject.toml"]:
        project = nearest_project(read, posixpath.dirname(projects[0]), ORIGIN)
        if project.fault:
            raise BadFile(project.fault)
        settings = project.settings
        if project.uv_file and _is_managed_by_uv(read, project.uv_file):
            lists += [InstalledList(project.uv_file, key) for key in (_UV_OVERRIDES, UV_CONSTRAINTS)]
    entries: list[Entry] = []
    options: list[str] = []
    for wanted in dict.fromkeys(lists):
        listing = _load(read, wanted)
        entries += _entries(listing, wanted)
        if not wanted.path.endswith(".toml"):
            options += [
                option for document in listing.documents.values() for option in document.index_options
            ]
    extra_indexes = []
    for option in dict.fromkeys([*options, *(option for entry in entries for option in entry.index_options)]):
        name, _, address = option.partition(" ")
        if name in _MAIN_INDEX_OPTIONS:
            settings = settings._replace(main_index=address)
        elif name == "--extra-index-url":
            extra_indexes.append(address)
    # The index's release stands in for conda's, and a list's own index is among those that are asked.
    entries = [replace(e, on_index=True) if e.is_conda or e.index_options else e for e in entries]
    pins = PinSet.of_entries(entries, settings)
    return Requested(tuple(dict.fromkeys(lists)), pins, tuple(dict.fromkeys(locations)), tuple(extra_indexes))


def _load(read: Read, wanted: InstalledList) -> Listing:
    return load_listing(read, wanted.path, ORIGIN, wanted.section, with_bare_names=True)


def _entries(listing: Listing, wanted: InstalledList) -> list[Entry]:
    entries = [entry for pin in listing.pins.values() for entry in pin.entries]
    if wanted.section is None or listing.document.section != EVERY_LIST:
        return entries
    if wanted.section not in _sections(listing):
        raise UsageError(f"{wanted.path} has no list {wanted.section}, but {listed(_sections(listing))}")
    return [entry for entry in entries if entry.section == wanted.section]


def _sections(listing: Listing) -> list[str]:
    return list(dict.fromkeys(entry.section for entry in listing.document.entries))


def _usual_lists(listing: Listing, wanted: InstalledList) -> list[InstalledList]:
    """A setup.py's extras and tox's other environments are installed only on request."""
    name = posixpath.basename(wanted.path)
    if wanted.section is None and (name in PROJECT_FILES[1:] or name.endswith(".ini")):
        lists = [InstalledList(wanted.path, section) for section in _sections(listing)]
        return [found for found in lists if _lists_dependencies(found, listing.document.data)]
    return [wanted]


def _lists_dependencies(found: InstalledList, data: bytes) -> bool:
    """Any list of words in a setup.py looks like requirements, so only the one that is passed on counts."""
    variables = [name.decode() for name in re.findall(rb"install_requires *= *(\w+)", data)]
    pattern = "|".join([_DEPENDENCIES, _FOR_TOX, *variables])
    return re.fullmatch(pattern, found.section or "") is not None


def _passed_to_pip(read: Read, folder: str, document: Document) -> Iterator[InstalledList]:
    """The files that a script, a workflow or tox names with `-r`. A requirements file's are in its list."""
    if document.includes or document.path.endswith(".toml"):
        return
    for line in code_lines(document):
        for option, written in INCLUDE.findall(line):
            if "c" not in option[:3]:
                path = re.sub(r"^(.*[$})][^/]*|/[^/]*)/", "", written)
                found = _present(read, posixpath.dirname(document.path), [path]) or _present(
                    read, folder, [path]
                )
                yield from map(InstalledList, found)


def _locations_in(document: Document) -> Iterator[str]:
    if document.path.endswith((".toml", ".py", ".cfg")):
        return
    named = {entry.first for entry in document.entries if entry.line.opaque}
    for row, line in enumerate(code_lines(document)):
        if row not in named and (found := _LOCATION.search(line)):
            yield found[1]


def _lists_named(
    read: Read, folder: str, lists: Sequence[InstalledList], names: Sequence[str]
) -> list[InstalledList]:
    named = []
    for wanted in lists:
        found = re.fullmatch(f"{_EXTRA}|{_GROUP}", wanted.section or "")
        if found and not set(found.groups()).isdisjoint(names):
            named.append(wanted)
    paths = _present(read, folder, [pattern.format(name) for name in names for pattern in _TEST_FILES])
    return [*named, *map(InstalledList, paths)]


def _lists_for_tox(read: Read, folder: str) -> list[InstalledList]:
    return [InstalledList(path) for path in _present(read, folder, ["tox.ini"])]


def _present(read: Read, folder: str, names: Sequence[str]) -> list[str]:
    paths = []
    for path in (inside_path(posixpath.join(folder, name)) for name in names):
        with suppress(BadFile):
            if path and read(path) is not None:
                paths.append(path)
    return paths


def _is_managed_by_uv(read: Read, pyproject: str) -> bool:
    if re.search(rb"(?m)^\[+tool\.uv\b", read(pyproject) or b""):
        return True
    return bool(read(pyproject) and _present(read, posixpath.dirname(pyproject), ["uv.lock"]))


def _is_installable(read: Read, folder: str) -> bool:
    """As for uv, a pyproject.toml that names no build system only lists what an application needs."""
    pyproject = read(posixpath.join(folder, "pyproject.toml")) or b""
    if re.search(rb"(?m)^package(-mode)? *= *false", pyproject):
        return False
    has_own_code = re.search(rb"(?m)^\[(build-system|tool\.setuptools)\b|^dynamic *=", pyproject)
    return bool(has_own_code or _present(read, folder, ["setup.py"]))

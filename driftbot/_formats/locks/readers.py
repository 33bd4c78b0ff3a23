"""Reads each kind of lock."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from packaging.utils import canonicalize_name

from driftbot._formats.interface import File
from driftbot._formats.locks.markers import either, without_extras
from driftbot._formats.locks.names import kind_of_lock
from driftbot._formats.locks.packages import LockedPackage, read_toml, shaped
from driftbot._formats.locks.uv import read_uv_lock
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile

Reader = Callable[[File], list[LockedPackage]]


class _PoetrySource(msgspec.Struct):
    type: str = ""
    url: str = ""


class _PoetryPackage(msgspec.Struct):
    name: str
    version: str
    markers: str | dict[str, str] = ""
    """One for each group that has one, where the groups differ."""
    groups: list[str] = []
    source: _PoetrySource = msgspec.field(default_factory=_PoetrySource)


class _PoetryLock(msgspec.Struct):
    metadata: dict[str, Any]
    package: list[_PoetryPackage] = []


def _read_poetry_lock(file: File) -> list[LockedPackage]:
    locked = []
    for package in read_toml(file, _PoetryLock).package:
        if isinstance(package.markers, str):
            markers = [package.markers]
        else:
            markers = [package.markers.get(group, "") for group in package.groups]
        entry = LockedPackage(package.name, package.version, either(list(map(without_extras, markers))))
        if package.source.type in ("directory", "file"):
            entry = entry._replace(path=package.source.url)
        elif package.source.type in ("git", "url"):
            entry = entry._replace(url=package.source.url)
        else:
            entry = entry._replace(index_url=package.source.url)
        locked.append(entry)
    return locked


class _PdmPackage(msgspec.Struct):
    name: str
    version: str = ""
    marker: str = ""
    extras: list[str] = []
    path: str = ""
    url: str = ""
    git: str = ""


class _PdmLock(msgspec.Struct):
    metadata: dict[str, Any]
    package: list[_PdmPackage] = []


def _read_pdm_lock(file: File) -> list[LockedPackage]:
    locked = []
    for package in read_toml(file, _PdmLock).package:
        # An entry with extras repeats the package's own.
        if package.extras:
            continue
        url, path = package.git or package.url, package.path
        if in_project := re.match(r"file:///\$\{PROJECT_ROOT\}/([^#]*)", url):
            url, path = "", in_project[1] or "."
        marker = without_extras(package.marker)
        locked.append(LockedPackage(package.name, package.version, marker, url=url, path=path))
    return locked


class _PipenvPackage(msgspec.Struct):
    version: str = ""
    markers: str | None = None
    path: str = ""
    file: str = ""
    git: str = ""


def _read_pipenv_lock(file: File) -> list[LockedPackage]:
    try:
        tables = msgspec.json.decode(decode(file.data, file.where)[0], type=dict[str, dict[str, Any]])
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadFile(f"{file.where}: not a Pipfile.lock: {error}") from None
    if tables.pop("_meta", None) is None:
        raise BadFile(f"{file.where}: not a Pipfile.lock: it has no `_meta`")
    locked = []
    for table in tables.values():
        for name, package in shaped(file, table, dict[str, _PipenvPackage]).items():
            entry = LockedPackage(name, package.version.lstrip("="), without_extras(package.markers or ""))
            location = package.git or package.file or package.path
            if package.git or "://" in location:
                locked.append(entry._replace(url=location))
            else:
                locked.append(entry._replace(path=location))
    return locked


class _Location(msgspec.Struct):
    path: str = ""
    url: str = ""


class _StandardPackage(msgspec.Struct):
    name: str
    version: str = ""
    marker: str = ""
    index: str = ""
    vcs: _Location | None = None
    directory: _Location | None = None
    archive: _Location | None = None


class _StandardLock(msgspec.Struct, rename="kebab"):
    lock_version: str
    packages: list[_StandardPackage] = []


def _read_standard_lock(file: File) -> list[LockedPackage]:
    locked = []
    for package in read_toml(file, _StandardLock).packages:
        entry = LockedPackage(package.name, package.version, without_extras(package.marker), package.index)
        if location := package.vcs or package.directory or package.archive:
            entry = entry._replace(url=location.url, path=location.path)
        locked.append(entry)
    return locked


_READERS: dict[str, Reader] = {
    "uv": read_uv_lock,
    "poetry": _read_poetry_lock,
    "pdm": _read_pdm_lock,
    "pipenv": _read_pipenv_lock,
    "standard": _read_standard_lock,
}


def read_lock(file: File) -> list[LockedPackage]:
    """Its packages, each once and under its normal name. Raises `BadFile` with the cause."""
    kind = kind_of_lock(file.path)
    assert kind, "only a lock is read as one"
    packages = (package._replace(name=canonicalize_name(package.name)) for package in _READERS[kind](file))
    return list(dict.fromkeys(packages))

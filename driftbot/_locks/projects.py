"""The repository's own projects, as a lock tool needs them: their manifests alone."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from packaging.utils import canonicalize_name

from driftbot._formats.interface import File
from driftbot._formats.listing import Read
from driftbot._formats.locks.packages import LockedPackage
from driftbot._formats.locks.readers import read_lock
from driftbot._locks.errors import CannotRenew
from driftbot._locks.interface import WHOLE_FILE, Inputs, LockFile, LockJob
from driftbot._locks.scripts.order import UNKNOWN_VERSION, Order
from driftbot._policy.locks import InputOutside
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.names import inside_path
from driftbot._util.toml import as_list, parse_toml, value_at

STANDARD_SECTIONS = ("project.", "dependency-groups.")

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "uv.toml", "poetry.toml", "pdm.toml")
_VERSION = re.compile(rb"""(?mi)^(?:__version__|version)\s*(?::[^=\n]*)?=\s*["']v?(\d[\w.!+-]*)["']""")


def locked_packages(lock: LockFile) -> list[LockedPackage]:
    return read_lock(File(lock.path, lock.data, "the lock"))


def joined(folder: str, path: str) -> str | None:
    """The path from the top of the repository, which itself is "". None if it leads outside."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else inside_path(whole)


def inside(folder: str, path: str) -> str:
    whole = joined(folder, path)
    if whole is None:
        raise CannotRenew(InputOutside(path))
    return whole


def run_in(folder: str, command: str) -> str:
    """The command as it is run from the top of the repository."""
    return f"(cd {shlex.quote(folder)} && {command})" if folder else command


def toml_at(read: Read, path: str) -> dict[str, Any]:
    """The file's table. It is empty if the file is missing or damaged: the lock's tool will say which."""
    with suppress(BadFile):
        return parse_toml(decode(read(path) or b"", path)[0], path)
    return {}


def local_paths(lock: LockFile) -> list[str]:
    """The lock's own folder, and the other folders and files of the repository that it has locked."""
    paths = [lock.folder]
    with suppress(BadFile):
        paths += [
            joined(lock.folder, package.path) or "" for package in locked_packages(lock) if package.path
        ]
    return list(dict.fromkeys(paths))


def project_inputs(read: Read, folders: Iterable[str], sections: tuple[str, ...]) -> Inputs:
    """Where these projects say what they require."""
    inputs = {}
    for folder in folders:
        manifest = posixpath.join(folder, "pyproject.toml")
        pyproject = toml_at(read, manifest)
        inputs[manifest] = sections
        inputs |= dict.fromkeys(_requirement_files(folder, pyproject), WHOLE_FILE)
        if _leaves_requirements_to_its_build(pyproject):
            inputs |= {posixpath.join(folder, name): WHOLE_FILE for name in ("setup.py", "setup.cfg")}
    return inputs


def project_files(read: Read, paths: Iterable[str]) -> dict[str, bytes]:
    """What a tool reads of the projects in these folders. A path may also be a wheel's."""
    wanted = []
    for path in paths:
        pyproject = toml_at(read, posixpath.join(path, "pyproject.toml"))
        wanted += [path, *(posixpath.join(path, name) for name in _MANIFESTS)]
        wanted += _requirement_files(path, pyproject)
        keys = ("project.readme", "project.readme.file", "project.license.file", "tool.poetry.readme")
        wanted += _files_named(path, [value_at(pyproject, key) for key in keys])
    return {path: data for path in wanted if path and (data := read(path)) is not None}


def manifests_and_lock(job: LockJob, lock: LockFile) -> dict[str, bytes]:
    for package in locked_packages(lock):
        inside(lock.folder, package.path)
    files = project_files(job.read, local_paths(lock))
    return files | {lock.path: lock.data}


def order_for(job: LockJob, packages: Iterable[LockedPackage], folders: Iterable[str]) -> Order:
    """What the scripts are told. A dynamic version is the one in the lock, or else in the source."""
    versions = {}
    for folder in folders:
        pyproject = toml_at(job.read, posixpath.join(folder, "pyproject.toml"))
        if name := value_at(pyproject, "project.name"):
            versions[str(canonicalize_name(str(name)))] = _written_version(job.read, folder, pyproject)
    versions |= {package.name: package.version for package in packages if package.version}
    return Order(
        lock=job.lock.name,
        upgrades=list(job.upgrades),
        hidden={package: list(hidden) for package, hidden in job.hidden.items()},
        versions=versions,
        may_build=job.machine.may_build,
    )


def _leaves_requirements_to_its_build(pyproject: dict[str, Any]) -> bool:
    if "project" not in pyproject:
        return value_at(pyproject, "tool.poetry") is None
    return "dependencies" in str(value_at(pyproject, "project.dynamic"))


def _requirement_files(folder: str, pyproject: dict[str, Any]) -> list[str]:
    """The files that setuptools or a hook of Hatch takes the project's requirements from."""
    setuptools = value_at(pyproject, "tool.setuptools.dynamic")
    hatch = value_at(pyproject, "tool.hatch.metadata.hooks.requirements_txt")
    values = [value_at(setuptools, "dependencies.file"), value_at(hatch, "files")]
    if isinstance(extras := value_at(setuptools, "optional-dependencies"), dict):
        values += [value_at(extra, "file") for extra in extras.values()]
    if isinstance(extras := value_at(hatch, "optional-dependencies"), dict):
        values += extras.values()
    return _files_named(folder, values)


def _files_named(folder: str, values: Iterable[object]) -> list[str]:
    """Each value is a path, a list of them, or something else."""
    paths = []
    for value in values:
        for name in as_list(value):
            if isinstance(name, str) and (path := joined(folder, name)):
                paths.append(path)
    return paths


def _written_version(read: Read, folder: str, pyproject: dict[str, Any]) -> str:
    """The version that stands in the project's source, where Hatch, PDM, setuptools or Flit would look."""
    attribute = str(value_at(pyproject, "tool.setuptools.dynamic.version.attr") or "")
    module = attribute.rpartition(".")[0] or str(value_at(pyproject, "project.name")).replace("-", "_")
    module = module.replace(".", "/")
    names = [value_at(pyproject, "tool.hatch.version.path"), value_at(pyproject, "tool.pdm.version.path")]
    names += [f"{top}{module}{end}" for top in ("", "src/") for end in ("/__init__.py", ".py")]
    for path in _files_named(folder, names):
        if found := _VERSION.search(read(path) or b""):
            return found[1].decode()
    return UNKNOWN_VERSION

"""Reads uv.lock. It puts markers on dependencies, so a package's own comes from the ways that lead to it."""

from collections.abc import Iterator
from itertools import chain

import msgspec

from driftbot._formats.interface import File
from driftbot._formats.locks.markers import either, without_extras
from driftbot._formats.locks.packages import LockedPackage, read_toml
from driftbot._pins.markers import all_of

_MOST_WAYS = 12
_MOST_CHARACTERS = 1500
"""A marker past either of these is left out, and the package's `resolution-markers` stand in for it."""

_Way = frozenset[str]
"""The markers along one chain of dependencies."""


class _Dependency(msgspec.Struct):
    name: str
    version: str = ""
    source: dict[str, str] = {}
    marker: str = ""
    extra: list[str] = []
    extras: list[str] = []
    """The same, as the manifest spells it."""


class _Package(msgspec.Struct, rename="kebab"):
    name: str
    source: dict[str, str]
    version: str = ""
    resolution_markers: list[str] = []
    dependencies: list[_Dependency] = []
    optional_dependencies: dict[str, list[_Dependency]] = {}
    dev_dependencies: dict[str, list[_Dependency]] = {}

    @property
    def path(self) -> str:
        kinds = ("editable", "virtual", "directory", "path")
        return next((self.source[kind] for kind in kinds if kind in self.source), "")

    @property
    def forks(self) -> str:
        """Where this one of the package's versions is taken. It is empty if the lock has no other."""
        return either([without_extras(marker) for marker in self.resolution_markers])


class _Manifest(msgspec.Struct, rename="kebab"):
    """What a workspace without a project of its own asks for."""

    dependency_groups: dict[str, list[_Dependency]] = {}


class _Lock(msgspec.Struct):
    version: int
    package: list[_Package] = []
    manifest: _Manifest = msgspec.field(default_factory=_Manifest)

    def asked_for(self) -> Iterator[_Dependency]:
        """By the repository's own projects, with all their extras and groups."""
        lists = list(self.manifest.dependency_groups.values())
        for project in (package for package in self.package if package.path):
            lists += [
                project.dependencies,
                *project.optional_dependencies.values(),
                *project.dev_dependencies.values(),
            ]
        return chain.from_iterable(lists)


def brought_in_by(names: set[str], file: File) -> set[str]:
    """These packages and all that they always depend on."""
    packages = read_toml(file, _Lock).package
    reached: set[str] = set()
    while names - reached:
        reached |= names
        holding = [package for package in packages if package.name in reached]
        names = {each.name for package in holding for each in package.dependencies if not each.marker}
    return reached


def read_uv_lock(file: File) -> list[LockedPackage]:
    lock = read_toml(file, _Lock)
    locked = []
    for package, ways in zip(lock.package, _ways_to_packages(lock), strict=True):
        source = package.source
        locked.append(
            LockedPackage(
                package.name,
                package.version,
                _marker(package, ways),
                index_url=source.get("registry", ""),
                url=source.get("git") or source.get("url", ""),
                path=package.path,
            )
        )
    return locked


def _ways_to_packages(lock: _Lock) -> list[set[_Way]]:
    """For each package, the ways to it from the repository's own projects."""
    by_name: dict[str, list[tuple[int, _Package]]] = {}
    for number, package in enumerate(lock.package):
        by_name.setdefault(package.name, []).append((number, package))
    # For each package by itself, and for each extra that is asked of it.
    ways: dict[tuple[int, str], set[_Way]] = {}
    waiting = [(dependency, _Way()) for dependency in lock.asked_for()]
    for dependency, before in waiting:
        for number, package in by_name.get(dependency.name, ()):
            if not _is_meant(package, dependency):
                continue
            forks = "" if dependency.version else package.forks
            way = (before | {without_extras(dependency.marker), forks}) - {""}
            for extra in ("", *dependency.extra, *dependency.extras):
                if (added := _add(way, ways.setdefault((number, extra), set()))) is not None:
                    onward = package.optional_dependencies.get(extra, []) if extra else package.dependencies
                    waiting += [(each, added) for each in onward]
    return [ways.get((number, ""), set()) for number in range(len(lock.package))]


def _add(way: _Way, known: set[_Way]) -> _Way | None:
    """The way as it was added, or None if a known one holds wherever it does."""
    if any(other <= way for other in known):
        return None
    if len(known) >= _MOST_WAYS:
        way = _Way()
    known -= {other for other in known if way <= other}
    known.add(way)
    return way


def _is_meant(package: _Package, dependency: _Dependency) -> bool:
    """A dependency names its version and source only where the lock has several."""
    return dependency.version in ("", package.version) and dependency.source in ({}, package.source)


def _marker(package: _Package, ways: set[_Way]) -> str:
    by_ways = either(sorted(all_of(*sorted(way)) for way in ways))
    return next((marker for marker in (by_ways, package.forks) if 0 < len(marker) <= _MOST_CHARACTERS), "")

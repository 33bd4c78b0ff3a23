"""Reads uv.lock. It puts markers on dependencies, so a package's own comes from the ways that lead to it."""

from collections.abc import Iterator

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

    def all_dependencies(self) -> Iterator[_Dependency]:
        yield from self.dependencies
        for group in (*self.optional_dependencies.values(), *self.dev_dependencies.values()):
            yield from group


class _Lock(msgspec.Struct):
    version: int
    package: list[_Package] = []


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
    packages = read_toml(file, _Lock).package
    locked = []
    for package, ways in zip(packages, _ways_to(packages), strict=True):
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


def _ways_to(packages: list[_Package]) -> list[set[_Way]]:
    """For each package, the ways to it from the repository's own projects."""
    by_name: dict[str, list[int]] = {}
    for number, package in enumerate(packages):
        by_name.setdefault(package.name, []).append(number)
    ways: list[set[_Way]] = [set() for _ in packages]
    waiting = [(number, _Way()) for number, package in enumerate(packages) if package.path]
    for number, way in waiting:
        if any(known <= way for known in ways[number]):
            continue
        if len(ways[number]) >= _MOST_WAYS:
            way = _Way()
        ways[number] = {known for known in ways[number] if not way <= known} | {way}
        for dependency in packages[number].all_dependencies():
            onward = (way | {without_extras(dependency.marker)}) - {""}
            for other in by_name.get(dependency.name, ()):
                if _is_meant(packages[other], dependency):
                    waiting.append((other, onward))
    return ways


def _is_meant(package: _Package, dependency: _Dependency) -> bool:
    """A dependency names its version and source only where the lock has several."""
    return dependency.version in ("", package.version) and dependency.source in ({}, package.source)


def _marker(package: _Package, ways: set[_Way]) -> str:
    by_ways = either(sorted(all_of(*sorted(way)) for way in ways))
    by_forks = either([without_extras(marker) for marker in package.resolution_markers])
    return next((marker for marker in (by_ways, by_forks) if 0 < len(marker) <= _MOST_CHARACTERS), "")

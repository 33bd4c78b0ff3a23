"""What an index offers for a package, and which of it pip would choose in a cell."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct
from packaging import tags
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from driftbot._pins.cells import Cell, python_order
from driftbot._pins.values import Value
from driftbot._util.records import replace

_SOURCES = (".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz", ".tar")


class Distribution(msgspec.Struct, rename="kebab", gc=False):
    """One wheel or source archive, as the JSON simple index lists it."""

    filename: str
    url: str
    requires_python: str | None = None
    yanked: bool | str | None = False
    core_metadata: bool | dict[str, str] | None = False
    upload_time: str | None = None
    """In ISO 8601, if the index tells."""

    def __hash__(self) -> int:
        return hash(self.url)

    @property
    def is_wheel(self) -> bool:
        return self.filename.endswith(".whl")

    @property
    def is_yanked(self) -> bool:
        return self.yanked not in (False, None)


class Metadata(msgspec.Struct, frozen=True):
    """What a release says of itself. Its texts are as published, and may be invalid."""

    requirements: tuple[str, ...] = ()
    requires_python: str | None = None
    extras: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    """Its project URLs, home page and download address."""
    unreadable: str | None = None
    """Set where the index's link to the release makes no sense, so that none of this is known."""

    @property
    def invalid_requirement(self) -> str | None:
        """One is enough for pip to refuse the release, even under an extra that nothing asks for."""
        return next((text for text in self.requirements if not _is_requirement(text)), None)


@lru_cache(maxsize=16384)
def _is_requirement(text: str) -> bool:
    try:
        Requirement(text)
    except (InvalidRequirement, RecursionError):
        return False
    return True


class System(NamedTuple):
    """A cell, with what decides which wheels fit it."""

    cell: Cell
    glibc: str
    macos: str

    @property
    def full_version(self) -> str:
        """Stands for the newest patch release, which is what CI gets."""
        return f"{self.cell.version}.99"


class Project(Struct, frozen=True):
    """All the releases of one package."""

    name: str
    releases: dict[Version, list[Distribution]]
    """The newest first."""
    takes_prereleases: bool = False
    """Whether the environment that sees them has `--pre`."""

    def admitted(self, value: Value) -> list[Version]:
        return list(value.specifiers.filter(self.releases, prereleases=self.takes_prereleases or None))

    def offer(self, version: Version, system: System) -> Distribution | None:
        """The file that pip would take: not yanked if it can, then a wheel if it can."""
        files = self.releases.get(version, ())
        usable = (file for file in files if fits(file, system) and allows_python(file, system))
        return min(usable, key=lambda file: (file.is_yanked, not file.is_wheel), default=None)

    def choose(self, value: Value, system: System) -> Version | None:
        """The version that pip would take, if nothing else limited it."""

        def is_usable(version: Version) -> bool:
            file = self.offer(version, system)
            return file is not None and (value.exact or not file.is_yanked)

        admitted = value.specifiers.filter(self.releases, prereleases=True)
        if self.takes_prereleases:
            return next(filter(is_usable, admitted), None)
        # The second filter lets a pre-release through only if it is asked for, or if nothing else is usable.
        return next(iter(value.specifiers.filter(filter(is_usable, admitted))), None)

    def described_by(self, version: Version, system: System | None) -> Distribution:
        """The file whose metadata stands for the release.

        Only a build could say what a source release needs, so another cell's wheel is the best guide.
        """
        files = self.releases[version]
        offer = self.offer(version, system) if system else None
        if offer and offer.is_wheel:
            return offer
        return next((file for file in reversed(files) if file.is_wheel), files[0])


def releases_of(name: str, files: Iterable[Distribution]) -> dict[Version, list[Distribution]]:
    by_text: dict[str, list[Distribution]] = {}
    for file in files:
        if text := _version_text(file.filename, name):
            by_text.setdefault(text, []).append(file)
    releases: dict[Version, list[Distribution]] = {}
    for text, found in by_text.items():
        try:
            releases.setdefault(Version(text), []).extend(found)
        except InvalidVersion:
            continue  # pip passes over these too.
    newest_first = sorted(releases, reverse=True)
    return {version: _with_requires_python(releases[version]) for version in newest_first}


def _with_requires_python(files: list[Distribution]) -> list[Distribution]:
    """Some indexes do not say which Pythons a file needs. pip finds out from the file's metadata.

    So such a file is taken to need what another file of its release does.
    """
    stated = next((file.requires_python for file in files if file.requires_python), None)
    if stated is None:
        return files
    return [file if file.requires_python else replace(file, requires_python=stated) for file in files]


def _version_text(filename: str, name: str) -> str | None:
    if filename.endswith(".whl"):
        parts = filename.split("-")
        return parts[1] if len(parts) in (5, 6) else None
    for ending in _SOURCES:
        if filename.endswith(ending):
            return filename.removesuffix(ending)[len(f"{name}-") :]
    return None


def fits(file: Distribution, system: System) -> bool:
    """Whether the file is a source archive, or a wheel for the cell."""
    if not file.is_wheel:
        return True
    _, *tag = file.filename.removesuffix(".whl").rsplit("-", 3)
    return _tag_fits("-".join(tag), system)


def allows_python(file: Distribution, system: System) -> bool:
    return not file.requires_python or _allows(file.requires_python, system.full_version)


@lru_cache(maxsize=4096)
def _allows(requires: str, version: str) -> bool:
    try:
        return SpecifierSet(requires).contains(version)
    except InvalidSpecifier:
        return True  # pip ignores what it cannot read.


@lru_cache(maxsize=65536)
def _tag_fits(tag: str, system: System) -> bool:
    try:
        return not _supported(system).isdisjoint(tags.parse_tag(tag))
    except ValueError:
        return False


@lru_cache(maxsize=256)
def _supported(system: System) -> frozenset[tags.Tag]:
    major, minor, threaded = python_order(system.cell.python)
    interpreter = f"cp{major}{minor}"
    abi = interpreter
    if threaded:
        abi += "t"
    elif (major, minor) < (3, 8):
        abi += "m"
    platforms = list(_platforms(system))
    compiled = tags.cpython_tags((major, minor), [abi], platforms)
    pure = tags.compatible_tags((major, minor), interpreter, platforms)
    return frozenset((*compiled, *pure))


def _platforms(system: System) -> Iterator[str]:
    family, _, machine = system.cell.platform.partition("-")
    if family == "windows":
        yield f"win_{machine}"
    elif family == "macos":
        major, minor = map(int, system.macos.split("."))
        yield from tags.mac_platforms((major, minor), machine)
    else:
        # packaging lists manylinux levels for the running system only.
        aliases = {5: "manylinux1", 12: "manylinux2010", 17: "manylinux2014"}
        for level in range(5, int(system.glibc.split(".")[1]) + 1):
            yield f"manylinux_2_{level}_{machine}"
            if level in aliases:
                yield f"{aliases[level]}_{machine}"
        yield f"linux_{machine}"

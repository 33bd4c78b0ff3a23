"""One package as it would be installed beside a pin in one cell, once that pin is lifted."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from packaging.version import Version

from driftbot._pins.cells import Cell
from driftbot._pins.entry import Entry
from driftbot._pins.environment import Environment, Requirement
from driftbot._pins.line import Line
from driftbot._pins.releases import Project, System
from driftbot._pins.values import Value, value_of
from driftbot._policy.pin_set import PinSet, identity_of
from driftbot._policy.until import Release
from driftbot._resolve.catalog import Catalog, released_at
from driftbot._resolve.holders import held_by
from driftbot._resolve.resolution import Holder, Resolution
from driftbot._resolve.resolver import Resolver
from driftbot._util.fact import Fact
from driftbot._util.records import replace


class Limit(Fact, frozen=True):
    """One line for the package, and the file that it stands in."""

    line: Line
    path: str


class TooNew(Fact, frozen=True):
    """A release does not count yet."""

    release: Release
    min_age: int | None
    """The days that it must have been out. It is None where `exclude-newer` shuts it out."""


class HeldBack(Fact, frozen=True):
    """What keeps a package from a newer release. All of it may be empty."""

    limits: tuple[Limit, ...] = ()
    holders: tuple[Holder, ...] = ()
    too_new: TooNew | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.limits or self.holders or self.too_new)


class NothingInstalled(Fact, frozen=True):
    """No release of the package can be installed."""

    package: str
    held: HeldBack


class LiftedLines(Struct, frozen=True, dict=True):
    """What a drop would make of one package's lines."""

    package: str
    lines: Mapping[Entry, Line]

    def line_after(self, entry: Entry) -> Line:
        return self._by_place.get(identity_of(entry), entry.line)

    def applied_to(self, pins: PinSet) -> PinSet:
        return pins.with_lines(self.package, {entry: [line] for entry, line in self.lines.items()})

    @cached_property
    def _by_place(self) -> dict[object, Line]:
        return {identity_of(entry): line for entry, line in self.lines.items()}


class Install(Struct, frozen=True, eq=False, dict=True):
    """One package in one cell. Only its own lines count, until `resolved` adds the resolver's answer."""

    package: str
    cell: Cell
    pins: PinSet
    """What is installed together, as it stands."""
    lift: LiftedLines
    min_age: int
    resolver: Resolver
    resolution: Resolution | None = None

    @property
    def system(self) -> System:
        return self.resolver.system(self.cell)

    @cached_property
    def catalog(self) -> Catalog:
        """The releases that an installer sees here."""
        return self.resolver.catalog(Environment(self.cell, (), self.pins.settings))

    @cached_property
    def aged_catalog(self) -> Catalog:
        """Those of them that are old enough to count."""
        return self.resolver.catalog(
            Environment(self.cell, (), self.pins.settings).with_min_age(self.min_age)
        )

    @cached_property
    def project(self) -> Project:
        return self.aged_catalog.project(self.package)

    @cached_property
    def entries(self) -> list[Entry]:
        """The package's lines that may hold in the cell, as they stand."""
        return self.pins.lines_for(self.package, self.cell)

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        """The same after the lift."""
        return tuple(dict.fromkeys(Limit(self.lift.line_after(entry), entry.path) for entry in self.entries))

    @cached_property
    def value(self) -> Value:
        return self.value_of([limit.line for limit in self.limits])

    def value_of(self, lines: Sequence[Line]) -> Value:
        """What these lines admit of the releases that can be seen."""
        value = value_of(*(line.specifier for line in lines))
        if "+" not in value.text or any(version.local for version in self.project.releases):
            return value
        # A build such as `2.5.1+cpu` comes from an extra index. Here its public release stands for it.
        return value_of(re.sub(r"\+[^,]*", "", value.text))

    @cached_property
    def newest(self) -> Version | None:
        """The newest release that the package's own lines and the cell admit."""
        return self.project.choose(self.value, self.system)

    @property
    def version(self) -> Version | None:
        """The release that would be installed."""
        if self.resolution is None or self.newest is None or not self._is_resolved:
            return self.newest
        return self.resolution.version(self.package)

    def release(self, version: Version) -> Release:
        moment = released_at(self.catalog.whole_project(self.package), version)
        return Release(self.package, str(version), moment.date() if moment else None)

    def holders(self, version: Version) -> tuple[Holder, ...]:
        """The other packages that keep this release out."""
        if not self._is_resolved:
            return ()
        return tuple(held_by(self.resolver, self.environment, self.package, version))

    def too_new(self, value: Value) -> TooNew | None:
        """The release that `value` would get, if only a cutoff keeps it out."""
        version = self.catalog.whole_project(self.package).choose(value, self.system)
        if version is None or self.project.offer(version, self.system):
            return None
        is_seen = self.catalog.project(self.package).offer(version, self.system)
        return TooNew(self.release(version), self.min_age if is_seen else None)

    @property
    def held_back(self) -> HeldBack:
        """Why `version` is not a newer one."""
        caps = tuple(limit for limit in self.limits if limit.line.value.ceiling is not None)
        if self.newest and self.version != self.newest:
            return HeldBack(caps, self.holders(self.newest))
        return HeldBack(caps, too_new=self.too_new(self.value))

    @cached_property
    def environment(self) -> Environment:
        """What is resolved: the lifted pins, and the package even if none of them asks for it.

        The package and the lifted one come last. Else the resolver would give them their newest releases by
        taking a neighbour back to an old one that states no limits.
        """
        too_young = self.catalog.project(self.package).releases.keys() - self.project.releases.keys()
        own = Requirement(self.package, value_of(*(f"!={version}" for version in sorted(too_young))))
        environment = self.lift.applied_to(self.pins).environment(self.cell).requiring(own)
        return environment.ending_with(self.package, self.lift.package)

    @property
    def _is_resolved(self) -> bool:
        return self.resolution is not None and self.package not in self.resolution.not_looked_up


def resolved(installs: Sequence[Install]) -> list[Install]:
    """The installs with the resolver's answers. One that does not resolve even as it stands gets none."""
    if not installs:
        return []
    resolver = installs[0].resolver
    resolutions = resolver.resolve_all([install.environment for install in installs])
    answered = []
    for install, resolution in zip(installs, resolutions, strict=True):
        if resolution.resolves or resolver.resolve(install.pins.environment(install.cell)).resolves:
            install = replace(install, resolution=resolution)
        answered.append(install)
    return answered

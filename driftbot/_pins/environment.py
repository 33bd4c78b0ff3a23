"""An environment: the requirements that get installed together in one cell, with their own settings."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from packaging.utils import canonicalize_name

from driftbot._pins.cells import Cell
from driftbot._pins.line import Line
from driftbot._pins.markers import reach_of
from driftbot._pins.values import Value, value_of

EXTRA_TEST = re.compile(r"""\bextra\s*==\s*['"]([^'"]*)['"]""")

Cutoff = datetime | timedelta
"""The last moment whose uploads count, or how long before now that is."""


class Requirement(NamedTuple):
    """All that an environment says of one package."""

    package: str
    value: Value
    extras: tuple[str, ...] = ()
    constraint: bool = False
    """It only limits the package's versions, and does not ask for the package."""
    opaque: bool = False
    """Its version is not known here, or it does not come from an index, so it is passed over."""
    override: bool = False
    """Its versions replace the bounds that other packages set."""

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return f"{self.package}{extras}{self.value.text}"

    def joined(self, other: "Requirement") -> "Requirement":
        """What is left of a package's versions when two lists need it."""
        if self.opaque or other.opaque:
            return other if self.opaque else self
        value = value_of(self.value.text, other.value.text)
        extras = tuple(sorted({*self.extras, *other.extras}))
        constraint = self.constraint and other.constraint
        return Requirement(self.package, value, extras, constraint, override=self.override or other.override)


def passed_over(package: str) -> Requirement:
    return Requirement(package, Value(""), opaque=True)


def may_hold(line: Line, cell: Cell) -> bool:
    """Whether the line may apply in the cell. A marker that the cell cannot settle counts as holding."""
    reach = reach_of(line.marker, (cell,))
    return bool(reach.holds or reach.unsettled)


def with_extras(line: Line, extras: Collection[str]) -> Line:
    """A cell's `extra` is empty, so a test for an extra that is asked for is turned into a test for that."""

    def settled(test: re.Match[str]) -> str:
        return 'extra == ""' if canonicalize_name(test[1]) in extras else test[0]

    return line.with_marker(EXTRA_TEST.sub(settled, line.marker))


class InstallSettings(NamedTuple):
    """Where an environment's packages come from, and how new they may be."""

    main_index: str | None = None
    """The index that takes the place of the usual one. It is empty if its address is not known."""
    first_indexes: tuple[str, ...] = ()
    """Indexes that are asked before that one, and supply every package that they have."""
    has_extra_index: bool = False
    """Whether another index or a folder may have what the usual index lacks."""
    sources: tuple[tuple[str, str], ...] = ()
    """Packages that come from one index alone, each with its address, or with none if that is not known."""
    exclude_newer: Cutoff | None = None
    exclude_newer_of: tuple[tuple[str, Cutoff | None], ...] = ()
    """Packages with a cutoff of their own, or with none."""
    min_age: timedelta = timedelta(0)
    """How long a release must have been out to count."""
    as_of: datetime | None = None
    """A past time, with its time zone, that takes the place of now."""
    takes_prereleases: bool = False
    """Whether a pre-release counts like any other, as with `--pre`."""

    def joined(self, other: "InstallSettings", packages: Iterable[str]) -> "InstallSettings":
        """These settings, for an install that also has the other's packages, which keep their own index."""
        sources = dict(other.sources) | dict(self.sources)
        if other.main_index is not None and other.main_index != self.main_index:
            sources = dict.fromkeys(packages, other.main_index) | sources
        has_extra_index = self.has_extra_index or other.has_extra_index or bool(other.first_indexes)
        return self._replace(sources=tuple(sources.items()), has_extra_index=has_extra_index)


USUAL_SETTINGS = InstallSettings()


class Environment(NamedTuple):
    """The requirements that get installed together in one cell. Equal ones are resolved once."""

    cell: Cell
    requirements: tuple[Requirement, ...]
    """One for each package. A resolver favours the newest releases of those that come first."""
    settings: InstallSettings = USUAL_SETTINGS

    @classmethod
    def of_lines(cls, lines: Iterable[Line], cell: Cell) -> "Environment":
        """The environment that `pip install` makes of these lines."""
        requirements = []
        for line in lines:
            if line.opaque:
                requirements.append(passed_over(line.package))
            elif may_hold(line, cell):
                requirements.append(Requirement(line.package, line.value, tuple(sorted(line.extras))))
        return cls(cell, ()).requiring(*requirements)

    @property
    def known(self) -> dict[str, Requirement]:
        """The requirements that are not passed over, by package."""
        return {item.package: item for item in self.requirements if not item.opaque}

    @property
    def has_own_index(self) -> bool:
        """Whether it names an index that is not asked, and that may have what the usual one lacks."""
        return self.settings.has_extra_index or bool(self.settings.first_indexes)

    def as_of(self, time: datetime) -> "Environment":
        """The environment as it would have resolved at that time."""
        return self._replace(settings=self.settings._replace(as_of=time))

    def with_min_age(self, days: int) -> "Environment":
        """The environment without the releases that have been out for less than so many days."""
        return self._replace(settings=self.settings._replace(min_age=timedelta(days=days)))

    def with_values(self, values: Mapping[str, Value]) -> "Environment":
        changed = (item._replace(value=values.get(item.package, item.value)) for item in self.requirements)
        return self._replace(requirements=tuple(changed))

    def passing_over(self, packages: Collection[str]) -> "Environment":
        requirements = list(self.requirements)
        for position, item in enumerate(requirements):
            if item.package in packages:
                requirements[position] = passed_over(item.package)
        return self._replace(requirements=tuple(requirements))

    def requiring(self, *requirements: Requirement) -> "Environment":
        """The environment with these too. To hold a package back, add a requirement that is a constraint."""
        by_package = {item.package: item for item in self.requirements}
        for item in requirements:
            own = by_package.get(item.package)
            by_package[item.package] = own.joined(item) if own else item
        return self._replace(requirements=tuple(by_package.values()))

    def ending_with(self, *packages: str) -> "Environment":
        """The environment with these packages last, so that a resolver favours the others."""
        rank = {package: position for position, package in enumerate(packages, 1)}
        ordered = sorted(self.requirements, key=lambda item: rank.get(item.package, 0))
        return self._replace(requirements=tuple(ordered))

    def joined(self, other: "Environment") -> "Environment":
        """Both in one environment."""
        settings = self.settings.joined(other.settings, other.known)
        return self.requiring(*other.requirements)._replace(settings=settings)

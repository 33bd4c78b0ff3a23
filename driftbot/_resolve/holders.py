"""What holds a package back."""

from collections.abc import Iterator
from contextlib import suppress

from packaging.version import Version

from driftbot._pins.environment import EXTRA_TEST, Environment, Requirement, may_hold
from driftbot._pins.line import Line, parse_line
from driftbot._pins.values import value_of
from driftbot._resolve.resolution import Holder, Resolution
from driftbot._resolve.resolver import Resolver


def held_by(resolver: Resolver, environment: Environment, package: str, version: Version) -> list[Holder]:
    """The other packages that keep this release out of the environment.

    The environment's own requirement of the package is not counted, so a cap can ask who else holds it.
    """
    own = environment.known.get(package)
    free = environment.with_values({package: value_of()}).requiring(Requirement(package, value_of()))
    resolution = resolver.resolve(free)
    installed = resolution.version(package)
    if installed and installed >= version:
        return []
    parents = list(_parents_against(resolver, free, resolution, package, version))
    if parents and not (own and own.override):
        return parents
    # The release itself needs something that another requirement rules out.
    forced = resolver.resolve(free.with_values({package: value_of(f"=={version}")}))
    names = {
        name for deadlock in forced.deadlocks if package in deadlock.packages for name in deadlock.packages
    }
    if not names:
        for name in free.known:
            before, after = resolution.version(name), forced.version(name)
            if before and after and after < before:
                names.add(name)
    return [Holder(name, resolution.versions.get(name)) for name in sorted(names - {package})]


def _parents_against(
    resolver: Resolver, environment: Environment, resolution: Resolution, package: str, version: Version
) -> Iterator[Holder]:
    """The installed packages whose own metadata shuts the release out."""
    installed = resolution.version(package)
    asked_for = {name for name, requirement in environment.known.items() if not requirement.constraint}
    system = resolver.system(environment.cell)
    for parent in sorted(resolution.required_by.get(package, ())):
        metadata = resolver.catalog(environment).metadata(
            parent, Version(resolution.versions[parent]), system
        )
        for line in _lines_for(package, metadata.requirements):
            # Which extras are installed is not known, but a line that the installed version breaks is not.
            admits = line.value.specifiers.contains
            if not installed or not admits(installed, prereleases=True) or admits(version, prereleases=True):
                continue
            if may_hold(line.with_marker(EXTRA_TEST.sub('extra == ""', line.marker)), environment.cell):
                above = resolution.pinned_through(parent, asked_for - {package}).keys() - {parent}
                yield Holder(
                    parent, resolution.versions[parent], package + line.value.text, tuple(sorted(above))
                )
                break


def _lines_for(package: str, requirements: tuple[str, ...]) -> Iterator[Line]:
    for text in requirements:
        with suppress(ValueError):
            line = parse_line(text)
            if line.package == package:
                yield line

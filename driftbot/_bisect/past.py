"""What would have been installed at a past time: the resolver's answer, completed by builds."""

from contextlib import suppress
from functools import cache

from packaging.version import Version

from driftbot._bisect.attempts import InstalledRelease, Resolved, Setup
from driftbot._bisect.installer import BuildFailed, Built, Installer
from driftbot._bisect.locations import lines_that_apply
from driftbot._pins.environment import Environment, Requirement
from driftbot._pins.values import value_of
from driftbot._report.bisect import why_unresolved
from driftbot._resolve.catalog import uploaded_at
from driftbot._resolve.resolution import LeftOut
from driftbot._resolve.resolver import Resolver
from driftbot._util.errors import UsageError


class IndexThroughTime:
    """The search's view of the package index."""

    def __init__(self, resolver: Resolver, environment: Environment, installer: Installer) -> None:
        self._resolver = resolver
        self._environment = environment
        self._installer = installer
        self._catalog = resolver.catalog(environment)
        self._builds: dict[str, Built] = {}
        self._resolved = cache(self._resolve)
        self._releases = cache(self._read_releases)

    def resolve(self, setup: Setup) -> Resolved:
        return self._resolved(setup)

    def releases(self, package: str) -> list[InstalledRelease]:
        return self._releases(package)

    def _read_releases(self, package: str) -> list[InstalledRelease]:
        project = self._catalog.whole_project(package)
        system = self._resolver.system(self._environment.cell)
        releases = []
        for version in reversed(project.releases):
            file = project.offer(version, system)
            if file and (uploaded := uploaded_at(file)):
                time = uploaded + self._catalog.delay(package)
                releases.append(InstalledRelease(version, time, uploaded.date(), file.is_yanked))
        return releases

    def indexes(self, package: str) -> tuple[str, ...]:
        """Where the package is installed from."""
        return self._catalog.supplier(package).urls

    def _resolve(self, setup: Setup) -> Resolved:
        bounds = [Requirement(package, value_of(bound), constraint=True) for package, bound in setup.bounds]
        environment = self._environment.as_of(setup.time).requiring(*bounds)
        built: set[str] = set()
        while True:
            resolution = self._resolver.resolve(environment)
            if not resolution.resolves:
                return Resolved({}, {}, why_unresolved(resolution))
            for package, requirement in environment.known.items():
                if resolution.left_out.get(package) is LeftOut.OWN_INDEX and not requirement.constraint:
                    raise UsageError(
                        f"cannot tell which index supplies {package}; give a file for -r that names one"
                    )
            unbuilt = [name for name, why in resolution.left_out.items() if why is LeftOut.NEEDS_BUILD]
            if built.issuperset(unbuilt):
                versions = {package: Version(text) for package, text in resolution.versions.items()}
                return Resolved(versions, resolution.required_by)
            for package in unbuilt:
                built.add(package)
                environment = self._with_needs_of(package, resolution.versions[package], environment, setup)

    def _with_needs_of(
        self, package: str, version: str, environment: Environment, setup: Setup
    ) -> Environment:
        release = f"{package}=={version}"
        if release not in self._builds:
            # One that does not build fails again when it is installed, which is then that try's outcome.
            self._builds[release] = Built(package, ())
            with suppress(BuildFailed):
                self._builds[release] = self._installer.build(release, self.indexes(package), setup.time)
        asked = environment.known.get(package)
        lines = lines_that_apply(self._builds[release], asked.extras if asked else (), environment.cell)
        elsewhere = [item.package for item in environment.requirements if item.opaque]
        needs = Environment.of_lines(lines, environment.cell).requirements
        return environment.requiring(*needs).passing_over(elsewhere)

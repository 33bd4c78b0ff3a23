"""Says what would go wrong if pip installed an environment. Nothing is ever installed."""

from collections.abc import Sequence

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._checks.faults import (
    Conflict,
    Fault,
    InstallEffect,
    NoRelease,
    Problem,
    Problems,
    SourceOnly,
    Unlisted,
)
from driftbot._checks.release_faults import (
    fault_of_extras,
    fault_of_metadata,
    fault_of_old_metadata,
    fault_of_pin,
    fault_of_pinned_extras,
    fault_of_release,
)
from driftbot._config.schema import InstallCheck
from driftbot._pins.environment import Environment, Requirement
from driftbot._resolve.memory import PAGES_AT_ONCE, Memory
from driftbot._resolve.resolution import Resolution
from driftbot._resolve.resolver import resolver_for
from driftbot._session import Session, side_by_side


def checker_for(session: Session, check: InstallCheck, *, transitive: bool = False) -> "InstallChecker":
    """The session's checker for these settings. With `transitive`, it looks at dependencies in any case."""
    transitive = transitive or check.transitive
    key = InstallChecker, resolver_for(session, check), transitive, tuple(check.accept_source)
    return session.shared(key, lambda: InstallChecker(session, check, transitive=transitive))


class InstallChecker:
    """Finds the problems of each environment once."""

    def __init__(self, session: Session, check: InstallCheck, *, transitive: bool) -> None:
        self._resolver = resolver_for(session, check)
        self._transitive = transitive
        self._accept_source = sorted(map(canonicalize_name, check.accept_source))
        key = "problems", self._resolver.key, transitive, self._accept_source
        self._memory: Memory[Problems] = Memory(session, Problems, key, self._resolver.catalog)

    def problems(self, environments: Sequence[Environment]) -> list[Problems]:
        """The problems of each, in order. Where the index cannot be read, it raises rather than guess."""
        missing = self._memory.missing(environments)
        self._resolver.index.check_forbidden()
        self._check_alive(missing, environments)
        if self._transitive:
            self._resolver.resolve_all(missing)
        else:
            self._read_old_metadata(missing)
        for environment in missing:
            problems, rests_on = self._own_problems(environment), list(environment.known)
            if self._transitive:
                problems = self._with_dependencies(environment, problems)
                rests_on = self._resolver.rests_on(environment)
            self._memory.keep(environment, tuple(problems), rests_on)
        return [self._memory[environment] for environment in environments]

    def chosen(self, environment: Environment, package: str) -> Version | None:
        """The version of a package that would be installed, if the whole environment installs."""
        (problems,) = self.problems([environment])
        if any(problem.fails for problem in problems):
            return None
        return self._resolver.resolve(environment).version(package)

    def releases(self, environment: Environment, package: str) -> list[Version]:
        """The final releases that pip could take there, the newest first."""
        project = self._resolver.catalog(environment).project(package)
        usable = []
        for version in project.releases:
            file = project.offer(version, self._resolver.system(environment.cell))
            if file and not file.is_yanked and not version.is_prerelease:
                usable.append(version)
        return usable

    def on_own_index(self, environment: Environment) -> list[str]:
        """The requirements that are not checked, since the config does not name their index."""
        catalog = self._resolver.catalog(environment)
        return [package for package in environment.known if catalog.unnamed_index(package) is not None]

    def hides_requirements(self, environment: Environment, problem: Problem) -> bool:
        """Whether the problem is a release with no wheel at all, whose requirements only a build tells."""
        if not isinstance(problem.fault, SourceOnly):
            return False
        project = self._resolver.catalog(environment).project(problem.package)
        files = project.releases[Version(problem.fault.version)]
        return not any(file.is_wheel or file.core_metadata for file in files)

    def _check_alive(self, missing: Sequence[Environment], environments: Sequence[Environment]) -> None:
        """An environment with its own index may well have no package that the usual one knows."""
        if any(self._checked(environment) and not environment.has_own_index for environment in missing):
            packages = {item.package for environment in environments for item in self._checked(environment)}
            self._resolver.index.check_alive(packages)

    def _checked(self, environment: Environment) -> list[Requirement]:
        """Only resolving tells whether a constraint comes into play; without it, one is checked as a pin."""
        catalog = self._resolver.catalog(environment)
        supplied = [
            item for item in environment.known.values() if catalog.unnamed_index(item.package) is None
        ]
        return [item for item in supplied if not (item.constraint and self._transitive)]

    def _read_old_metadata(self, environments: Sequence[Environment]) -> None:
        """Each release's metadata costs a request, so those that will be needed are read side by side."""
        pins = {
            (environment._replace(requirements=()), item)
            for environment in environments
            for item in self._checked(environment)
        }
        side_by_side(lambda pin: self._refusal(*pin), pins, PAGES_AT_ONCE)

    def _refusal(self, environment: Environment, requirement: Requirement) -> Fault | None:
        """Metadata that pip refuses. A resolver would come upon it by itself."""
        if self._transitive:
            return None
        catalog, system = self._resolver.catalog(environment), self._resolver.system(environment.cell)
        return fault_of_old_metadata(catalog, requirement.package, requirement.value, system)

    def _own_problems(self, environment: Environment) -> list[Problem]:
        """What is wrong with each requirement by itself."""
        catalog, system = self._resolver.catalog(environment), self._resolver.system(environment.cell)
        problems = []
        for requirement in sorted(self._checked(environment), key=lambda item: item.package):
            package, value = requirement.package, requirement.value
            project, accepted = catalog.project(package), package in self._accept_source
            fault = self._refusal(environment, requirement)
            fault = fault or fault_of_pin(project, value, system, accept_source=accepted)
            if isinstance(fault, NoRelease) and environment.has_own_index:
                fault = Unlisted(fault.wanted)
            faults = [fault, fault_of_pinned_extras(catalog, requirement, system)]
            problems += [Problem(package, found, frozenset({package})) for found in faults if found]
        return problems

    def _with_dependencies(self, environment: Environment, own: list[Problem]) -> list[Problem]:
        """The problems of the releases that the resolver chose, and of the pins that it set aside."""
        resolution = self._resolver.resolve(environment)
        conflicts = []
        for deadlock in resolution.deadlocks:
            conflict = Conflict(deadlock.explanation)
            conflicts += [
                Problem(name, conflict, deadlock.packages) for name in sorted(deadlock.packages) or [""]
            ]
        chosen = [package for package in resolution.versions if package not in resolution.unavailable]
        problems = [problem for problem in own if problem.package not in chosen]
        for package in chosen:
            for fault in self._faults_of(environment, package, Version(resolution.versions[package])):
                problems.append(_traced_to_pins(environment, resolution, package, fault))
        return [*problems, *conflicts]

    def _faults_of(self, environment: Environment, package: str, version: Version) -> list[Fault]:
        catalog, system = self._resolver.catalog(environment), self._resolver.system(environment.cell)
        project, accepted = catalog.project(package), package in self._accept_source
        fault = fault_of_release(project, version, system, accept_source=accepted)
        if fault and fault.harm is InstallEffect.FAILS:
            return [fault]
        faults = [fault_of_metadata(catalog, package, version, system) or fault]
        if requirement := environment.known.get(package):
            faults.append(fault_of_extras(catalog, requirement, version, system))
        return [fault for fault in faults if fault]


def _traced_to_pins(environment: Environment, resolution: Resolution, package: str, fault: Fault) -> Problem:
    """The fault as a problem of the nearest pins that pull the package in."""
    known = environment.known
    ways = resolution.pinned_through(package, {name for name in known if not known[name].constraint})
    if list(ways) == [package]:
        return Problem(package, fault, frozenset(ways))
    chains = []
    for way in ways.values():
        chains.append((*(str(known.get(name, name)) for name in way[:-1]), package))
    return Problem(package, fault, frozenset(ways) | ({package} & known.keys()), tuple(chains))

"""The one answer to "what would be installed"."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from driftbot._config.schema import InstallCheck
from driftbot._pins.cells import Cell
from driftbot._pins.environment import Environment, InstallSettings
from driftbot._pins.releases import System
from driftbot._resolve.catalog import Catalog
from driftbot._resolve.memory import Memory
from driftbot._resolve.resolution import Deadlock, LeftOut, Resolution
from driftbot._resolve.uv import Uv, UvAnswer, UvInput
from driftbot._session import Session, side_by_side

_AT_ONCE = 3
_MOST_DEADLOCKS = 6


def resolver_for(session: Session, check: InstallCheck | None = None) -> "Resolver":
    """The session's resolver for the check's indexes and systems; without a check, for the usual ones."""
    check = check or InstallCheck()
    key = Resolver, session.index(check).urls, check.glibc, check.macos
    return session.shared(key, lambda: Resolver(session, check))


class Resolver:
    """Resolves each environment once. Where the index cannot be read, it raises `ReadError`."""

    def __init__(self, session: Session, check: InstallCheck) -> None:
        self._session = session
        self._check = check
        self._now = datetime.now(UTC)
        self._catalogs: dict[InstallSettings, Catalog] = {}
        self.index = session.index(check)
        self.key = self.index.urls, check.glibc, check.macos
        """All that its answers depend on, apart from the environment and what the index says."""
        self._memory = Memory(session, Resolution, ("resolution", self.key), self.catalog)

    def resolve(self, environment: Environment) -> Resolution:
        return self.resolve_all([environment])[0]

    def resolve_all(self, environments: Sequence[Environment]) -> list[Resolution]:
        """The answers, in order. They are worked out side by side."""
        missing = self._memory.missing(environments)
        self.index.check_forbidden()
        if missing:
            uv = self._uv
            side_by_side(lambda environment: self._work_out(environment, uv), missing, _AT_ONCE)
        return [self._memory[environment] for environment in environments]

    def rests_on(self, environment: Environment) -> list[str]:
        """The packages that were looked at to resolve it. Only a change in these can change the answer."""
        self.resolve(environment)
        return self._memory.rests_on(environment)

    def catalog(self, environment: Environment) -> Catalog:
        """The releases that the environment can see."""
        settings = environment.settings
        if settings not in self._catalogs:
            self._catalogs.setdefault(settings, Catalog(self._session, self._check, settings, self._now))
        return self._catalogs[settings]

    def system(self, cell: Cell) -> System:
        return System(cell, self._check.glibc, self._check.macos)

    @cached_property
    def _uv(self) -> Uv:
        uv = Uv()
        self._session.closing.callback(uv.close)
        return uv

    def _work_out(self, environment: Environment, uv: Uv) -> None:
        self._session.progress(f"resolving for {environment.cell} ({len(self._memory)} done)")
        search = _Search(uv, self.catalog(environment), self.system(environment.cell), environment)
        resolution = search.run()
        self._memory.keep(environment, resolution, search.asked)


class _Search:
    """Runs uv for one environment, again and again, until all that stands in its way is set aside."""

    def __init__(self, uv: Uv, catalog: Catalog, system: System, environment: Environment) -> None:
        self._uv = uv
        self._catalog = catalog
        self._system = system
        self._environment = environment
        self._left_out: dict[str, LeftOut] = {}
        self._set_aside: set[str] = set()
        """The requirements that admit no release, or are in a deadlock."""
        self._unusable: set[str] = set()
        """Those that admit releases, but none that can be installed. Only their versions count."""
        self._unreadable: str | None = None
        self.asked = set(environment.known)

    def run(self) -> Resolution:
        self._sort_out_requirements()
        unavailable = frozenset(self._set_aside | self._unusable)
        deadlocks = []
        for _ in range(_MOST_DEADLOCKS):
            answer = self._resolve()
            if answer.failure is None:
                self._note_unknown_requirements(answer)
                break
            packages = answer.failure.requirements.intersection(self._environment.known) - self._set_aside
            deadlocks.append(Deadlock(packages, answer.failure.explanation))
            if not packages:
                break
            self._set_aside |= packages
        versions = {name: str(version) for name, version in answer.versions.items()}
        return Resolution(
            versions, answer.required_by, self._left_out, unavailable, tuple(deadlocks), self._unreadable
        )

    def _sort_out_requirements(self) -> None:
        """A requirement with no release to choose would stop uv, and hide the answer for all the others."""
        for package, _ in self._environment.settings.sources:
            if self._catalog.unnamed_index(package) is not None:
                self._left_out[package] = LeftOut.OWN_INDEX
        for requirement in self._environment.requirements:
            package = requirement.package
            if self._catalog.unnamed_index(package) is not None:
                self._left_out[package] = LeftOut.OWN_INDEX
            elif requirement.opaque:
                self._left_out[package] = LeftOut.NOT_ON_AN_INDEX
            elif not requirement.constraint:
                project = self._catalog.project(package)
                if project.admitted(requirement.value):
                    if not project.choose(requirement.value, self._system):
                        self._unusable.add(package)
                elif self._environment.has_own_index:
                    self._left_out[package] = LeftOut.OWN_INDEX
                else:
                    self._set_aside.add(package)

    def _resolve(self) -> UvAnswer:
        """Resolve what is not set aside, and try again where uv is stricter than is useful."""
        given = UvInput(excluded={*self._left_out, *self._set_aside}, versions_only=self._unusable)
        given.takes_prereleases = self._environment.settings.takes_prereleases
        known = self._environment.known
        for package, requirement in known.items():
            if package in given.excluded:
                continue
            if requirement.override:
                given.overrides.append(str(requirement))
            if requirement.constraint:
                given.constraints.append(package + requirement.value.text)
            else:
                given.requirements.append(str(requirement))

        def attempt() -> UvAnswer:
            answer = self._uv.resolve(self._catalog, self._system, given)
            self.asked |= answer.asked
            return answer

        first = latest = attempt()
        elsewhere: set[str] = set()
        while failure := latest.failure:
            missing = failure.missing - given.excluded - known.keys()
            if yanked := failure.pinned_yanks.difference(given.constraints):
                # pip takes a yanked version that a dependency pins exactly; uv does if a constraint names it.
                given.constraints += sorted(yanked)
            elif unavailable := failure.unavailable - given.shown_whole:
                # If a dependency has no release for this cell, naming it says more than the conflict does.
                given.shown_whole |= unavailable
            elif missing and self._environment.has_own_index:
                elsewhere |= missing
                given.excluded |= missing
            else:
                return first
            latest = attempt()
        self._left_out |= dict.fromkeys(sorted(elsewhere), LeftOut.OWN_INDEX)
        return latest

    def _note_unknown_requirements(self, answer: UvAnswer) -> None:
        for package, version in answer.versions.items():
            files = self._catalog.whole_project(package).releases[version]
            metadata = self._catalog.metadata(package, version, self._system)
            self._unreadable = self._unreadable or metadata.unreadable
            # A source archive often states its requirements only when it is built.
            if not metadata.requirements and not any(file.is_wheel for file in files):
                self._left_out[package] = LeftOut.NEEDS_BUILD

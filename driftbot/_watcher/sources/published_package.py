"""`package = "vllm[audio]"`: the requirements of the release that would be installed here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from driftbot._config.repos import Repo
from driftbot._config.schema import Upstream, Watch
from driftbot._git.refs import GitRef, RefKind
from driftbot._pins.environment import Environment, Requirement
from driftbot._pins.extras import required_lines
from driftbot._pins.line import Line, parse_line
from driftbot._pins.releases import System
from driftbot._pins.values import value_of
from driftbot._policy.choices import WouldBeInstalled
from driftbot._policy.environments import Environments
from driftbot._policy.rule_book import RuleBook
from driftbot._policy.snapshot import Snapshot
from driftbot._resolve.catalog import Catalog
from driftbot._resolve.resolver import Resolver, resolver_for
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Files, Revision
from driftbot._watcher.sources.interface import Choice, Source


@dataclass(frozen=True)
class ReleaseRevision:
    """A release as a revision. It has one file, with the empty path, which lists what it requires."""

    package: str
    extras: frozenset[str]
    version: Version
    catalog: Catalog = field(compare=False)
    system: System = field(compare=False)

    commit = ""
    link = None

    @property
    def repo(self) -> Repo:
        return Repo.of_package(self.package)

    @property
    def ref(self) -> GitRef:
        return GitRef(RefKind.TAG, str(self.version))

    @property
    def label(self) -> str:
        return f"{self.package}=={self.version}"

    def read_at(self, version: str, path: str) -> bytes | None:
        """What `read` gives for another release, as a `Source:` comment names it."""
        try:
            return replace(self, version=Version(version)).read(path)
        except InvalidVersion:
            return None

    def lines(self) -> list[Line]:
        files = self.catalog.whole_project(self.package).releases.get(self.version)
        if not files:
            raise BadFile(f"the package index does not have {self.label}")
        metadata = self.catalog.metadata(self.package, self.version, self.system)
        if not metadata.requirements and not any(file.is_wheel for file in files):
            raise BadFile(f"{self.label} has no wheel, so only running its code would tell what it requires")
        try:
            return required_lines(self.package, metadata.requirements, self.extras)
        except ValueError as error:
            raise BadFile(f"{self.label} has an invalid requirement: {shorten(str(error), 80)}") from None

    def check_extras(self) -> None:
        """An extra that is misspelled or gone would look like one that requires nothing."""
        metadata = self.catalog.metadata(self.package, self.version, self.system)
        if lacking := self.extras.difference(map(canonicalize_name, metadata.extras)):
            raise BadFile(f"{self.label} has no extra {min(lacking)}; correct `package`")

    def read(self, path: str) -> bytes | None:
        if path:
            return None
        return "".join(f"{line}\n" for line in self.lines()).encode()

    def paths(self) -> list[str]:
        return []

    def files(self, is_wanted: Callable[[str], bool]) -> Files:
        return Files((), self.read)

    def submodule(self, path: str) -> None:
        return None


@dataclass(frozen=True)
class PublishedPackage(Source):
    """Where lists or cells would get different releases, it follows them all, and they must agree."""

    package: str
    extras: frozenset[str]

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        if upstream.package is None:
            return None
        line = parse_line(upstream.package)
        return cls(line.package, line.extras)

    def target_files(self) -> Sequence[str]:
        return ()

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        return ()

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        resolver = resolver_for(remotes.session, snapshot.watch.install_check)
        followers = _followers(snapshot) - {self.package}
        releases: dict[Version, ReleaseRevision] = {}
        for environment in self._environments(snapshot):
            if release := self._installed(resolver, environment, followers):
                releases.setdefault(release.version, release)
        if not releases:
            raise BadFile(f"the package index has no release of {self.package} that can be installed here")
        for release in releases.values():
            release.check_extras()
        return [Choice(releases[version], WouldBeInstalled()) for version in sorted(releases, reverse=True)]

    def _environments(self, snapshot: Snapshot) -> Iterator[Environment]:
        """Those that name the package. If none does, it is added to each."""
        environments = Environments.of(snapshot)
        found = []
        for target in snapshot.targets:
            pins = environments.configured(target)
            found += [pins.environment(cell) for cell in environments.cells(target)]
        naming = [one for one in found if any(item.package == self.package for item in one.requirements)]
        for environment in dict.fromkeys(naming or found):
            if naming and self.package not in environment.known:
                raise BadFile(f"{self.package} does not come from an index here, so its release is unknown")
            yield environment.requiring(Requirement(self.package, value_of(), tuple(sorted(self.extras))))

    def _installed(
        self, resolver: Resolver, environment: Environment, followers: set[str]
    ) -> ReleaseRevision | None:
        catalog, system = resolver.catalog(environment), resolver.system(environment.cell)
        if catalog.doubtful_index(self.package) is not None:
            raise BadFile(
                f"{self.package} may come from an index of the project's own; name that under `install_check`"
            )
        wanted = environment.known[self.package].value
        newest = catalog.project(self.package).choose(wanted, system)
        if newest is None:
            return None
        release = ReleaseRevision(self.package, self.extras, newest, catalog, system)
        if wanted.exact:
            return release
        # A copy of one of the release's requirements would hold the package at the release it came from.
        copies = followers.intersection(line.package for line in release.lines())
        resolution = resolver.resolve(environment.with_values(dict.fromkeys(copies, value_of())))
        return replace(release, version=resolution.version(self.package) or newest)


def _followers(snapshot: Snapshot) -> set[str]:
    """The packages whose pins take their versions from a source."""
    book = RuleBook(snapshot.watch, ())
    pins = (pin for target in snapshot.targets for pin in target.listing.pins.values())
    return {pin.package for pin in pins if book.rule(pin).policy in ("follow", "mirror")}

"""What the resolver answers."""

from enum import StrEnum

import msgspec
from packaging.version import Version


class LeftOut(StrEnum):
    """Why a package's own requirements had no part in a resolution."""

    NEEDS_BUILD = "needs-build"
    """Its release has no wheel, so only running its code would tell what it requires."""
    NOT_ON_AN_INDEX = "not-on-an-index"
    """It comes from a URL, a folder or conda, or a variable hides its version."""
    OWN_INDEX = "own-index"
    """It comes from an index that the config does not name."""


class Deadlock(msgspec.Struct, frozen=True):
    """Requirements that no set of versions satisfies together."""

    packages: frozenset[str]
    explanation: str
    """In uv's words."""


class Resolution(msgspec.Struct, frozen=True):
    """What would be installed. Requirements that cannot be met are set aside, and the rest is resolved."""

    versions: dict[str, str]
    required_by: dict[str, list[str]]
    """For each package, the other packages that require it."""
    left_out: dict[str, LeftOut] = {}
    """Of these, only one that needs a build has a version."""
    unavailable: frozenset[str] = frozenset()
    """The requirements that have no release which can be installed in the cell."""
    deadlocks: tuple[Deadlock, ...] = ()
    unreadable: str | None = None
    """Why the metadata of a chosen release cannot be read, if one has a link that makes no sense."""

    @property
    def not_looked_up(self) -> set[str]:
        """The packages that were left out altogether."""
        return self.left_out.keys() - self.versions.keys()

    @property
    def resolves(self) -> bool:
        """Whether every requirement is met that was not left out."""
        return not self.unavailable and not self.deadlocks

    def version(self, package: str) -> Version | None:
        return Version(self.versions[package]) if package in self.versions else None

    def pinned_through(self, package: str, pinned: set[str]) -> dict[str, tuple[str, ...]]:
        """The nearest of the `pinned` packages that bring the package in, each with the way down to it."""
        ways: dict[str, tuple[str, ...]] = {package: (package,)}
        queue = [package]
        for name in queue:
            if name in pinned:
                continue
            for parent in sorted(self.required_by.get(name, ())):
                if parent not in ways:
                    ways[parent] = (parent, *ways[name])
                    queue.append(parent)
        return {name: way for name, way in ways.items() if name in pinned}


class Holder(msgspec.Struct, frozen=True):
    """Something in an environment that keeps a release of another package, or of its own, out."""

    package: str
    version: str | None = None
    """The release of it that would be installed."""
    requires: str | None = None
    """What it requires of the held package, as `idna<3`. It is None if it holds it through other packages."""
    brought_by: tuple[str, ...] = ()
    """If it is only a dependency, the environment's own requirements that bring it in."""

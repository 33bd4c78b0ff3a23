"""Why a source is followed at one revision, and not at another."""

from driftbot._util.fact import Fact


class NamedInFile(Fact, frozen=True):
    """A file of the target names the tag or commit."""

    path: str


class RecordedBySubmodule(Fact, frozen=True):
    """The target records the commit for a submodule."""

    path: str


class HighestTag(Fact, frozen=True):
    """No tag that matches the glob has a higher final version."""

    glob: str


class WouldBeInstalled(Fact, frozen=True):
    """It is the release that the target's requirements lead to."""

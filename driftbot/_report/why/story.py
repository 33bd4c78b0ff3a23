"""One package's story, as `driftbot why` tells it."""

from datetime import date

from msgspec import Struct
from packaging.version import Version

from driftbot._pins.cells import Cell
from driftbot._pins.history import Commit
from driftbot._policy.decisions import Decision
from driftbot._policy.snapshot import Snapshot
from driftbot._report.result import Result
from driftbot._resolve.resolution import Holder


class Installs(Struct, frozen=True):
    """What the resolver makes of a package in one list and one cell."""

    cell: Cell
    now: Version | None
    without: Version | None
    """With the list's own limits on the package taken away."""
    held_by: tuple[Holder, ...] = ()
    """What would still keep the newest release out then."""


class StoryPlace(Struct, frozen=True):
    """One list that names the package."""

    decision: Decision
    snapshot: Snapshot
    is_watched: bool
    """If no watch of the config covers the list, the decision is the one that `auto` would make."""
    commit: Commit | None = None
    """The one that brought its cap, or else its version."""
    installs: Installs | None = None


class Story(Struct, frozen=True):
    """All that is known of one package in a checkout."""

    package: str
    today: date
    places: list[StoryPlace]
    locked: dict[str, list[str]]
    """Its versions in each lock that has it, by path."""
    pull_requests: list[Result]
    errors: list[str]

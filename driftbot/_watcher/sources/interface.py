"""What each kind of upstream offers. Its revisions give the files and the links."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from driftbot._config.schema import Upstream, Watch
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision


class Choice(Struct, frozen=True):
    """A revision to follow."""

    revision: Revision
    because: Fact | None = None
    """Why this one. One that the config names outright needs none."""


class Source(Protocol):
    """One way to pick the revisions at which an upstream's file is read."""

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> "Source | None":
        """The upstream's source, if it is of this kind."""

    def target_files(self) -> Sequence[str]:
        """The target's files that `choose` reads. They are fetched together with the target."""

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        """What `choose` is likely to give, so that it can be fetched before the target has come."""

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        """The revisions to follow. Finding none is a failed read, and raises `ReadError`.

        `snapshot` has the target's lists and cells, and nothing yet of any upstream.
        """

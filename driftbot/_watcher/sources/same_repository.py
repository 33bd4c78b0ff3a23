"""An upstream with no `repo`: a file of the target's own repository."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from driftbot._config.schema import Upstream, Watch
from driftbot._policy.snapshot import Snapshot
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.sources.interface import Choice, Source


@dataclass(frozen=True)
class SameRepository(Source):
    """It is read at the target's commit, or in its working tree, so both files can change together."""

    file: str

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        if upstream.is_same_repo and not upstream.branches and not upstream.ref:
            return cls(upstream.file)
        return None

    def target_files(self) -> Sequence[str]:
        return (self.file,)

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        return ()

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        return [Choice(target)]

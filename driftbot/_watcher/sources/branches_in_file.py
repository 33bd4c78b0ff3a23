"""`branches = { file = ... }`: the heads of the branches that a file of the target lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from driftbot._config.repos import Repo
from driftbot._config.schema import FromTarget, Upstream, Watch
from driftbot._policy.snapshot import Snapshot
from driftbot._util.names import is_branch
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.sources.interface import Choice, Source
from driftbot._watcher.target_values import values_from


@dataclass(frozen=True)
class BranchesInFile(Source):
    """It follows the branches that the target lists now, and expects those that it listed last time."""

    repo: Repo
    wanted: FromTarget
    store_key: object

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        if isinstance(upstream.branches, FromTarget):
            return cls(watch.repo_of(upstream), upstream.branches, ("branches", watch.repo, upstream))
        return None

    def target_files(self) -> Sequence[str]:
        return (self.wanted.file,)

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        return remotes.branches(self.repo, self._last_list(remotes), self.wanted.exclude)

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        patterns = values_from(target, self.wanted, "branch name", partial(is_branch, glob=True))
        if patterns != self._last_list(remotes):
            remotes.session.store.put(self.store_key, patterns)
        return [Choice(branch) for branch in remotes.branches(self.repo, patterns, self.wanted.exclude)]

    def _last_list(self, remotes: Remotes) -> list[str]:
        return remotes.session.store.get(self.store_key, list[str]) or []

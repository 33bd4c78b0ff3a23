"""`branches = ["main", "release/*"]`: the heads of the branches that the config lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from driftbot._config.repos import Repo
from driftbot._config.schema import Upstream, Watch
from driftbot._policy.snapshot import Snapshot
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.sources.interface import Choice, Source


@dataclass(frozen=True)
class ListedBranches(Source):
    """It follows each branch that is named, and each that matches a glob."""

    repo: Repo
    patterns: Sequence[str]

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        if isinstance(upstream.branches, list) and upstream.branches:
            return cls(watch.repo_of(upstream), upstream.branches)
        return None

    def target_files(self) -> Sequence[str]:
        return ()

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        return remotes.branches(self.repo, self.patterns)

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        return [Choice(branch) for branch in self.expected(remotes)]

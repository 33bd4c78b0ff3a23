"""`ref = "v2.9.1"`: the tag or commit that the config names."""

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
class NamedRef(Source):
    """It follows one tag or commit, until a person changes the config."""

    repo: Repo
    name: str

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        return cls(watch.repo_of(upstream), upstream.ref) if isinstance(upstream.ref, str) else None

    def target_files(self) -> Sequence[str]:
        return ()

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        return [remotes.tag_or_commit(self.repo, self.name)]

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        return [Choice(remotes.tag_or_commit(self.repo, self.name))]

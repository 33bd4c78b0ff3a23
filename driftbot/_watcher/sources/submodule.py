"""`ref = { submodule = "third_party/lib" }`: the commit that the target records for a submodule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from driftbot._config.repos import Repo
from driftbot._config.schema import Ref, Upstream, Watch
from driftbot._policy.choices import RecordedBySubmodule
from driftbot._policy.snapshot import Snapshot
from driftbot._util.errors import ReadError
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.sources.interface import Choice, Source


@dataclass(frozen=True)
class SubmoduleCommit(Source):
    """It reads that commit from the config's `repo`. The address in .gitmodules is never used."""

    repo: Repo
    path: str

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        if isinstance(upstream.ref, Ref) and upstream.ref.submodule:
            return cls(watch.repo_of(upstream), upstream.ref.submodule)
        return None

    def target_files(self) -> Sequence[str]:
        return ()

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        """The one that was followed last time is in the cache already."""
        return ()

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        commit = target.submodule(self.path)
        if commit is None:
            raise ReadError(f"{target.label}: there is no submodule at {self.path}; correct `ref`")
        return [Choice(remotes.tag_or_commit(self.repo, commit), RecordedBySubmodule(self.path))]

"""`ref = { file = ... }`: the tag or commit that a file of the target names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from driftbot._config.repos import Repo
from driftbot._config.schema import FromTarget, Ref, Upstream, Watch
from driftbot._policy.choices import NamedInFile
from driftbot._policy.snapshot import Snapshot
from driftbot._util.errors import ReadError
from driftbot._util.names import is_branch
from driftbot._util.safe_text import shorten
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.sources.interface import Choice, Source
from driftbot._watcher.target_values import file_label, strings_from


@dataclass(frozen=True)
class RefInFile(Source):
    """It follows the version that the target says it uses."""

    repo: Repo
    wanted: FromTarget
    template: str

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        ref = upstream.ref
        if isinstance(ref, Ref) and ref.file:
            return cls(watch.repo_of(upstream), FromTarget(ref.file, ref.variable, ref.pattern), ref.format)
        return None

    def target_files(self) -> Sequence[str]:
        return (self.wanted.file,)

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        """The one that was followed last time is in the cache already."""
        return ()

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        where = file_label(target, self.wanted)
        values = list(dict.fromkeys(value.strip() for value in strings_from(target, self.wanted)))
        if len(values) > 1:
            raise ReadError(
                f"{where}: `ref` needs one value, but there are several: {shorten(', '.join(values), 80)}"
            )
        name = self.template.replace("{}", values[0])
        # Tags are named by the same rules as branches, and those leave no room for an option or a refspec.
        if not values[0] or not is_branch(name):
            raise ReadError(f"{where}: {shorten(name, 80)!r} is no tag or commit")
        return [Choice(remotes.tag_or_commit(self.repo, name), NamedInFile(self.wanted.file))]

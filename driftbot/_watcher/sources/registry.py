"""Every kind of source that driftbot follows."""

from driftbot._config.schema import Upstream, Watch
from driftbot._watcher.sources.branches import ListedBranches
from driftbot._watcher.sources.branches_in_file import BranchesInFile
from driftbot._watcher.sources.interface import Source
from driftbot._watcher.sources.latest_tag import LatestTag
from driftbot._watcher.sources.named_ref import NamedRef
from driftbot._watcher.sources.published_package import PublishedPackage
from driftbot._watcher.sources.ref_in_file import RefInFile
from driftbot._watcher.sources.same_repository import SameRepository
from driftbot._watcher.sources.submodule import SubmoduleCommit

SOURCES: dict[str, type[Source]] = {
    "branches": ListedBranches,
    "branches in a file": BranchesInFile,
    "tag or commit": NamedRef,
    "tag or commit in a file": RefInFile,
    "submodule": SubmoduleCommit,
    "latest tag": LatestTag,
    "published package": PublishedPackage,
    "next door": SameRepository,
}


def source_for(watch: Watch, upstream: Upstream) -> Source:
    """The config's checks see to it that each upstream is of exactly one kind."""
    for kind in SOURCES.values():
        if source := kind.from_config(watch, upstream):
            return source
    raise AssertionError(f"no kind of source takes {upstream}")

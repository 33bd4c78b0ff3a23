"""Every kind of source that driftbot follows."""

from driftbot._config.schema import Upstream, Watch
from driftbot._watcher.sources.branches import Branches
from driftbot._watcher.sources.branches_in_file import BranchesInFile
from driftbot._watcher.sources.interface import Source

SOURCES: dict[str, type[Source]] = {
    "branches": Branches,
    "branches in a file": BranchesInFile,
}


def source_for(watch: Watch, upstream: Upstream) -> Source:
    """The config's checks see to it that each upstream is of exactly one kind."""
    for kind in SOURCES.values():
        if source := kind.from_config(watch, upstream):
            return source
    raise AssertionError(f"no kind of source takes {upstream}")

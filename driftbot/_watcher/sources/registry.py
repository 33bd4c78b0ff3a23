"""Every kind of source that driftbot follows. One is loaded when those before it do not take an upstream."""

from pkgutil import resolve_name

from driftbot._config.schema import Upstream, Watch
from driftbot._watcher.sources.interface import Source

SOURCES = {
    "branches": "branches:ListedBranches",
    "same repository": "same_repository:SameRepository",
    "branches in a file": "branches_in_file:BranchesInFile",
    "tag or commit": "named_ref:NamedRef",
    "tag or commit in a file": "ref_in_file:RefInFile",
    "submodule": "submodule:SubmoduleCommit",
    "latest tag": "latest_tag:LatestTag",
    "published package": "published_package:PublishedPackage",
}


def source_for(watch: Watch, upstream: Upstream) -> Source:
    """The config's checks see to it that each upstream is of exactly one kind."""
    for name in SOURCES.values():
        kind: type[Source] = resolve_name(f"{__package__}.{name}")
        if source := kind.from_config(watch, upstream):
            return source
    raise AssertionError(f"no kind of source takes {upstream}")

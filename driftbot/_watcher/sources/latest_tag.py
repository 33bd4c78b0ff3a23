"""`ref = { latest = "v*" }`: the tag with the highest final version."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Self

from packaging.version import InvalidVersion, Version

from driftbot._config.repos import Repo
from driftbot._config.schema import Ref, Upstream, Watch
from driftbot._policy.choices import HighestTag
from driftbot._policy.snapshot import Snapshot
from driftbot._util.errors import ReadError
from driftbot._util.names import is_branch
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import Revision
from driftbot._watcher.sources.interface import Choice, Source


@dataclass(frozen=True)
class LatestTag(Source):
    """It follows upstream's releases as they are tagged, and passes over its pre-releases."""

    repo: Repo
    glob: str

    @classmethod
    def from_config(cls, watch: Watch, upstream: Upstream) -> Self | None:
        if isinstance(upstream.ref, Ref) and upstream.ref.latest:
            return cls(watch.repo_of(upstream), upstream.ref.latest)
        return None

    def target_files(self) -> Sequence[str]:
        return ()

    def expected(self, remotes: Remotes) -> Sequence[Revision]:
        tag = highest_tag(remotes.tags(self.repo, _prefixes(self.glob)), self.glob)
        if tag is None:
            raise ReadError(
                f"no tag with a final version matches {self.repo}@{self.glob}; "
                'write all that stands before the version, as in `latest = "release-*"`'
            )
        return [remotes.tag_or_commit(self.repo, tag)]

    def choose(self, remotes: Remotes, target: Revision, snapshot: Snapshot) -> Sequence[Choice]:
        return [Choice(tag, HighestTag(self.glob)) for tag in self.expected(remotes)]


def highest_tag(tags: Iterable[str], glob: str) -> str | None:
    releases = []
    for tag in tags:
        if fnmatchcase(tag, glob) and is_branch(tag) and (version := _final_version(tag, glob)):
            releases.append((version, tag))
    return max(releases)[1] if releases else None


def _final_version(tag: str, glob: str) -> Version | None:
    """The version is what stands between the glob's words: `lib-v2.*-lts` finds 2.1 in `lib-v2.1-lts`."""
    after = re.sub(r"^\d*([._]\d+)*", "", _fixed_end(glob))
    text = tag.removeprefix(_before_version(glob)).removesuffix(after)
    try:
        version = Version(text.replace("_", "."))
    except InvalidVersion:
        return None
    return None if version.is_prerelease or version.local else version


def _prefixes(glob: str) -> list[str]:
    """How a release's tag can start. For `v*` that leaves out PyTorch's many `viable/strict/…` tags."""
    start = _fixed_start(glob)
    if start != _before_version(glob):
        return [start]
    return [f"{start}{letter}{digit}" for letter in ("", "v", "V") for digit in range(10)]


def _before_version(glob: str) -> str:
    return re.sub(r"(\d+[._])*\d*$", "", _fixed_start(glob))


def _fixed_start(glob: str) -> str:
    return re.split(r"[*?\[]", glob)[0]


def _fixed_end(glob: str) -> str:
    """What follows the last wildcard."""
    parts = re.split(r"[*?\]]", glob)
    return parts[-1] if len(parts) > 1 else ""

"""What was written for driftbot, in the config or in a comment, and has no effect."""

from collections.abc import Iterator, Sequence
from fnmatch import filter as matching
from pathlib import PurePosixPath

from driftbot._formats.idle_comments import Idleness
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.rule_book import canonical_key
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact
from driftbot._util.globs import files_matcher, path_matcher
from driftbot._util.spelling import nearest


class UnusedEntry(Fact, frozen=True):
    """An entry under `pins` names no package of the watch or its sources."""

    key: str
    meant: str | None


class UnusedGlob(Fact, frozen=True):
    """A glob under this key of the config matches no file that could hold a pin."""

    key: str
    glob: str
    meant: str | None


class UnusedComment(Fact, frozen=True):
    """An `Until:` holds no pin, or a comment narrowly misses being one of driftbot's."""

    text: str
    why: Idleness


def unused_comments(snapshot: Snapshot) -> Iterator[Finding]:
    for place, text, why in snapshot.idle_comments:
        if why is not Idleness.FILE_IS_UNREADABLE:
            yield Finding(FindingKind.UNUSED, "", snapshot.where, (), UnusedComment(text, why), place=place)


def unused_config(snapshots: Sequence[Snapshot]) -> Iterator[Finding]:
    """Give it one watch on all its base branches, since what one of them uses is used."""
    watch, where = snapshots[0].watch, snapshots[0].where
    files = [file for snapshot in snapshots for file in snapshot.files]
    packages = {package for file in files for package in file.listing.whole.pins}
    paths = {path for snapshot in snapshots for path in snapshot.paths}
    paths.update(path for file in files for path in file.listing.documents)
    for key, entry in watch.pins.items():
        name = canonical_key(key)
        if name != "*" and not matching(packages, name):
            yield Finding(FindingKind.UNUSED, name, where, (), UnusedEntry(key, nearest(name, packages)))
        for glob in entry.files:
            if not any(map(path_matcher([glob]), paths)):
                fact = UnusedGlob(f"pins.{key}.files", glob, nearest(glob, paths))
                yield Finding(FindingKind.UNUSED, name, where, (), fact)
    for glob in watch.files:
        is_matched = files_matcher([glob])
        # A file that is named outright and missing is `unreadable`.
        if glob != "**" and not any(map(is_matched, paths.union(snapshots[0].unreadable))):
            yield Finding(FindingKind.UNUSED, "", where, (), UnusedGlob("files", glob, nearest(glob, paths)))
    yield from _misspelt_exclusions(snapshots[0], paths)


def _misspelt_exclusions(snapshot: Snapshot, paths: set[str]) -> Iterator[Finding]:
    """To exclude what is not there is a common precaution, so only a near miss is pointed out."""
    for glob in snapshot.watch.exclude:
        if all(map(path_matcher(["**"], exclude=[glob]), paths)):
            folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
            if meant := nearest(glob.rstrip("/*"), paths | folders):
                yield Finding(FindingKind.UNUSED, "", snapshot.where, (), UnusedGlob("exclude", glob, meant))

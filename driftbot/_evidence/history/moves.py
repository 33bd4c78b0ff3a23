"""Which files and caps one commit moved.

git's own rename detection reads every blob, which a blobless copy would fetch one by one, and it gives up
on large moves. Nor does it know of a cap that goes from one file to another.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property

from driftbot._evidence.history.file_versions import FileVersions, limit_of, names_in
from driftbot._git.objects import BlobChange

_FEW_DELETED_FILES = 20


class _ByPathEnding:
    """Groups of changes. Within a group, it finds the one whose path ends most like a given path."""

    def __init__(self) -> None:
        self._changes: dict[tuple[Hashable, str], BlobChange] = {}

    def add(self, group: Hashable, change: BlobChange) -> None:
        for ending in _endings(change.path):
            self._changes.setdefault((group, ending), change)

    def nearest(self, group: Hashable, path: str) -> BlobChange | None:
        for ending in _endings(path):
            if change := self._changes.get((group, ending)):
                return change
        return None


def _endings(path: str) -> Iterator[str]:
    """`a/b/c`, `b/c`, `c`, and last the empty ending that all paths share."""
    while path:
        yield path
        path = path.partition("/")[2]
    yield ""


class Moves:
    """Each answer costs the same, however many files the commit moved."""

    def __init__(
        self, changes: Sequence[BlobChange], versions: FileVersions, packages: Collection[str]
    ) -> None:
        """`changes` have been loaded, and `packages` are all that will be asked about."""
        self._changes = changes
        self._versions = versions
        self._packages = packages

    def former_file(self, change: BlobChange) -> BlobChange | None:
        """The change whose old side is this file before the commit. None if the file is new."""
        if change.old:
            return change
        if same := self._deleted_by_blob.nearest(change.new, change.path):
            return same
        candidates = [self._deleted_by_blob.nearest(None, change.path)]
        if len(self._deleted) <= _FEW_DELETED_FILES:
            candidates += self._deleted
        rows = self._versions.after(change).rows
        for candidate in filter(None, candidates):
            earlier = self._versions.before(candidate).rows
            if 2 * len(rows & earlier) >= max(len(rows), len(earlier)):
                return candidate
        return None

    def file_that_lost(self, package: str, limit: str, path: str) -> BlobChange | None:
        """A file that had the cap before the commit, and has it no longer. `path` is where it is now."""
        return self._lost_caps.nearest((package, limit), path)

    @cached_property
    def _deleted(self) -> list[BlobChange]:
        return [change for change in self._changes if change.old and not change.new]

    @cached_property
    def _deleted_by_blob(self) -> _ByPathEnding:
        """The group None has them all."""
        deleted = _ByPathEnding()
        for change in self._deleted:
            deleted.add(change.old, change)
            deleted.add(None, change)
        return deleted

    @cached_property
    def _lost_caps(self) -> _ByPathEnding:
        lost = _ByPathEnding()
        for change in self._changes:
            before, after = self._versions.before(change), self._versions.after(change)
            for package in names_in(before.rows - after.rows).intersection(self._packages):
                for entry in (before.requirements or {}).get(package, ()):
                    limit = limit_of(entry.line)
                    if not (change.new and after.find(package, limit)):
                        lost.add((package, limit), change)
        return lost

"""Which files and caps one commit moved.

git's own rename detection reads every blob, which a blobless copy would fetch one by one, and it gives up
on large moves. Nor does it know of a cap that goes from one file to another.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property

from driftbot._evidence.history.file_versions import FileVersions, names_in
from driftbot._git.objects import BlobChange

_FEW_DELETED_FILES = 20


class _ByLikeness:
    """Groups of changes. Within a group, it finds the one whose path is most like a given path."""

    def __init__(self) -> None:
        self._changes: dict[tuple[Hashable, str], BlobChange] = {}

    def add(self, group: Hashable, change: BlobChange) -> None:
        for likeness in _likenesses(change.path):
            self._changes.setdefault((group, likeness), change)

    def nearest(self, group: Hashable, path: str) -> BlobChange | None:
        for likeness in _likenesses(path):
            if change := self._changes.get((group, likeness)):
                return change
        return None


def _likenesses(path: str) -> Iterator[str]:
    """Globs that fit the path, the most telling first: its ends, its folders, and last what fits all."""
    parts = path.split("/")
    folders = ["/".join([*parts[:count], "**"]) for count in reversed(range(len(parts)))]
    for count in range(len(parts) - 1):
        yield "/".join(["**", *parts[count:]])
    # In a repository of several projects, the same folder says more than the same name.
    yield "/".join([*parts[:-1], "*"])
    yield f"**/{parts[-1]}"
    yield from folders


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
        """A file from which the commit took a line with the cap. `path` is where it is now."""
        return self._lost_caps.nearest((package, limit), path)

    @cached_property
    def _deleted(self) -> list[BlobChange]:
        return [change for change in self._changes if change.old and not change.new]

    @cached_property
    def _deleted_by_blob(self) -> _ByLikeness:
        """The group None has them all."""
        deleted = _ByLikeness()
        for change in self._deleted:
            deleted.add(change.old, change)
            deleted.add(None, change)
        return deleted

    @cached_property
    def _lost_caps(self) -> _ByLikeness:
        lost = _ByLikeness()
        for change in self._changes:
            before, after = self._versions.before(change), self._versions.after(change)
            for package in names_in(before.rows - after.rows).intersection(self._packages):
                for limit in before.limits(package) - after.limits(package):
                    lost.add((package, limit), change)
        return lost

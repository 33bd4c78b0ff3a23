"""Reads a line of commits backwards, a stretch at a time, with the files that each changed."""

from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from driftbot._git.commit_source import CommitSource
from driftbot._git.objects import BlobChange, LoggedCommit
from driftbot._pins.history import Commit
from driftbot._util.paths import path_from

_SHORTEST_STRETCH = 64
_LONGEST_STRETCH = 4096
_SUBJECT_CHARACTERS = 200


class CommitChanges(NamedTuple):
    """A commit, and how it differs from its first parent."""

    commit: LoggedCommit
    changes: list[BlobChange]


class Stretch(NamedTuple):
    """Commits that follow each other's first parents, the newest first."""

    steps: list[CommitChanges]
    next: str | None
    """The commit behind the last. It is None where the history ends."""


class CommitLog:
    """Paths start at the source's own folder, so a file outside that starts with `../`."""

    def __init__(self, source: CommitSource) -> None:
        self.is_cut = False
        """Whether a read has met the edge of a shallow history."""
        self._source = source

    def stretch(self, start: str, read_so_far: int, stops_at: Callable[[LoggedCommit], bool]) -> Stretch:
        """It grows with `read_so_far`, so that a short search is cheap and a long one starts few gits."""
        count = min(max(_SHORTEST_STRETCH, 3 * read_so_far), _LONGEST_STRETCH)
        logged = self._source.use(lambda objects: objects.first_parent_log(start, count))
        commits = list(takewhile(lambda commit: not stops_at(commit), logged))
        if not commits:
            return Stretch([], start)
        last = commits[-1]
        following = next(iter(last.parents), None)
        if following is None and self._source.use(lambda objects: objects.has_parents(last.id)):
            # What the commit at the edge changed cannot be told. It is read again if it is needed.
            commits.pop()
            if commits:
                following = last.id
            elif self._source.deepen():
                return self.stretch(start, read_so_far, stops_at)
            else:
                self.is_cut = True
        changes = self._changes([(commit.id, next(iter(commit.parents), "")) for commit in commits])
        return Stretch(list(map(CommitChanges, commits, changes)), following)

    def header(self, commit: str) -> LoggedCommit:
        return self._source.use(lambda objects: objects.first_parent_log(commit, 1))[0]

    def changes(self, commit: str, parent: str) -> list[BlobChange]:
        return self._changes([(commit, parent)])[0]

    def blobs(self, commit: str, paths: Collection[str]) -> dict[str, str]:
        """The blob of each of these paths that is a plain file in the commit."""
        entries = self._source.use(lambda objects: objects.all_entries(commit))
        return {entry.path: entry.sha for entry in entries if entry.path in paths and entry.is_plain_file}

    def _changes(self, pairs: Sequence[tuple[str, str]]) -> list[list[BlobChange]]:
        changes = self._source.use(lambda objects: objects.changes(pairs))
        if not self._prefix:
            return changes
        return [list(map(self._from_prefix, own)) for own in changes]

    def _from_prefix(self, change: BlobChange) -> BlobChange:
        return change._replace(path=path_from(self._prefix, change.path))

    @cached_property
    def _prefix(self) -> str:
        return self._source.prefix()


def cited(commit: LoggedCommit) -> Commit:
    return Commit(commit.id, commit.subject[:_SUBJECT_CHARACTERS], day_of(commit.authored))


def day_of(seconds: int | None) -> date | None:
    if seconds is None:
        return None
    try:
        return datetime.fromtimestamp(seconds, UTC).date()
    except (OverflowError, OSError, ValueError):
        return None

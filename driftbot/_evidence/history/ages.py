"""How long a pin has stood: the day of the commit that brought its cap.

`git blame` would name the last edit of the line, such as a raised floor or a new comment. So the file's
earlier versions are read instead, back to the first one that lacks the cap.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from driftbot._config.repos import Repo
from driftbot._config.schema import Pattern
from driftbot._formats.lists import read_lists
from driftbot._git.clone import Clone, blob_id
from driftbot._git.command import run_git
from driftbot._github import replies
from driftbot._github.api import Api
from driftbot._pins.entry import Entry
from driftbot._pins.line import Line
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import BadFile, DriftbotError

_BLOBS_AT_ONCE = 40
_READ_ONE_BY_ONE = 6
_MOST_RENAMES = 3


class _Cap:
    """What some lines of one file hold back, in whatever way an earlier version of the file spells it."""

    def __init__(self, entries: Sequence[Entry], patterns: Sequence[Pattern]) -> None:
        self.path = entries[0].path
        self.package = entries[0].line.package
        self.limits = [_limit(entry.line) for entry in entries if entry.path == self.path]
        self._patterns = patterns
        self._known_rows: set[bytes] = set()

    def stands_in(self, data: bytes) -> bool | None:
        """None if that version cannot be parsed. Most edits leave the pin's row alone, and need no parse."""
        rows = data.splitlines()
        if not self._known_rows.isdisjoint(rows):
            return True
        try:
            entry = next(self._entries_in(data), None)
        except BadFile:
            return None
        if entry is None:
            return False
        versions = entry.line.specifier.strip().encode()
        for row in rows[entry.first : entry.first + 1]:
            if versions and versions in row:
                self._known_rows.add(row)
        return True

    def _entries_in(self, data: bytes) -> Iterator[Entry]:
        for listing in read_lists({self.path: data}.get, self.path, "the history", self._patterns):
            if pin := listing.pins.get(self.package):
                yield from (entry for entry in pin.entries if _limit(entry.line) in self.limits)


def _limit(line: Line) -> object:
    """The ceiling if there is one, else the releases that are shut out, else the whole value."""
    if line.opaque:
        return line.head
    if line.value.ceiling is not None:
        return line.value.ceiling
    exclusions = {specifier for specifier in line.value.specifiers if specifier.operator == "!="}
    return exclusions or line.value.range


def _holding_back(entries: Sequence[Entry]) -> list[Entry]:
    capped = [entry for entry in entries if entry.line.value.ceiling is not None]
    return capped or [entry for entry in entries if entry.line.opaque or not entry.line.value.bare]


class _Version(NamedTuple):
    """A file as one commit left it."""

    day: date
    blob: str
    commit: str
    parent: str
    """It is empty for a first commit."""


class LocalHistory:
    """The history of a working tree. Each file's is read once, and the network is never used."""

    def __init__(self, root: Path, timeout: float) -> None:
        self._root = root
        self._timeout = timeout
        self._logs: dict[tuple[str, str], list[_Version]] = {}
        self._blobs: dict[str, bytes] = {}

    def since(self, entries: Sequence[Entry], patterns: Sequence[Pattern] = ()) -> date | None:
        """None if the cap is not committed, or the history is missing or does not reach back to it."""
        if not (capped := _holding_back(entries)):
            return None
        try:
            return self._since(_Cap(capped, patterns))
        except DriftbotError as error:
            log.debug("the pin's age is unknown", cause=error)
            return None

    def _since(self, cap: _Cap) -> date | None:
        since = None
        for day, data in self._versions(cap.path):
            stands = cap.stands_in(data)
            if stands is False:
                return since
            if stands:
                since = day
        is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
        return None if is_shallow else since

    def _versions(self, path: str, tip: str = "HEAD") -> Iterator[tuple[date, bytes]]:
        """The file after each commit that changed it, the newest first. A deleted file is empty."""
        if (path, tip) not in self._logs:
            self._logs[path, tip] = self._log(path, tip)
        versions = self._logs[path, tip]
        for index, (day, blob, *_) in enumerate(versions):
            if blob not in self._blobs:
                self._load([version.blob for version in versions[index : index + _BLOBS_AT_ONCE]])
            yield day, self._blobs[blob]
        if versions and (earlier := self._earlier_name(path, versions[-1])):
            yield from self._versions(earlier, versions[-1].parent)

    def _log(self, path: str, tip: str) -> list[_Version]:
        # Commits of merged branches are left out: between them, a cap would seem to come and go.
        commits = self._git("rev-list", "--first-parent", tip, "--", path)
        options = ("--stdin", "-r", "--root", "--diff-merges=first-parent", "--format=%at %H %P")
        output = self._git("diff-tree", *options, "--", path, stdin=commits)
        found = re.findall(r"(?m)^(\d+) (\w+) (\w*).*\n+:\d+ \d+ \w+ (\w+) ", output.decode(errors="replace"))
        return [
            _Version(datetime.fromtimestamp(int(time), UTC).date(), blob, commit, parent)
            for time, commit, parent, blob in found
        ]

    def _earlier_name(self, path: str, first: _Version) -> str | None:
        """`git log --follow` would read the whole tree for each file. This reads only the one commit."""
        if not first.parent:
            return None
        options = ("-r", "-z", "-M", "--diff-filter=R", "--name-status")
        fields = (
            self._git("diff-tree", *options, first.parent, first.commit).decode(errors="replace").split("\0")
        )
        # The root may be a subfolder of the repository, and the file may have come from outside it.
        root = "/" + self._git("rev-parse", "--show-prefix").decode(errors="replace").rstrip("\n")
        names = [posixpath.relpath(f"/{field}", root) for field in fields]
        return dict(zip(names[2::3], names[1::3], strict=True)).get(path)

    def _load(self, blobs: list[str]) -> None:
        output = self._git("cat-file", "--batch", stdin="\n".join(blobs).encode())
        for blob in blobs:
            header, _, output = output.partition(b"\n")
            if not header.endswith(b" missing"):
                size = int(header.split()[-1])
                self._blobs[blob], output = output[:size], output[size + 1 :]
            elif set(blob) == {"0"}:
                self._blobs[blob] = b""
            else:
                raise DriftbotError("the clone lacks the file's earlier versions")

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return run_git(*arguments, checkout=self._root, timeout=self._timeout, stdin=stdin)


class _Author(msgspec.Struct):
    """When a commit was written."""

    date: datetime


class _Details(msgspec.Struct):
    """The part of a listed commit that comes from git."""

    author: _Author


class _Commit(msgspec.Struct):
    """One item of GitHub's list of a file's commits."""

    sha: str
    commit: _Details
    parents: list[replies.Sha]


class _Age(msgspec.Struct):
    """The answer in the cache, where "unknown" is worth keeping too."""

    since: date | None


class RemoteHistory:
    """The histories of targets on GitHub. The API lists a file's commits, and git reads its versions."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._unreadable: set[Repo] = set()

    def since(
        self, target: TrackedFile, entries: Sequence[Entry], patterns: Sequence[Pattern]
    ) -> date | None:
        """None if the history cannot be read. The answer is kept for as long as the file stays the same."""
        repo = target.repo
        if not (capped := _holding_back(entries)) or not target.commit:
            return None
        cap = _Cap(capped, patterns)
        file = blob_id(target.listing.documents[cap.path].data)
        key = "since", repo.url, target.branch, cap.path, file, [str(entry.line) for entry in capped]
        age = self._session.store.remember(key, _Age, lambda: self._age(target, cap))
        return age.since if age else None

    def _age(self, target: TrackedFile, cap: _Cap) -> _Age | None:
        """No decision turns on an age, so a server that has failed is not waited for a second time."""
        repo = target.repo
        if not repo.slug or repo in self._unreadable:
            return None
        try:
            return _Age(
                _Walk(self._session.api(repo.slug), self._session.clone(repo), cap).since(target.commit)
            )
        except DriftbotError as error:
            log.debug("the pin's age is unknown", cause=error)
            self._unreadable.add(repo)
            return None


@dataclass(frozen=True)
class _Walk:
    """The search for one cap's first commit on GitHub."""

    api: Api
    clone: Clone
    cap: _Cap

    def since(self, tip: str) -> date | None:
        path = self.cap.path
        oldest = None
        for _ in range(_MOST_RENAMES + 1):
            for page in self.api.each_page("/commits", list[_Commit], sha=tip, path=path):
                with_cap = self._with_cap(page, path)
                oldest = with_cap[-1] if with_cap else oldest
                if len(with_cap) < len(page):
                    break
            if oldest is None:
                return None
            # A file that the commit's parent lacks may have had another name there.
            if oldest.parents and self.clone.read(oldest.parents[0].sha, path) is None:
                files = self.api.get(f"/commits/{oldest.sha}", replies.Commit).files
                earlier = next((file.previous_filename for file in files if file.filename == path), None)
                if earlier:
                    path, tip = earlier, oldest.parents[0].sha
                    continue
            return oldest.commit.author.date.astimezone(UTC).date()
        return None

    def _with_cap(self, commits: list[_Commit], path: str) -> list[_Commit]:
        """The newest commits, up to the first that lacks the cap. Each look is a fetch, so it bisects."""

        def has_cap(commit: _Commit) -> bool:
            return self.cap.stands_in(self.clone.read(commit.sha, path) or b"") is not False

        count = len(list(takewhile(has_cap, commits[:_READ_ONE_BY_ONE])))
        if count == _READ_ONE_BY_ONE:
            count = bisect_left(commits, True, lo=count, key=lambda commit: not has_cap(commit))
        return commits[:count]

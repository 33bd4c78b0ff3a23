"""Reads the commits, trees and blobs of a repository on this machine, be it a checkout or in the cache."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from driftbot._git.command import run_git
from driftbot._git.guards import Setting
from driftbot._git.tree_entry import TreeEntry, tree_entries
from driftbot._pins.history import CommitMessage

_COMMIT_ROW = re.compile(r"^(\w+)\0(.*?)\0(.*?)\0(.*?)\0(.*)", re.MULTILINE)
_DIFF_ROW = re.compile(rb":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0|\w+\0")


class LoggedCommit(NamedTuple):
    """A commit's header. Its times are in seconds since 1970, and None where git cannot read them."""

    id: str
    parents: list[str]
    authored: int | None
    committed: int | None
    subject: str


class BlobChange(NamedTuple):
    """A path's blob before and after a commit. It is None where no plain file stood."""

    path: str
    old: str | None
    new: str | None


class GitObjects:
    """It may lack some objects, and says so in place of fetching them."""

    def __init__(self, folder: Path, timeout: float, *, is_bare: bool) -> None:
        self.folder = folder
        self._timeout = timeout
        self._is_bare = is_bare

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        config: Sequence[Setting] = (),
        environment: Mapping[str, str] | None = None,
        time_limits: int = 1,
    ) -> bytes:
        """A call that is known to be slow may take several `time_limits`."""
        variables = dict(environment or {})
        if self._is_bare:
            variables["GIT_DIR"] = str(self.folder)
        return run_git(
            *arguments,
            checkout=None if self._is_bare else self.folder,
            timeout=self._timeout * time_limits,
            stdin=stdin,
            config=config,
            environment=variables,
        )

    def entries(self, commit: str, paths: Sequence[str]) -> Iterator[TreeEntry]:
        """What the commit has at these paths."""
        return tree_entries(self.git("ls-tree", "-z", commit, "--", *paths))

    def all_entries(self, commit: str) -> Iterator[TreeEntry]:
        """What the commit has in all its folders. In a checkout's subfolder, only what is below that."""
        return tree_entries(self.git("ls-tree", "-z", "-r", commit))

    def sizes(self, shas: Collection[str]) -> dict[str, int]:
        """The size of each of these blobs that is here."""
        if not shas:
            return {}
        listing = self.git("cat-file", "--batch-check", "--buffer", stdin="\n".join(shas).encode()).decode()
        return {sha: int(size) for sha, size in re.findall(r"(\w+) blob (\d+)", listing)}

    def contents(self, sizes: Mapping[str, int]) -> dict[str, bytes]:
        """The blobs whose sizes are given."""
        if not sizes:
            return {}
        # With an empty format, git puts one newline before each blob and one after it.
        output = self.git("cat-file", "--batch=", "--buffer", stdin="\n".join(sizes).encode())
        contents = {}
        start = 1
        for sha, size in sizes.items():
            contents[sha] = output[start : start + size]
            start += size + 2
        return contents

    def first_parent_log(self, start: str, count: int) -> list[LoggedCommit]:
        """The commit, its first parent and so on. At a shallow clone's edge, a commit shows no parents."""
        options = ("--first-parent", "--encoding=UTF-8", "--format=%H%x00%P%x00%at%x00%ct%x00%s")
        listing = self.git("rev-list", *options, f"--max-count={count}", start, "--").decode(errors="replace")
        return [
            LoggedCommit(commit, parents.split(), _seconds(authored), _seconds(committed), subject)
            for commit, parents, authored, committed, subject in _COMMIT_ROW.findall(listing)
        ]

    def messages(self, start: str, count: int) -> list[CommitMessage]:
        """Those of the newest commits that are no merges."""
        options = ("--no-merges", "--encoding=UTF-8", "--format=%x00%an%x00%B%x00", f"--max-count={count}")
        listing = self.git("rev-list", *options, start, "--").decode(errors="replace")
        return [CommitMessage(*found) for found in re.findall(r"\0([^\0]*)\0([^\0]*)\0", listing)]

    def has_parents(self, commit: str) -> bool:
        """Whether the commit itself names a parent, even one that a shallow clone has left out."""
        header = self.git("cat-file", "commit", commit).partition(b"\n\n")[0]
        return b"\nparent " in header

    def changes(self, pairs: Sequence[tuple[str, str]]) -> list[list[BlobChange]]:
        """For each commit and parent, the files that differ. A first commit's parent is empty.

        No blob is read, so a moved file is given as one that went and one that came.
        """
        if not pairs:
            return []
        lines = "".join(f"{commit} {parent}".strip() + "\n" for commit, parent in pairs)
        options = ("--stdin", "--always", "--root", "-r", "-z", "--no-renames", "--ignore-submodules")
        output = self.git("diff-tree", *options, stdin=lines.encode(), environment={"GIT_FLUSH": "0"})
        changes: list[list[BlobChange]] = []
        for old_mode, new_mode, old, new, path in _DIFF_ROW.findall(output):
            if path:
                name = path.decode(errors="surrogateescape")
                changes[-1].append(BlobChange(name, _plain_blob(old_mode, old), _plain_blob(new_mode, new)))
            else:
                changes.append([])
        return changes


def _seconds(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,20}", text) else None


def _plain_blob(mode: bytes, sha: bytes) -> str | None:
    return sha.decode() if mode.startswith(b"100") else None

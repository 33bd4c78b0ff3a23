"""A bare git repository on this machine. Nothing here goes to the network."""

import hashlib
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from driftbot._git.command import GitFailed, Setting, run_git
from driftbot._git.tree_entry import TreeEntry, tree_entries

_SETTINGS = (("core.hooksPath", "/dev/null"), ("fetch.writeCommitGraph", "false"))


def blob_id(data: bytes) -> str:
    """The name that git gives to a file with this content."""
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class BareRepository:
    """Reads the objects in one folder. It may lack some, and says so in place of fetching them."""

    def __init__(self, folder: Path, timeout: float) -> None:
        self.folder = folder
        self._timeout = timeout

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        config: Sequence[Setting] = (),
        environment: Mapping[str, str] | None = None,
    ) -> bytes:
        return run_git(
            *arguments,
            timeout=self._timeout,
            stdin=stdin,
            config=[*config, *_SETTINGS],
            environment={"GIT_DIR": str(self.folder), **(environment or {})},
        )

    def exists(self) -> bool:
        return (self.folder / "HEAD").is_file()

    def create(self) -> None:
        """Make an empty repository in place of whatever is there."""
        self.remove()
        self.folder.mkdir(parents=True)
        self.git("init", "--quiet", "--bare", "--template=", environment={"GIT_DEFAULT_HASH": "sha1"})

    def remove(self) -> None:
        if self.folder.is_dir():
            shutil.rmtree(self.folder)
        self.folder.unlink(missing_ok=True)

    def count_packs(self) -> int:
        return len(list(self.folder.glob("objects/pack/*.pack")))

    def commits(self, refs: Collection[str]) -> list[str]:
        """The commit that each ref leads to."""
        return self.git("rev-parse", *(f"{ref}^{{commit}}" for ref in refs)).decode().split()

    def entries(self, commit: str, paths: Sequence[str]) -> Iterator[TreeEntry]:
        """What the commit has at these paths."""
        return tree_entries(self.git("ls-tree", "-z", commit, "--", *paths))

    def all_entries(self, commit: str) -> Iterator[TreeEntry]:
        """What the commit has in all its folders."""
        return tree_entries(self.git("ls-tree", "-z", "-r", commit))

    def tags(self) -> list[str]:
        listing = self.git("for-each-ref", "--format=%(refname:strip=2)", "refs/tags")
        return listing.decode(errors="replace").splitlines()

    def sizes(self, shas: Collection[str]) -> dict[str, int]:
        """The size of each of these blobs that is here."""
        if not shas:
            return {}
        listing = self.git("cat-file", "--batch-check", stdin="\n".join(shas).encode()).decode()
        return {sha: int(size) for sha, size in re.findall(r"(\w+) blob (\d+)", listing)}

    def contents(self, sizes: Mapping[str, int]) -> dict[str, bytes]:
        """The blobs whose sizes are given."""
        if not sizes:
            return {}
        # With an empty format, git puts one newline before each blob and one after it.
        output = self.git("cat-file", "--batch=", stdin="\n".join(sizes).encode())
        contents = {}
        start = 1
        for sha, size in sizes.items():
            contents[sha] = output[start : start + size]
            if blob_id(contents[sha]) != sha:
                raise GitFailed("a file in the cache is damaged")
            start += size + 2
        return contents

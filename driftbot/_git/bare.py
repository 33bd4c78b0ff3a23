"""A bare git repository on this machine. Nothing here goes to the network."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

from driftbot._git.command import GitFailed
from driftbot._git.objects import GitObjects


def blob_id(data: bytes) -> str:
    """The name that git gives to a file with this content."""
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class BareRepository(GitObjects):
    """A folder of driftbot's own, which it can make and remove."""

    def __init__(self, folder: Path, timeout: float) -> None:
        super().__init__(folder, timeout, is_bare=True)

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

    def commits(self, refs: Collection[str]) -> dict[str, str]:
        """The commit of each ref that leads to one. A tag can also point at a tree or a blob."""
        questions = "".join(f"{ref}^{{}}\n" for ref in refs).encode(errors="surrogateescape")
        answers = self.git("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=questions)
        commits = {}
        for ref, answer in zip(refs, answers.splitlines(), strict=True):
            if answer.startswith(b"commit "):
                commits[ref] = answer.removeprefix(b"commit ").decode()
        return commits

    def tags(self) -> dict[str, str]:
        """The commit of each tag that leads to one."""
        listing = self.git("for-each-ref", "--format=%(refname)", "refs/tags")
        refs = [ref.decode(errors="surrogateescape") for ref in listing.splitlines()]
        return {ref.removeprefix("refs/tags/"): commit for ref, commit in self.commits(refs).items()}

    def contents(self, sizes: Mapping[str, int]) -> dict[str, bytes]:
        """Each blob is checked, so that a damaged cache is noticed and replaced."""
        contents = super().contents(sizes)
        if any(blob_id(data) != sha for sha, data in contents.items()):
            raise GitFailed("a file in the cache is damaged")
        return contents

    def add_sample_commit(self, branch: str, files: Mapping[str, str], moment: datetime) -> None:
        """Commit these texts, for the demo. The branch is made if it is not there."""
        ref = f"refs/heads/{branch}"
        committer = f"Sample <sample@example.invalid> {int(moment.timestamp())} +0000"
        stream = f"commit {ref}\ncommitter {committer}\ndata 6\nSample\n"
        if self.git("for-each-ref", ref):
            stream += f"from {ref}^0\n"
        for path, text in files.items():
            stream += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
        self.git("fast-import", "--quiet", stdin=stream.encode())

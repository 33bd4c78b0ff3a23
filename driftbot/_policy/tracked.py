"""A list of requirements at the commit where it was read."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from driftbot._config.repos import Repo
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Origin
from driftbot._util.names import branch_part


@dataclass(frozen=True, eq=False)
class Tracked:
    """A file on a branch, at the commit that was read."""

    repo: Repo
    branch: str
    commit: str
    """Empty for a working tree that has none."""
    file: str
    listing: Listing
    link: str | None = None
    """The web page of the revision that it was read at, if that has one."""

    @property
    def where(self) -> str:
        return f"{self.repo}@{self.branch}"

    @property
    def origin(self) -> Origin:
        return Origin(self.repo.name, self.file, self.commit, self.branch)

    def matches(self, pattern: str) -> bool:
        """`pattern` is `owner/repo@branch`, `owner/repo@branch:file` or a branch, which may be a glob."""
        return fnmatchcase(self.branch, branch_part(pattern, self.repo.name, self.file)[0])


def branch_list(wheres: Iterable[str]) -> str:
    """`a/b@one, two, c/d@three`: a repository is not repeated."""
    names = []
    prefix = "@"
    for where in dict.fromkeys(wheres):
        names.append(where.removeprefix(prefix))
        prefix = where.rpartition("@")[0] + "@"
    return ", ".join(names)

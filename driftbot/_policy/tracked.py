"""A list of requirements at the commit where it was read."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from msgspec import Struct

from driftbot._config.repos import Repo
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Origin
from driftbot._util.fact import Fact
from driftbot._util.names import SHORT_COMMIT, branch_part


class TrackedFile(Struct, frozen=True, eq=False):
    """One list of requirements in a file, and the revision that it was read at."""

    repo: Repo
    branch: str
    """The revision's name: a branch, a tag or a full commit id."""
    commit: str
    """It is empty for a working tree that has none."""
    file: str
    listing: Listing
    link: str | None = None
    """The web page of the revision that it was read at, if that has one."""
    same_repo: bool = False
    """Whether this upstream was read from the target's own commit or working tree."""
    chosen_because: Fact | None = None
    """Why this revision is followed, unless the config names it outright."""

    @property
    def is_release(self) -> bool:
        """Whether it lists what a published package requires. Its `branch` is then the version."""
        return self.repo.is_package

    @property
    def is_on_a_server(self) -> bool:
        """Whether it is an upstream with commits of its own, which another project's fix can reach."""
        return not self.same_repo and not self.is_release

    @property
    def where(self) -> str:
        return f"{self.repo}@{self.branch}"

    @property
    def revision_name(self) -> str:
        """The branch or tag, or else a short id of the commit."""
        return self.commit[:SHORT_COMMIT] if self.branch == self.commit else self.branch

    @property
    def name(self) -> str:
        """What a sentence calls this source: its path if it is in the same repository."""
        if self.is_release:
            return str(self.origin)
        return self.file if self.same_repo else f"{self.repo}@{self.revision_name}"

    @property
    def origin(self) -> Origin:
        if self.is_release:
            return Origin.of_release(self.repo.name, self.branch)
        return Origin(self.repo.name, self.file, self.commit, self.branch)

    def is_named_by(self, origin: Origin) -> bool:
        """Whether a `Source:` or `Mirror:` comment names its repository and path."""
        return self.repo.is_named(origin.repo) and self.file == origin.file

    def changes_since(self, commit: str | None) -> str | None:
        """A link to what upstream has changed since the commit; without one, to the revision itself."""
        if self.link is None or self.same_repo:
            return None
        if not commit or self.commit.startswith(commit):
            return self.link
        return f"{self.repo.page}/compare/{commit}...{self.commit}"

    def matches(self, pattern: str) -> bool:
        """`pattern` is `owner/repo@branch`, `owner/repo@branch:file`, a branch or its glob, or a package."""
        if self.is_release:
            return Repo.of_package(pattern) == self.repo or pattern == self.where
        return fnmatchcase(self.branch, branch_part(pattern, self.repo.name, self.file)[0])


def named_by(origin: Origin, upstreams: Iterable[TrackedFile]) -> list[TrackedFile]:
    """The branch that a comment names if that is tracked, else its repository's branches."""
    files = [file for file in upstreams if file.is_named_by(origin)]
    return [file for file in files if file.branch == origin.branch] or files


def branch_list(wheres: Iterable[str]) -> str:
    """`a/b@one, two, c/d@three`: a repository is not repeated."""
    names = []
    prefix = "@"
    for where in dict.fromkeys(wheres):
        names.append(where.removeprefix(prefix))
        prefix = where.rpartition("@")[0] + "@"
    return ", ".join(names)

"""The parts of GitHub's replies that driftbot reads. A reply of another shape is a failed read."""

from msgspec import Struct


class Anything(Struct):
    """An object of which only the presence matters."""


class Sha(Struct):
    """A git object, by its id."""

    sha: str


class Reference(Struct):
    """A branch or tag, and what it points to."""

    object: Sha
    ref: str = ""


class User(Struct):
    """A person's or a bot's account."""

    login: str = ""  # For a commit's author who has no account, GitHub may send an empty object.
    type: str = "User"


class IssueLabel(Struct):
    """A label on an issue or a pull request."""

    name: str


class Repository(Struct):
    """A repository, under its present name."""

    full_name: str
    default_branch: str | None = None
    node_id: str = ""


class PullSide(Struct):
    """The head or the base of a pull request."""

    ref: str
    sha: str
    repo: Repository | None = None


class Issue(Struct, kw_only=True):
    """An issue. GitHub lists pull requests as issues too, and sets `pull_request` on those."""

    number: int
    state: str
    html_url: str
    title: str = ""
    body: str | None = None
    user: User | None = None
    author_association: str = "NONE"
    labels: list[IssueLabel] = []
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    pull_request: Anything | None = None

    def has_label(self, name: str) -> bool:
        return any(label.name.lower() == name.lower() for label in self.labels)


class Pull(Issue, kw_only=True):
    """A pull request."""

    head: PullSide
    base: PullSide
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    commits: int = 0
    node_id: str = ""
    draft: bool = False
    mergeable: bool | None = None
    """False on a conflict. A list of pull requests leaves it out."""

    @property
    def is_from_a_fork(self) -> bool:
        """A fork that has been deleted leaves no repository."""
        return self.head.repo is None or self.head.repo != self.base.repo


class Event(Struct):
    """One thing that happened to an issue, such as its closing."""

    event: str
    actor: User | None = None
    commit_id: str | None = None


class IssueComment(Struct):
    """A comment on an issue or a pull request."""

    id: int
    body: str = ""
    user: User | None = None
    author_association: str = "NONE"


class Signature(Struct):
    """The stamp of a commit's author or committer."""

    date: str | None = None


class Author(Struct):
    """Who wrote a commit, as git has it."""

    name: str
    email: str


class NewCommit(Struct):
    """A commit that has just been made."""

    sha: str
    author: Author


class GitCommit(Struct):
    """A commit as git has it."""

    message: str
    tree: Sha
    committer: Signature | None = None


class ChangedFile(Struct):
    """One changed file. GitHub leaves out the patch of a large one."""

    filename: str
    status: str
    sha: str | None = None
    patch: str | None = None
    previous_filename: str | None = None
    changes: int = 1


class CommitReply(Struct):
    """A commit with what GitHub adds: its changed files and its author's account."""

    sha: str
    commit: GitCommit
    parents: list[Sha]
    files: list[ChangedFile] = []
    author: User | None = None


class CommitRange(Struct):
    """How two commits stand to each other."""

    status: str
    ahead_by: int
    behind_by: int
    merge_base_commit: Sha
    commits: list[CommitReply]
    files: list[ChangedFile] = []


class Permission(Struct):
    """What one account may do in a repository."""

    permission: str


class Installation(Struct):
    """An App's installation, and what it has been granted."""

    id: int
    permissions: dict[str, str] = {}
    account: User | None = None
    app_slug: str = ""
    suspended_at: str | None = None


class Token(Struct):
    """An installation's token."""

    token: str


class Access(Struct):
    """What the caller may do in a repository."""

    permissions: dict[str, bool] = {}

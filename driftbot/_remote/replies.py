"""The parts of GitHub's replies that driftbot reads. A reply of another shape is a failed read."""

from msgspec import Struct


class Anything(Struct):
    pass


class Sha(Struct):
    sha: str


class Ref(Struct):
    object: Sha


class User(Struct):
    login: str = ""  # For a commit's author who has no account, GitHub may send an empty object.
    type: str = "User"


class Label(Struct):
    name: str


class Repository(Struct):
    full_name: str
    default_branch: str | None = None
    node_id: str = ""


class Side(Struct):
    ref: str
    sha: str
    repo: Repository | None = None


class Issue(Struct, kw_only=True):
    number: int
    state: str
    html_url: str
    title: str = ""
    body: str | None = None
    user: User | None = None
    author_association: str = "NONE"
    labels: list[Label] = []
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    pull_request: Anything | None = None

    def has_label(self, name: str) -> bool:
        return any(label.name.lower() == name.lower() for label in self.labels)


class Pull(Issue, kw_only=True):
    head: Side
    base: Side
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    commits: int = 0
    node_id: str = ""
    draft: bool = False


class Event(Struct):
    event: str
    actor: User | None = None
    commit_id: str | None = None


class Comment(Struct):
    id: int
    body: str = ""
    user: User | None = None
    author_association: str = "NONE"


class Signature(Struct):
    date: str | None = None


class GitCommit(Struct):
    message: str
    tree: Sha
    committer: Signature | None = None


class File(Struct):
    filename: str
    status: str
    sha: str | None = None
    patch: str | None = None
    previous_filename: str | None = None
    changes: int = 1


class Commit(Struct):
    sha: str
    commit: GitCommit
    parents: list[Sha]
    files: list[File] = []
    author: User | None = None


class Comparison(Struct):
    status: str
    ahead_by: int
    behind_by: int
    merge_base_commit: Sha
    commits: list[Commit]
    files: list[File] = []


class Permission(Struct):
    permission: str


class Installation(Struct):
    id: int
    permissions: dict[str, str] = {}


class Token(Struct):
    token: str


class Access(Struct):
    permissions: dict[str, bool] = {}

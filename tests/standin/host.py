"""Bare git repositories at root/owner/name.git. A branch is written `owner/name@branch`."""

import os
import re
import subprocess
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from . import loose

# Taken at import, so that a test which alters PATH or git's variables alters them for the product only.
GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
CONFIG = """\
[core]
bare = true
fsync = none
[gc]
auto = 0
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
"""
STATUS = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


class GitError(Exception):
    pass


class Commit(NamedTuple):
    sha: str
    tree: str
    parents: list
    author: dict
    committer: dict
    message: str


class Special(NamedTuple):
    """A value for `Host.commit`'s files that is not a plain file."""

    mode: str
    content: str | bytes


def executable(content):
    return Special("100755", content)


def symlink(target):
    return Special("120000", target)


def submodule(commit):
    """The entry alone. Its address goes in a `.gitmodules` file."""
    return Special("160000", commit)


def is_sha(revision):
    return bool(re.fullmatch("[0-9a-f]{40}", str(revision)))


def moment(date=None):
    """An aware datetime from a datetime, an ISO string or epoch seconds. Naive means UTC, None means now."""
    if date is None:
        return datetime.now(UTC)
    if isinstance(date, int | float):
        return datetime.fromtimestamp(date, UTC)
    date = datetime.fromisoformat(str(date))
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)


def stamp(date=None):
    return moment(date).strftime("%Y-%m-%dT%H:%M:%SZ")


def ident(name, email=None, date=None):
    email = email or name.lower().replace(" ", "-") + "@users.noreply.github.com"
    return f"{name} <{email}> {int(moment(date).timestamp())} +0000"


def as_bytes(data):
    return data.encode() if isinstance(data, str) else data


def parse_commit(sha, content):
    headers, _, message = content.decode(errors="replace").partition("\n\n")
    people = [
        {"name": name, "email": email, "date": stamp(int(seconds))}
        for name, email, seconds in re.findall(r"(?m)^(?:author|committer) (.*) <(.*)> (\d+)", headers)
    ]
    parents = re.findall(r"(?m)^parent (\w+)", headers)
    return Commit(sha, headers.split()[1], parents, *people, message.rstrip("\n"))


class Host:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        self.url = self.root.as_uri()
        self.lock = threading.RLock()
        self.on_change = lambda by: None
        self._known = {}
        self._names = set()

    def path(self, repo):
        return self.root / f"{repo}.git"

    def names(self):
        """A link is a renamed repository's old name."""
        paths = [path for path in self.root.glob("*/*.git") if not path.is_symlink()]
        return [f"{path.parent.name}/{path.stem}" for path in paths]

    def rename(self, old, new):
        """The old name goes on working for git, as on GitHub."""
        self.path(new).parent.mkdir(exist_ok=True)
        self.path(old).rename(self.path(new))
        self.path(old).symlink_to(self.path(new))

    def find(self, repo):
        """The repository's name as it was created, or None. GitHub ignores letter case."""
        if repo in self._names and self.path(repo).exists() and not self.path(repo).is_symlink():
            return repo
        self._names = set(self.names())
        return next((name for name in self._names if name.lower() == repo.lower()), None)

    def run(self, repo, *args, stdin=None, env=None):
        done = subprocess.run(
            ["git", "--git-dir", self.path(repo), *args],
            input=as_bytes(stdin or b""),
            env=GIT_ENV | (env or {}),
            capture_output=True,
        )
        if done.returncode:
            output = (done.stderr or done.stdout).decode(errors="replace")
            raise GitError(f"git {' '.join(map(str, args))} in {repo}: {output}")
        return done.stdout

    def git(self, repo, *args, stdin=None):
        """Git's output without its final newline."""
        env = {}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "Tester", f"GIT_{role}_EMAIL": "tester@users.noreply.github.com"}
        return self.run(repo, *args, stdin=stdin, env=env).decode(errors="replace").removesuffix("\n")

    def ask(self, repo, *args):
        """Like `git`, but None if it fails."""
        try:
            return self.git(repo, *args)
        except GitError:
            return None

    def recall(self, repo, revisions, *args):
        """Like `ask`. What git says of full ids cannot change, so it is asked only once."""
        answer = self._known.get((repo, *args)) or self.ask(repo, *args)
        if all(map(is_sha, revisions)):
            self._known[repo, *args] = answer
        return answer

    def _create(self, repo, branch):
        path = self.path(repo)
        if not path.exists():
            (path / "objects").mkdir(parents=True)
            (path / "refs").mkdir()
            (path / "config").write_text(CONFIG)
            (path / "HEAD").write_text(f"ref: refs/heads/{branch}\n")

    def default_branch(self, repo):
        return (self.path(repo) / "HEAD").read_text().strip().removeprefix("ref: refs/heads/")

    def commit(self, where, files, message="Change", author="Tester", parents=None, date=None):
        """Commit `files` (None deletes) on top of the first parent's tree, and move the branch there.

        The parent is by default the branch's head, so a new branch has no history in common with the others.
        """
        repo, branch = where.split("@", 1)

        def data(content):
            content = as_bytes(content)
            return b"data %d\n%s\n" % (len(content), content)

        with self.lock:
            self._create(repo, branch)
            if parents is None:
                parents = [head] if (head := self.head(where)) else []
            who = ident(author, date=date)
            stream = [f"commit refs/heads/{branch}\nmark :1\nauthor {who}\ncommitter {who}\n", data(message)]
            stream += [f"{'merge' if i else 'from'} {parent}\n" for i, parent in enumerate(parents)]
            for path, content in files.items():
                quoted = '"' + "".join(f"\\{byte:03o}" for byte in path.encode()) + '"'
                entry = content if isinstance(content, Special) else Special("100644", content)
                if content is None:
                    stream.append(f"D {quoted}\n")
                elif entry.mode == "160000":
                    stream.append(f"M {entry.mode} {entry.content} {quoted}\n")
                else:
                    stream += [f"M {entry.mode} inline {quoted}\n", data(entry.content)]
            stream.append("\nget-mark :1\n")
            sha = self.git(repo, "fast-import", "--quiet", "--force", stdin=b"".join(map(as_bytes, stream)))
            self.on_change(author)
            return sha

    def branch(self, where, start, by="Tester"):
        """Create or move a branch. `start` is a revision, or `owner/name@branch` here or in another repo."""
        repo, branch = where.split("@", 1)
        with self.lock:
            self._create(repo, branch)
            if "@" in start:
                source, start = start.split("@", 1)
                start = self.git(source, "rev-parse", "--verify", start)
                self.copy(source, repo, start)
            self.git(repo, "update-ref", f"refs/heads/{branch}", start)
            self.on_change(by)
            return self.head(where)

    def tag(self, where, start="HEAD", annotated=False):
        """Create or move the tag `owner/name@tag`. Gives the commit that it names."""
        repo, name = where.split("@", 1)
        message = ["--annotate", "--message", f"Release {name}"] if annotated else []
        self.git(repo, "tag", "--force", *message, name, start)
        return self.resolve(repo, f"refs/tags/{name}")

    def delete_branch(self, where, by="Tester"):
        repo, branch = where.split("@", 1)
        with self.lock:
            self.git(repo, "update-ref", "-d", f"refs/heads/{branch}")
            self.on_change(by)

    def head(self, where):
        repo, branch = where.split("@", 1)
        loose = self.path(repo) / "refs/heads" / branch
        if ".." not in branch and loose.is_file():
            return loose.read_text().strip()
        if (self.path(repo) / "packed-refs").exists():
            return self.ask(repo, "show-ref", "--verify", "--hash", f"refs/heads/{branch}")
        return None

    def read(self, where, path):
        repo, revision = where.split("@", 1)
        return self.run(repo, "cat-file", "blob", f"{revision}:{path}")

    # Plumbing for the API and for pull requests.

    def copy(self, source, repo, sha):
        if source != repo:
            self.git(repo, "fetch", "--quiet", "--no-tags", self.path(source), sha)

    def resolve(self, repo, revision, kind="commit"):
        match is_sha(revision) and loose.read(self.path(repo), revision):
            case (found, _) if found == kind:
                return revision
            case ("commit", content) if kind == "tree":
                return parse_commit(revision, content).tree
        return self.recall(
            repo, [revision], "rev-parse", "--verify", "--end-of-options", f"{revision}^{{{kind}}}"
        )

    def has(self, repo, sha, kind):
        """Whether `sha` is the full id of an object of exactly that kind."""
        return is_sha(sha) and self.resolve(repo, sha, kind) == sha

    def is_step(self, repo, old, new):
        """Whether `new` is one commit on top of `old`. Most pull requests are, and git need not be asked."""
        match is_sha(new) and loose.read(self.path(repo), new):
            case ("commit", content):
                return parse_commit(new, content).parents == [old]
        return False

    def merge_base(self, repo, a, b):
        for old, new in ((a, b), (b, a)):
            if self.is_step(repo, old, new):
                return old
        return self.recall(repo, [a, b], "merge-base", a, b)

    def contains(self, repo, tip, sha):
        return self.merge_base(repo, tip, sha) == sha

    def count(self, repo, old, new):
        """How many commits `new` has that `old` lacks."""
        if self.is_step(repo, old, new):
            return 1
        if self.is_step(repo, new, old):
            return 0
        return int(self.recall(repo, [old, new], "rev-list", "--count", f"{old}..{new}"))

    def one_commit(self, repo, sha):
        assert is_sha(sha), sha
        _, content = loose.read(self.path(repo), sha) or (None, self.run(repo, "cat-file", "commit", sha))
        return parse_commit(sha, content)

    def between(self, repo, old, new):
        """The commits that `new` has and `old` lacks, oldest first."""
        if self.is_step(repo, old, new):
            return [self.one_commit(repo, new)]
        return self.log(repo, "--reverse", "--date-order", f"{old}..{new}")

    def set_pull_ref(self, repo, number, sha):
        loose.replace(self.path(repo), self.path(repo) / f"refs/pull/{number}/head", f"{sha}\n".encode())

    def log(self, repo, *args):
        fields = "%n".join(["%H", "%T", "%P", "%an", "%ae", "%at", "%cn", "%ce", "%ct", "%B"])
        commits = []
        for record in self.git(repo, "log", "-z", f"--format={fields}", *args).split("\0")[:-1]:
            sha, tree, parents, *who, message = record.split("\n", 9)
            people = [{"name": n, "email": e, "date": stamp(int(t))} for n, e, t in (who[:3], who[3:])]
            commits.append(Commit(sha, tree, parents.split(), *people, message.rstrip("\n")))
        return commits

    def entries(self, repo, *args):
        """The rows of `ls-tree`, with the API's field names."""
        entries = []
        for row in self.git(repo, "ls-tree", "-z", "--long", *args).split("\0")[:-1]:
            fields, path = row.split("\t", 1)
            mode, kind, sha, size = fields.split()
            entry = {"path": path, "mode": mode, "type": kind, "sha": sha}
            entries.append(entry | ({"size": int(size)} if size.isdigit() else {}))
        return entries

    def diff(self, repo, old, new):
        """The changed files, with the API's field names. With no `old`, `new` is a root commit."""
        command = ("diff-tree", "-M", "-z", "-p", "--raw", "--no-commit-id", old or "--root", new)
        output = self.recall(repo, [old or new, new], *command)
        raw, _, text = output.partition("\0\0")
        fields, patches = iter(raw.split("\0") if raw else []), iter(re.split("(?m)^diff --git ", text)[1:])
        files = []
        for row in fields:
            *_, before, after, status = row.split()
            file = {"sha": before if status == "D" else after, "status": STATUS[status[0]]}
            if status[0] == "R":
                file["previous_filename"] = next(fields)
            file["filename"] = next(fields)
            if status == "T":  # Git shows a change of type as a deletion and then an addition.
                next(patches)
            patch = "".join(next(patches).partition("\n@@")[1:]).removesuffix("\n")
            added, deleted = patch.count("\n+"), patch.count("\n-")
            file |= {"additions": added, "deletions": deleted, "changes": added + deleted}
            files.append(file | ({"patch": patch[1:]} if patch else {}))
        return files

    def write_blob(self, repo, content):
        return loose.write(self.path(repo), "blob", as_bytes(content))

    def write_tree(self, repo, base, entries=(), patch=None):
        """`base` with (mode, sha, path) entries set, where no sha deletes, or with a patch applied."""
        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.run(repo, "read-tree", base or "--empty", env=env)
            if patch:
                self.run(repo, "apply", "--cached", "--3way", stdin=patch, env=env)
            rows = "".join(f"{mode if sha else 0} {sha or '0' * 40}\t{path}\0" for mode, sha, path in entries)
            self.run(repo, "update-index", "-z", "--index-info", stdin=rows, env=env)
            return self.run(repo, "write-tree", env=env).decode().strip()

    def write_commit(self, repo, tree, parents, message, author, committer):
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"author {author}", f"committer {committer}", "", message]
        return loose.write(self.path(repo), "commit", "\n".join(lines).encode())

    def merged_tree(self, repo, a, b):
        """Raises GitError on a conflict."""
        return self.git(repo, "merge-tree", "--write-tree", a, b)

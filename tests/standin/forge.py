"""Accounts, issues and pull requests, and what people do to them. `by` is always a login."""

import functools
import itertools
import re
import secrets
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .host import GitError, Host, ident, stamp

CLOSING = r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +"


class Refused(Exception):
    """An error reply. A `general` one can come from any route, so the description need not list it."""

    def __init__(self, status, message, errors=None, headers=None, general=False):
        super().__init__(status, message, errors)
        self.status, self.headers, self.general = status, headers or {}, general
        self.body = {"message": message, "documentation_url": "https://docs.github.com/rest"}
        self.body |= {"status": str(status)} | ({"errors": errors} if errors else {})


def invalid(resource, message=None, code="custom", **more):
    error = {"resource": resource, "code": code} | more | ({"message": message} if message else {})
    return Refused(422, "Validation Failed", [error])


@dataclass
class Account:
    login: str
    permission: str | None  # The same in every repository; None for someone who is no collaborator.
    bot: bool

    @property
    def can_push(self):
        return self.permission in ("write", "maintain", "admin")


@dataclass
class Token:
    login: str
    expired: bool = False
    owner: str | None = None  # This and the rest are for installation tokens only.
    repositories: list | None = None
    permissions: dict | None = None


@dataclass
class Comment:
    id: int
    body: str
    user: str
    created_at: str = field(default_factory=stamp)


@dataclass
class Event:
    id: int
    event: str
    actor: str
    commit_id: str | None = None
    label: str | None = None
    created_at: str = field(default_factory=stamp)
    state_reason: str | None = None


@dataclass
class Report:
    """A check run or a commit status."""

    id: int
    repo: str
    sha: str
    name: str
    result: str | None
    suite: int = 1
    created_at: str = field(default_factory=stamp)


@dataclass
class Job:
    """One attempt of a job. It has no conclusion while it runs, and no log once that has expired."""

    id: int
    name: str
    conclusion: str | None
    log: str | bytes | None
    attempt: int
    started_at: str


@dataclass
class Run:
    """A workflow's run. Its id is also that of its check suite."""

    id: int
    repo: str
    sha: str
    branch: str
    workflow: str
    event: str
    head_repo: str
    created_at: str
    jobs: list = field(default_factory=list)
    attempt: int = 1
    awaits_approval: bool = False
    has_more_jobs: bool = False  # A job that `needs` another is not listed until it starts.
    continue_on_error: bool = False

    @property
    def results(self):
        return set({job.name: job.conclusion for job in self.jobs}.values())

    @property
    def status(self):
        return "in_progress" if self.has_more_jobs or None in self.results else "completed"

    @property
    def conclusion(self):
        if self.awaits_approval:
            return "action_required"
        if self.status != "completed":
            return None
        if self.continue_on_error:
            return "success"
        return next(
            (worst for worst in ("failure", "cancelled", "success") if worst in self.results), "skipped"
        )

    @property
    def updated_at(self):
        return max([self.created_at, *(job.started_at for job in self.jobs)])


@dataclass(eq=False, kw_only=True)
class Issue:
    id: int
    repo: str
    number: int
    title: str
    body: str | None
    user: str
    state: str = "open"
    state_reason: str | None = None
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    events: list = field(default_factory=list)
    created_at: str = field(default_factory=stamp)
    updated_at: str = field(default_factory=stamp)
    closed_at: str | None = None
    closed_by: str | None = None


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    head: str
    base: str
    head_repo: str
    head_sha: str | None = None
    base_sha: str | None = None  # As on GitHub, where the base stood when the head last moved.
    base_tip: str | None = None
    draft: bool = False
    merged: bool = False
    merge_commit_sha: str | None = None
    reviewers: list = field(default_factory=list)
    team_reviewers: list = field(default_factory=list)
    mergeable: bool | None = None  # GitHub works it out in the background.
    omit_patch: set = field(default_factory=set)


def mentions(item, other, before=""):
    """Whether the body of `item` names `other`, as `#1`, `owner/name#1` or an address, after `before`."""
    repo = re.escape(other.repo)
    forms = [rf"{repo}#", rf"https?://(?!redirect\.)[^/\s]+/{repo}/(?:issues|pull)/"]
    if item.repo == other.repo:
        forms.append(r"(?<![\w/])#")
    return bool(re.search(rf"{before}(?:{'|'.join(forms)}){other.number}\b", item.body or ""))


def locked(method):
    @functools.wraps(method)
    def wrapper(self, *args, **kwargs):
        with self.host.lock:
            self.sync()
            return method(self, *args, **kwargs)

    return wrapper


class Forge:
    def __init__(self, root):
        self.host = Host(root)
        self.host.on_change = self.sync
        self.accounts = {}
        self.tokens = {}
        self.items = []
        self.ids = itertools.count(1001)
        self.check_runs, self.statuses, self.runs = [], [], []
        self.labels = set()  # The labels that exist, in every repository.
        self.parents = {}  # Each fork's parent.
        self.renamed = {}  # The new name for each old one, which is in lower case.
        self.allowed_branches = None  # A ruleset's globs for new branches.
        self.branch_name_rule = None  # The parameters of a `branch_name_pattern`, which is only listed.
        self.force_pushes = True  # False is a ruleset that blocks them.

    def fork(self, repo, parent):
        """Make `repo` a fork. If it does not exist, it starts with its parent's default branch."""
        if not self.host.find(repo):
            branch = self.host.default_branch(parent)
            self.host.branch(f"{repo}@{branch}", f"{parent}@{branch}")
        self.parents[repo] = parent

    @locked
    def rename(self, old, new):
        """Rename or transfer a repository."""
        self.host.rename(old, new)
        self.renamed[old.lower()] = new
        for thing in (*self.items, *self.check_runs, *self.statuses, *self.runs):
            for name in ("repo", "head_repo"):
                if getattr(thing, name, None) == old:
                    setattr(thing, name, new)

    def allows_branch(self, branch):
        return self.allowed_branches is None or any(fnmatchcase(branch, p) for p in self.allowed_branches)

    def why_not_move(self, repo, old, new, force):
        """Why a branch may not go from one commit to another, or None."""
        if self.host.contains(repo, new, old):
            return None
        if not force:
            return "Update is not a fast forward"
        return None if self.force_pushes else "Cannot force-push to this branch"

    def check(self, repo, sha, name, conclusion="success", suite=1):
        """Add a check run; with no conclusion it is still running. A second in one suite is a re-run."""
        self.check_runs.append(Report(next(self.ids), repo, sha, name, conclusion, suite))

    def status(self, repo, sha, context, state="success"):
        self.statuses.append(Report(next(self.ids), repo, sha, context, state))

    @locked
    def run_workflow(self, where, jobs, workflow="ci.yml", event="push", date=None, head_repo=None, **state):
        """Add a run on the head of `owner/name@branch`. `jobs` gives each name its conclusion and its log."""
        repo, branch = where.split("@", 1)
        sha = self.host.head(where)
        run = Run(next(self.ids), repo, sha, branch, workflow, event, head_repo or repo, stamp(date), **state)
        self.runs.append(run)
        self.add_jobs(run, jobs, date)
        return run

    def add_jobs(self, run, jobs, date=None):
        """Each job is a check run too."""
        for name, (conclusion, log) in jobs.items():
            run.jobs.append(Job(next(self.ids), name, conclusion, log, run.attempt, stamp(date)))
            self.check(run.repo, run.sha, name, conclusion, suite=run.id)

    def rerun(self, run, jobs, date=None):
        """Run some jobs again, or start a run that waited for approval."""
        run.attempt += 1
        run.awaits_approval = False
        self.add_jobs(run, jobs, date)

    def expire_logs(self, *runs):
        for run in runs or self.runs:
            for job in run.jobs:
                job.log = None

    def forget_ci(self):
        """Retention deletes runs, checks and statuses alike."""
        for records in (self.runs, self.check_runs, self.statuses):
            records.clear()

    def account(self, login):
        """The account with that login. One that `user` did not make is no collaborator."""
        return self.accounts.setdefault(login.lower(), Account(login, None, login.endswith("[bot]")))

    def user(self, login, permission="write", bot=False):
        bot = bot or login.endswith("[bot]")
        self.accounts[login.lower()] = Account(login, None if permission == "none" else permission, bot)
        token = ("ghs_" if bot else "ghp_") + secrets.token_hex(18)
        self.tokens[token] = Token(login)
        return token

    def _select(self, kind, repo, state):
        return [i for i in self.items if type(i) is kind and i.repo == repo and state in ("all", i.state)]

    @locked
    def pulls(self, repo, state="all"):
        """Oldest first."""
        return self._select(Pull, repo, state)

    @locked
    def issues(self, repo, state="all"):
        """Oldest first, without pull requests."""
        return self._select(Issue, repo, state)

    def _add(self, kind, repo, number, by, **fields):
        numbers = [item.number for item in self.items if item.repo == repo]
        assert number not in numbers, f"{repo}#{number} exists"
        number = number or max(numbers, default=0) + 1
        self.items.append(kind(id=next(self.ids), repo=repo, number=number, user=by, **fields))
        self.account(by)
        return self.items[-1]

    @locked
    def open_issue(self, repo, title, body, by, number=None):
        return self._add(Issue, repo, number, by, title=title, body=body)

    @locked
    def open_pull(self, repo, head, base, title, body, by, head_repo=None, number=None):
        head_repo = head_repo or repo
        for where in (f"{head_repo}@{head}", f"{repo}@{base}"):
            assert self.host.head(where), f"there is no branch {where}"
        pull = self._add(
            Pull, repo, number, by, title=title, body=body, head=head, base=base, head_repo=head_repo
        )
        self._follow(pull)
        return pull

    def _tips(self, pull):
        return self.host.head(f"{pull.head_repo}@{pull.head}"), self.host.head(f"{pull.repo}@{pull.base}")

    def _follow(self, pull):
        pull.head_sha, pull.base_sha = self._tips(pull)
        pull.base_tip, pull.updated_at = pull.base_sha, stamp()
        self.host.copy(pull.head_repo, pull.repo, pull.head_sha)
        self.host.set_pull_ref(pull.repo, pull.number, pull.head_sha)

    def sync(self, by="Tester"):
        """Let open pull requests follow their branches. Closed ones stay as they were."""
        for pull in self.items:
            if not isinstance(pull, Pull) or pull.state != "open":
                continue
            head, base = self._tips(pull)
            if not head or not base:
                self._close(pull, by)
                self.add_event(pull, "base_ref_deleted" if head else "head_ref_deleted", by)
            elif head != pull.head_sha:
                before = pull.head_sha
                self._follow(pull)
                if not self.host.contains(pull.repo, head, before):
                    self.add_event(pull, "head_ref_force_pushed", by, head)
                if self.host.contains(pull.repo, base, head):
                    self._close(pull, by)
            elif base != pull.base_tip:
                pull.base_tip = base
                if self.host.contains(pull.repo, base, head):
                    self._merged(pull, by, base)

    def files(self, pull):
        start = self.host.merge_base(pull.repo, pull.base_sha, pull.head_sha) or pull.base_sha
        files = self.host.diff(pull.repo, start, pull.head_sha)
        for file in files:
            if file["filename"] in pull.omit_patch:
                file.pop("patch", None)
        return files

    def add_event(self, item, event, by, commit_id=None, label=None):
        self.account(by)
        item.events.append(Event(next(self.ids), event, by, commit_id, label))
        item.updated_at = stamp()

    def _close(self, item, by, commit_id=None, reason="completed"):
        item.state, item.closed_at, item.closed_by = "closed", stamp(), by
        self.add_event(item, "closed", by, commit_id)
        if not isinstance(item, Pull):
            item.state_reason = item.events[-1].state_reason = reason

    def _merged(self, pull, by, sha):
        pull.merged, pull.merge_commit_sha = True, sha
        self.add_event(pull, "merged", by, sha)
        self._close(pull, by)
        if pull.base != self.host.default_branch(pull.repo):
            return
        for item in self.items:
            if type(item) is Issue and item.state == "open" and mentions(pull, item, CLOSING):
                self._close(item, by)  # The event names neither the pull request nor its commit.

    @locked
    def close(self, item, by, commit_id=None, reason="completed"):
        """An issue's `reason` may also be `not_planned` or `duplicate`."""
        if item.state == "open":
            self._close(item, by, commit_id, reason)

    @locked
    def mark_ready(self, pull, by):
        if pull.draft:
            pull.draft = False
            self.add_event(pull, "ready_for_review", by)

    @locked
    def reopen(self, item, by):
        if item.state == "open":
            return
        if isinstance(item, Pull):
            if reason := self._why_not_reopen(item):
                raise invalid("PullRequest", f"state cannot be changed. {reason}", field="state")
            self._follow(item)
        else:
            item.state_reason = "reopened"
        item.state, item.closed_at, item.closed_by = "open", None, None
        self.add_event(item, "reopened", by)

    def _why_not_reopen(self, pull):
        head, base = self._tips(pull)
        if pull.merged:
            return "The pull request has been merged."
        if not head or not base:
            return f"The {pull.base if head else pull.head} branch has been deleted."
        if not self.host.contains(pull.head_repo, head, pull.head_sha):
            return f"The {pull.head} branch was force-pushed or recreated."
        if self.open_from(pull.repo, pull.head_repo, pull.head, pull.base):
            return f"There is already an open pull request from {pull.head} to {pull.base}."
        return None

    def open_from(self, repo, head_repo, head, base):
        return any((p.head_repo, p.head, p.base) == (head_repo, head, base) for p in self.pulls(repo, "open"))

    def _web_commit(self, repo, tree, parents, message, author):
        return self.host.write_commit(
            repo, tree, parents, message, author, ident("GitHub", "noreply@github.com")
        )

    @locked
    def merge(self, pull, by, method="merge"):
        """Press the merge button. The branch stays. Raises GitError where GitHub would refuse."""
        assert pull.state == "open", f"#{pull.number} is closed"
        host, repo, (head, base) = self.host, pull.repo, self._tips(pull)
        tree = host.merged_tree(repo, base, head)
        commits = host.log(repo, "--reverse", "--no-merges", f"{base}..{head}")
        if method == "merge":
            source = f"{pull.head_repo.split('/')[0]}/{pull.head}"
            message = f"Merge pull request #{pull.number} from {source}\n\n{pull.title}"
            sha = self._web_commit(repo, tree, [base, head], message, ident(by))
        elif method == "squash":
            message = "\n\n".join([f"{pull.title} (#{pull.number})", *(f"* {c.message}" for c in commits)])
            sha = self._web_commit(repo, tree, [base], message, ident(pull.user))
        else:
            assert method == "rebase", method
            sha = self._rebase(repo, base, commits, by)
            if host.resolve(repo, sha, "tree") != tree:
                raise GitError("This branch cannot be rebased safely: the result differs from a merge's")
        pull.base_sha = base
        self._merged(pull, by, sha)
        return host.branch(f"{repo}@{pull.base}", sha, by)

    def _rebase(self, repo, tip, commits, by):
        """Each commit is made anew, and an empty one is left out."""
        for commit in commits:
            patch = self.host.run(repo, "diff-tree", "-p", "--binary", "--full-index", commit.sha)
            if not patch:
                continue
            tree = self.host.write_tree(repo, tip, patch=patch)
            tip = self.host.write_commit(repo, tree, [tip], commit.message, ident(**commit.author), ident(by))
        return tip

    @locked
    def update_branch(self, pull, by):
        """Press "Update branch". Raises GitError on a conflict."""
        repo, (head, base) = pull.head_repo, self._tips(pull)
        self.host.copy(pull.repo, repo, base)
        assert not self.host.contains(repo, head, base), f"{pull.head} is up to date"
        tree = self.host.merged_tree(repo, head, base)
        message = f"Merge branch '{pull.base}' into {pull.head}"
        sha = self._web_commit(repo, tree, [head, base], message, ident(by))
        return self.host.branch(f"{repo}@{pull.head}", sha, by)

    @locked
    def label(self, item, name, by="Tester"):
        self.labels.add(name)
        if name not in item.labels:
            item.labels.append(name)
            self.add_event(item, "labeled", by, label=name)

    @locked
    def comment(self, item, body, by):
        self.account(by)
        item.comments.append(Comment(next(self.ids), body, by))
        item.updated_at = stamp()
        return item.comments[-1]

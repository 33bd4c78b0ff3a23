"""The REST routes. A handler returns the reply's body, or raises Refused."""

import base64
import re
import time
from typing import NamedTuple
from urllib.parse import quote, urlencode

from . import auth
from .forge import Pull, Refused, Token, invalid, mentions
from .host import GitError, ident, moment, stamp
from .shapes import Shapes, number

ROUTES = []
PAGED = "page per_page"
EITHER = "issues pull_requests"


class Route(NamedTuple):
    method: str
    template: str  # The path in GitHub's description.
    pattern: re.Pattern
    needs: str  # The permissions that will do, or "jwt".
    status: int
    query: set  # The parameters that are modelled.
    handler: object


def route(line, needs, status=200, query=""):
    """Register "METHOD path"; a path without a leading slash is below the repository."""
    method, _, path = line.partition(" ")
    template = path if path.startswith("/") else f"/repos/{{owner}}/{{repo}}/{path}".rstrip("/")

    def group(match):
        name = match[1]
        if name.endswith(("_number", "_id")) and name != "workflow_id":
            return r"(\d+)"
        return "(.+)" if name in ("ref", "branch", "path", "basehead", "tree_sha") else "([^/]+)"

    def register(handler):
        pattern = re.compile(re.sub(r"\{(\w+)\}", group, template))
        ROUTES.append(Route(method, template, pattern, needs, status, set(query.split()), handler))
        return handler

    return register


def find(request):
    """A ref may hold slashes, so `commits/{ref}/status` must win over `commits/{ref}`."""
    fitting = [r for r in ROUTES if r.method == request.method and r.pattern.fullmatch(request.path)]
    return max(fitting, key=lambda route: route.template.count("/"), default=None)


def not_found():
    return Refused(404, "Not Found", general=True)


class Call:
    """One request on its way through a route."""

    def __init__(self, gh, request, route, token):
        self.gh, self.host, self.request, self.route, self.token = gh, gh.host, request, route, token
        self.query, self.body, self.login = request.query, request.body or {}, request.login
        self.headers = {}

    def answer(self):
        args = self.route.pattern.fullmatch(self.request.path).groups()
        if self.route.template.startswith("/repos/"):
            self.repo, args = self.host.find("/".join(args[:2])), args[2:]
            self.shape = Shapes(self.gh, self.repo)
            if self.route.needs != "jwt":
                if not auth.can_see(self.gh, self.token, self.repo):
                    raise not_found()
                auth.check_address(self.gh, self.token, self.repo)
                self.require(self.route.needs)
        return self.route.handler(self, *args)

    def require(self, needs):
        level = "read" if self.request.method == "GET" else "write"
        auth.require(self.gh, self.token, self.repo, needs.split(), level)
        if (needs, level) == ("contents", "write") and not self.can_push:
            raise not_found()

    @property
    def can_push(self):
        return bool(self.token.owner) or self.gh.account(self.login).can_push

    def must_own(self, thing=None):
        if not self.can_push and not (thing and thing.user == self.login):
            raise Refused(403, "Must have admin rights to Repository.", general=True)

    def fields(self, *names):
        for name in names:
            if self.body.get(name) is None:
                raise Refused(422, f'Invalid request.\n\n"{name}" wasn\'t supplied.')
        return [self.body[name] for name in names]

    def check_text(self, resource):
        if self.body.get("title") == "":
            raise invalid(resource, code="missing_field", field="title")
        for name, limit in (("title", 256), ("body", 65536)):
            if len(self.body.get(name) or "") > limit:
                raise invalid(resource, f"{name} is too long (maximum is {limit} characters)", field=name)

    def page(self, items, default=30):
        size = min(int(self.query.get("per_page", 0)), 100) or default
        page, last = max(int(self.query.get("page", 1)), 1), -(-len(items) // size)
        pages = {"next": page + 1, "last": last} if page < last else {}
        pages |= {"prev": page - 1, "first": 1} if page > 1 else {}
        url = self.gh.api_url + quote(self.request.path)
        if pages:
            self.headers["Link"] = ", ".join(
                f'<{url}?{urlencode(self.query | {"page": n})}>; rel="{rel}"' for rel, n in pages.items()
            )
        return items[(page - 1) * size : page * size]

    def items(self):
        return [item for item in self.gh.items if item.repo == self.repo]

    def listed(self, items):
        """One page of issues or pull requests, by `state`, `sort` and `direction`."""
        items = [item for item in items if self.query.get("state", "open") in ("all", item.state)]
        updated = self.query.get("sort") == "updated"
        items.sort(key=lambda item: (item.updated_at if updated else item.created_at, item.id))
        descending = not (updated and self.route.needs == "pull_requests")
        direction = self.query.get("direction", "desc" if descending else "asc")
        return self.page(items[::-1] if direction == "desc" else items)

    def item(self, number):
        """An issue, which needs the issues permission, or a pull request, for which either will do."""
        item = next((item for item in self.items() if item.number == int(number)), None)
        if not item:
            raise not_found()
        if not isinstance(item, Pull) and self.route.needs == EITHER:
            self.require("issues")
        return item

    def pull(self, number):
        if not isinstance(item := self.item(number), Pull):
            raise not_found()
        return item

    def commit(self, sha):
        return self.host.one_commit(self.repo, sha)

    def branch(self, ref):
        branch = ref.removeprefix("heads/")
        return branch, self.host.head(f"{self.repo}@{branch}") if branch != ref else None


# Repositories and the App


@route("GET", "metadata")
def get_repository(c):
    family = [c.repo]
    while family[-1] in c.gh.parents:
        family.append(c.gh.parents[family[-1]])
    if len(family) == 1:
        return c.shape.repository()
    parent, source = (Shapes(c.gh, repo).repository() for repo in (family[1], family[-1]))
    return c.shape.repository() | {"parent": parent, "source": source}


@route("GET collaborators/{username}/permission", "metadata")
def get_permission(c, login):
    if not c.token:
        raise Refused(401, "Requires authentication", general=True)
    if not auth.covers(c.gh, c.token, c.repo):
        raise Refused(403, "Resource not accessible by integration", general=True)
    if not c.can_push:
        raise Refused(403, "Must have push access to view collaborator permission.", general=True)
    if not (account := c.gh.accounts.get(login.lower())):
        raise Refused(404, f"{login} is not a user")
    role = "none" if account.bot else account.permission or ("none" if c.repo in c.gh.private else "read")
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": permission, "role_name": role, "user": c.shape.user(login) | {"role_name": role}}


def granted(gh):
    return {name: level for name, level in auth.APP_PERMISSIONS.items() if name not in gh.denied}


@route("GET installation", "jwt")
def get_installation(c):
    if not c.repo or c.repo in c.gh.uninstalled:
        raise not_found()
    return c.shape.installation(granted(c.gh))


@route("POST /app/installations/{installation_id}/access_tokens", "jwt", 201)
def create_token(c, installation):
    owners = [path.name for path in c.host.root.iterdir() if number(path.name) == int(installation)]
    if not owners:
        raise not_found()
    auth.check_address(c.gh, "the App", owners[0])
    if owners[0] in c.gh.suspended:
        raise Refused(403, "This installation has been suspended")
    permissions, names = c.body.get("permissions"), c.body.get("repositories")
    if not set(permissions or ()) <= set(granted(c.gh)):
        raise Refused(422, "The permissions requested are not granted to this installation.")
    for repo in (f"{owners[0]}/{name}" for name in names or ()):
        if not c.host.find(repo) or repo in c.gh.uninstalled:
            message = "There is at least one repository that does not exist or is not accessible"
            raise Refused(422, f"{message} to the parent installation.")
    permissions = permissions and permissions | {"metadata": "read"}
    token = auth.installation_token()
    c.gh.tokens[token] = Token(auth.APP_LOGIN, owner=owners[0], repositories=names, permissions=permissions)
    return {
        "token": token,
        "expires_at": stamp(time.time() + 3600),
        "permissions": permissions or granted(c.gh),
        "repository_selection": "selected",
    }


# Git data


@route("GET git/ref/{ref}", "contents")
def get_ref(c, ref):
    branch, sha = c.branch(ref)
    if not sha:
        raise not_found()
    return c.shape.ref(branch, sha)


@route("GET git/matching-refs/{ref}", "contents")
def list_matching_refs(c, ref):
    listing = c.host.ask(c.repo, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
    heads = dict(line.split() for line in listing.splitlines())
    return [c.shape.ref(branch, sha) for branch, sha in heads.items() if f"heads/{branch}".startswith(ref)]


@route("POST git/refs", "contents", 201)
def create_ref(c):
    ref, sha = c.fields("ref", "sha")
    branch, current = c.branch(ref.removeprefix("refs/"))
    if not ref.startswith("refs/heads/") or c.host.ask(c.repo, "check-ref-format", ref) is None:
        raise Refused(422, f"{ref} is not a valid ref name.")
    if not c.host.has(c.repo, sha, "commit"):
        raise Refused(422, "Object does not exist")
    if current:
        raise Refused(422, "Reference already exists")
    # GitHub names no cause, be it a ruleset or a branch `a` in the way of `a/b`.
    if not c.gh.allows_branch(branch) or c.host.ask(c.repo, "update-ref", ref, sha, "") is None:
        raise Refused(422, "Reference update failed")
    return c.shape.ref(branch, sha)


@route("PATCH git/refs/{ref}", "contents")
def update_ref(c, ref):
    (sha,), (branch, current) = c.fields("sha"), c.branch(ref)
    if not current:
        raise Refused(422, "Reference does not exist")
    if not c.host.has(c.repo, sha, "commit"):
        raise Refused(422, "Object does not exist")
    if cause := c.gh.why_not_move(c.repo, current, sha, c.body.get("force")):
        raise Refused(422, cause)
    return c.shape.ref(branch, c.host.branch(f"{c.repo}@{branch}", sha, c.login))


@route("POST git/blobs", "contents", 201)
def create_blob(c):
    (content,) = c.fields("content")
    if c.body.get("encoding") == "base64":
        content = base64.b64decode(content)
    return c.shape.pointer("blob", c.host.write_blob(c.repo, content))


def encoded(data):
    return {"content": base64.encodebytes(data).decode(), "encoding": "base64"}


@route("GET git/blobs/{file_sha}", "contents")
def get_blob(c, sha):
    if not c.host.has(c.repo, sha, "blob"):
        raise not_found()
    data = c.host.run(c.repo, "cat-file", "blob", sha)
    if "raw" in c.request.accept:
        return data
    return c.shape.pointer("blob", sha) | encoded(data) | {"size": len(data), "node_id": f"N_{sha}"}


def require_workflows(c):
    """The refusal does not name the permission."""
    held = c.token.permissions or auth.APP_PERMISSIONS
    if "workflows" in held and "workflows" not in c.gh.denied:
        return
    if c.gh.account(c.login).bot:
        raise Refused(403, "Resource not accessible by integration", general=True)
    raise not_found()


@route("POST git/trees", "contents", 201)
def create_tree(c):
    (wanted,), base, entries = c.fields("tree"), c.body.get("base_tree"), []
    if base and not c.host.resolve(c.repo, base, "tree"):
        raise Refused(422, "base_tree is not a valid tree oid")
    for entry in wanted:
        path, mode, sha = entry["path"], entry.get("mode"), entry.get("sha")
        if mode not in ("100644", "100755", "120000", "040000"):
            raise Refused(422, "Must supply a valid tree.mode")
        if {"", ".", "..", ".git"} & set(path.split("/")):
            raise Refused(422, "tree.path contains a malformed path component")
        if ("sha" in entry) == ("content" in entry):
            raise Refused(422, "Must supply either tree.sha or tree.content")
        if path.startswith(".github/workflows/"):
            require_workflows(c)
        kind = "tree" if mode == "040000" else "blob"
        if sha and not c.host.has(c.repo, sha, kind):
            raise Refused(422, f"tree.sha {sha} is not a valid {kind}")
        if "content" in entry:
            sha = c.host.write_blob(c.repo, entry["content"])
        if kind == "blob":
            entries.append((mode, sha, path))
            continue
        if base:
            entries += [(mode, None, e["path"]) for e in c.host.entries(c.repo, "-r", base, "--", path)]
        if sha:
            entries += [
                (e["mode"], e["sha"], f"{path}/{e['path']}") for e in c.host.entries(c.repo, "-r", sha)
            ]
    try:
        sha = c.host.write_tree(c.repo, base, entries)
    except GitError:
        raise Refused(422, "GitRPC::BadObjectState") from None
    return c.shape.tree(sha, c.host.entries(c.repo, sha))


@route("GET git/trees/{tree_sha}", "contents", query="recursive")
def get_tree(c, revision):
    if not (sha := c.host.resolve(c.repo, revision, "tree")):
        raise not_found()
    return c.shape.tree(sha, c.host.entries(c.repo, *(["-rt"] if "recursive" in c.query else []), sha))


@route("POST git/commits", "contents", 201)
def create_commit(c):
    (message, tree), parents = c.fields("message", "tree"), c.body.get("parents", [])
    if not c.host.has(c.repo, tree, "tree"):
        raise Refused(422, "Tree SHA does not exist")
    if not all(c.host.has(c.repo, parent, "commit") for parent in parents):
        raise Refused(422, "Parent SHA does not exist or is not a commit object")
    signed = c.token.owner and not c.body.keys() & {"author", "committer"}
    author = c.body.get("author", {"name": c.login})
    committer = (
        {"name": "GitHub", "email": "noreply@github.com"} if signed else c.body.get("committer", author)
    )
    sha = c.host.write_commit(c.repo, tree, parents, message, ident(**author), ident(**committer))
    if signed:
        c.gh.verified.add(sha)
    return c.shape.git_commit(c.commit(sha))


@route("GET git/commits/{commit_sha}", "contents")
def get_git_commit(c, sha):
    if not c.host.has(c.repo, sha, "commit"):
        raise not_found()
    return c.shape.git_commit(c.commit(sha))


# Files and history


@route("GET contents/{path}", "contents", query="ref")
def get_contents(c, path):
    ref, path = c.query.get("ref") or c.host.default_branch(c.repo), path.strip("/")
    if not (sha := c.host.resolve(c.repo, ref)):
        raise Refused(404, f"No commit found for the ref {ref}")
    if ".." in path.split("/") or not (entries := c.host.entries(c.repo, sha, "--", path)):
        raise not_found()
    if entries[0]["type"] == "tree":
        return [c.shape.content(entry, ref) for entry in c.host.entries(c.repo, sha, "--", f"{path}/")]
    data = c.host.read(f"{c.repo}@{sha}", path)
    if "raw" in c.request.accept:
        return data
    content = encoded(data) if len(data) <= 2**20 else {"content": "", "encoding": "none"}
    return c.shape.content(entries[0], ref) | content


@route("GET commits/{ref}", "contents", query=PAGED)
def get_commit(c, ref):
    if not (sha := c.host.resolve(c.repo, ref)):
        raise Refused(422, f"No commit found for SHA: {ref}")
    commit = c.commit(sha)
    files = c.host.diff(c.repo, next(iter(commit.parents), None), sha)
    return c.shape.commit(commit) | {"files": [c.shape.file(file, sha) for file in c.page(files, 300)]}


@route("GET commits", "contents", query=f"sha path since until {PAGED}")
def list_commits(c):
    if not (sha := c.host.resolve(c.repo, c.query.get("sha", "HEAD"))):
        raise not_found()
    limits = [f"--{key}={stamp(c.query[key])}" for key in ("since", "until") if key in c.query]
    paths = [c.query["path"]] if c.query.get("path") else []
    return [c.shape.commit(commit) for commit in c.page(c.host.log(c.repo, *limits, sha, "--", *paths))]


@route("GET compare/{basehead}", "contents", query=PAGED)
def compare(c, basehead):
    names, owner = basehead.partition("...")[::2], c.repo.split("/")[0]
    base, head = (c.host.resolve(c.repo, name.removeprefix(f"{owner}:")) for name in names)
    if not base or not head:
        raise not_found()
    if not (start := c.host.merge_base(c.repo, base, head)):
        raise Refused(404, f"No common ancestor between {names[0]} and {names[1]}.")
    commits = c.host.between(c.repo, base, head)
    behind = c.host.count(c.repo, head, base)
    reply = {
        **{
            f"{kind}_url": f"{c.shape.web}/compare/{basehead}"
            for kind in ("html", "permalink", "diff", "patch")
        },
        "url": f"{c.shape.api}/compare/{quote(basehead)}",
        "status": ("diverged" if behind else "ahead") if commits else ("behind" if behind else "identical"),
        "ahead_by": len(commits),
        "behind_by": behind,
        "total_commits": len(commits),
        "base_commit": c.shape.commit(c.commit(base)),
        "merge_base_commit": c.shape.commit(c.commit(start)),
        "commits": [
            c.shape.commit(commit) for commit in (c.page(commits, 250) if c.query else commits[-250:])
        ],
    }
    if int(c.query.get("page", 1)) <= 1:
        reply["files"] = [c.shape.file(file, head) for file in c.host.diff(c.repo, start, head)[:300]]
    return reply


# Pull requests


@route("GET pulls", "pull_requests", query=f"state head base sort direction {PAGED}")
def list_pulls(c):
    pulls = [pull for pull in c.gh.pulls(c.repo) if c.query.get("base", pull.base) == pull.base]
    owner, colon, branch = c.query.get("head", "").partition(":")
    if colon and c.gh.parents.get(c.repo, "").lower().startswith(f"{owner.lower()}/"):
        return []  # GitHub takes the owner's other repository, the parent, for the head's.
    if colon:  # GitHub ignores a head without its owner.
        pulls = [p for p in pulls if p.head == branch and p.head_repo.lower().startswith(f"{owner.lower()}/")]
    return [c.shape.listed_pull(pull) for pull in c.listed(pulls)]


@route("POST pulls", "pull_requests", 201)
def create_pull(c):
    title, head, base = c.fields("title", "head", "base")
    c.check_text("Issue")
    owner, _, head = head.rpartition(":")
    head_repo = c.host.find(f"{owner}/{c.repo.split('/')[1]}") if owner else c.repo
    tips = {"base": c.host.head(f"{c.repo}@{base}"), "head": head_repo and c.host.head(f"{head_repo}@{head}")}
    for name, sha in tips.items():
        if not sha:
            raise invalid("PullRequest", code="invalid", field=name)
    if head_repo == c.repo and not c.can_push:
        raise invalid("PullRequest", "must be a collaborator")
    if c.gh.open_from(c.repo, head_repo, head, base):
        raise invalid("PullRequest", f"A pull request already exists for {head_repo.split('/')[0]}:{head}.")
    c.host.copy(head_repo, c.repo, tips["head"])
    if not (start := c.host.merge_base(c.repo, *tips.values())):
        raise invalid("PullRequest", f"The {head} branch has no history in common with {base}")
    if start == tips["head"]:
        raise invalid("PullRequest", f"No commits between {base} and {head}")
    pull = c.gh.open_pull(c.repo, head, base, title, c.body.get("body"), c.login, head_repo)
    pull.draft = c.body.get("draft", False)
    return c.shape.pull(pull)


@route("GET pulls/{pull_number}", "pull_requests")
def get_pull(c, number):
    return c.shape.pull(c.pull(number))


def edit(c, item, *modelled):
    c.must_own(item)
    c.check_text("Issue")
    if extra := c.body.keys() - {"title", "body", "state", *modelled}:
        raise NotImplementedError(f"the stand-in cannot edit {sorted(extra)}")
    if "state" in c.body:
        (c.gh.close if c.body["state"] == "closed" else c.gh.reopen)(item, c.login)
    for name in c.body.keys() & {"title", "body", "state_reason"}:
        setattr(item, name, c.body[name])
    item.updated_at = stamp()
    return item


@route("PATCH pulls/{pull_number}", "pull_requests")
def update_pull(c, number):
    return c.shape.pull(edit(c, c.pull(number)))


@route("GET pulls/{pull_number}/files", "pull_requests", query=PAGED)
def list_files(c, number):
    pull = c.pull(number)
    return [c.shape.file(file, pull.head_sha) for file in c.page(c.gh.files(pull)[:3000])]


@route("GET pulls/{pull_number}/commits", "pull_requests", query=PAGED)
def list_pull_commits(c, number):
    pull = c.pull(number)
    commits = c.host.between(c.repo, pull.base_sha, pull.head_sha)
    return [c.shape.commit(commit) for commit in c.page(commits[:250])]


@route("GET commits/{commit_sha}/pulls", "pull_requests", query=PAGED)
def list_commit_pulls(c, sha):
    pulls = [pull for pull in c.gh.pulls(c.repo) if pull.merged or pull.state == "open"]
    pulls = [pull for pull in pulls if sha in (pull.merge_commit_sha, pull.head_sha)]
    return [c.shape.listed_pull(pull) for pull in c.page(pulls)]


@route("POST pulls/{pull_number}/requested_reviewers", "pull_requests", 201)
def request_reviewers(c, number):
    pull, logins, teams = c.pull(number), c.body.get("reviewers", []), c.body.get("team_reviewers", [])
    c.must_own()
    if pull.user in logins:
        raise Refused(422, "Review cannot be requested from pull request author.")
    if not all(getattr(c.gh.accounts.get(login.lower()), "permission", None) for login in logins):
        message = "Reviews may only be requested from collaborators. One or more of the users or teams you"
        raise Refused(422, f"{message} specified is not a collaborator of the {c.repo} repository.")
    if teams and "members" in c.gh.denied:
        raise Refused(422, "Could not resolve to a node with the global id of 'T_1'.")
    pull.reviewers += [login for login in logins if login not in pull.reviewers]
    pull.team_reviewers += [team for team in teams if team not in pull.team_reviewers]
    return c.shape.listed_pull(pull)


# Issues


def names(labels):
    return [label["name"] if isinstance(label, dict) else label for label in labels]


@route("GET issues", "issues", query=f"state labels creator since sort direction {PAGED}")
def list_issues(c):
    labels = set(filter(None, c.query.get("labels", "").split(",")))
    since = moment(c.query.get("since", 0))
    items = [item for item in c.items() if labels <= set(item.labels) and moment(item.updated_at) >= since]
    items = [item for item in items if c.query.get("creator", item.user).lower() == item.user.lower()]
    return [c.shape.issue(item) for item in c.listed(items)]


@route("POST issues", "issues", 201)
def create_issue(c):
    (title,) = c.fields("title")
    if not c.shape.repository()["has_issues"]:
        raise Refused(410, "Issues are disabled for this repo")
    c.check_text("Issue")
    issue = c.gh.open_issue(c.repo, title, c.body.get("body"), c.login)
    for name in names(c.body.get("labels", []) if c.can_push else []):
        c.gh.label(issue, name, c.login)
    return c.shape.issue(issue)


@route("GET issues/{issue_number}", EITHER)
def get_issue(c, number):
    return c.shape.issue(c.item(number))


@route("PATCH issues/{issue_number}", EITHER)
def update_issue(c, number):
    item = edit(c, c.item(number), "state_reason", "labels")
    if "labels" in c.body and c.can_push:
        item.labels = names(c.body["labels"])
    return c.shape.issue(item)


@route("GET issues/{issue_number}/events", EITHER, query=PAGED)
def list_events(c, number):
    return [c.shape.event(event) for event in c.page(c.item(number).events)]


@route("GET issues/{issue_number}/timeline", EITHER, query=PAGED)
def list_timeline(c, number):
    """A mention is listed alike whether or not it closed the issue."""
    item = c.item(number)
    others = [other for other in c.gh.items if other is not item and mentions(other, item)]
    entries = [c.shape.mention(other) for other in others if auth.can_see(c.gh, c.token, other.repo)]
    entries += [c.shape.timeline_comment(item, comment) for comment in item.comments]
    entries += [c.shape.event(event) for event in item.events]
    return c.page(sorted(entries, key=lambda entry: entry["created_at"]))


@route("GET issues/{issue_number}/comments", EITHER, query=PAGED)
def list_comments(c, number):
    item = c.item(number)
    return [c.shape.comment(item, comment) for comment in c.page(item.comments)]


@route("POST issues/{issue_number}/comments", EITHER, 201)
def create_comment(c, number):
    item, (body,) = c.item(number), c.fields("body")
    c.check_text("IssueComment")
    return c.shape.comment(item, c.gh.comment(item, body, c.login))


@route("DELETE issues/comments/{comment_id}", EITHER, 204)
def delete_comment(c, key):
    for item in c.items():
        for comment in item.comments:
            if comment.id == int(key):
                c.must_own(comment)
                return c.item(item.number).comments.remove(comment)
    raise not_found()


@route("POST issues/{issue_number}/labels", EITHER)
def add_labels(c, number):
    item = c.item(number)
    c.must_own()
    wanted = names(c.body if isinstance(c.body, list) else c.body.get("labels", []))
    if "issues" in c.gh.denied and not c.gh.labels.issuperset(wanted):
        errors = [{"resource": "Repository", "field": "label", "code": "unauthorized"}]
        message = "You do not have permission to create labels on this repository."
        raise Refused(403, message, errors, general=True)
    for name in wanted:
        c.gh.label(item, name, c.login)
    return [c.shape.label(name) for name in item.labels]

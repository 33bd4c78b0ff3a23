"""The JSON that GitHub sends, with every field that its description requires."""

import zlib
from urllib.parse import quote

from .auth import APP_ID, APP_SLUG
from .forge import Pull

DATES = {"created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z"}
USER_LINKS = (
    "avatar events followers following gists organizations received_events repos starred subscriptions"
)
REPO_LINKS = """archive assignees blobs branches collaborators comments commits compare contents contributors
    deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues
    keys labels languages merges milestones notifications pulls releases stargazers statuses subscribers
    subscription tags teams trees git ssh svn"""
REPO_COUNTS = """forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
    network_count subscribers_count"""
REPO_FLAGS = "archived disabled has_downloads has_projects has_wiki has_pages has_discussions"


def fill(names, value):
    return dict.fromkeys(names.split(), value)


def links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def number(name):
    return zlib.crc32(name.encode()) >> 1


def node_id(key):
    return f"N_{key}"


def node(key, url):
    return {"id": key if isinstance(key, int) else number(key), "node_id": node_id(key), "url": url}


class Shapes:
    """Builders for the objects of one repository."""

    def __init__(self, gh, repo):
        self.gh, self.repo = gh, repo
        self.api, self.web = f"{gh.api_url}/repos/{repo}", f"{gh.server_url}/{repo}"

    def user(self, login):
        if login is None:
            return None
        url = f"{self.gh.api_url}/users/{quote(login)}"
        return {
            **node(login, url),
            **links(url, USER_LINKS),
            "login": login,
            "type": "Bot" if self.gh.account(login).bot else "User",
            "html_url": f"{self.gh.server_url}/{quote(login)}",
            "gravatar_id": "",
            "site_admin": False,
        }

    def association(self, login):
        account = self.gh.account(login)
        return "COLLABORATOR" if account.permission and not account.bot else "NONE"

    def team(self, slug):
        url = f"{self.gh.api_url}/teams/{number(slug)}"
        return {
            **node(slug, url),
            **links(url, "members repositories html"),
            **fill("name slug", slug),
            **fill("description parent", None),
            "permission": "pull",
            "type": "organization",
        }

    def repository(self):
        owner, name = self.repo.split("/")
        return {
            **node(self.repo, self.api),
            **links(self.api, REPO_LINKS),
            **fill(REPO_COUNTS, 0),
            **fill(REPO_FLAGS, False),
            **fill("description homepage language license mirror_url", None),
            **DATES,
            "pushed_at": DATES["updated_at"],
            "name": name,
            "full_name": self.repo,
            "owner": self.user(owner),
            "fork": self.repo in self.gh.parents,
            "private": self.repo in self.gh.private,
            "default_branch": self.gh.host.default_branch(self.repo),
            "has_issues": True,
            "html_url": self.web,
            "clone_url": f"{self.web}.git",
            **self.gh.settings.get(self.repo, {}),
        }

    def installation(self, permissions):
        owner = self.repo.split("/")[0]
        url = f"{self.gh.api_url}/app/installations/{number(owner)}"
        return {
            **links(url, "access_tokens repositories html"),
            **fill("id target_id", number(owner)),
            **fill("single_file_name suspended_by", None),
            "suspended_at": DATES["updated_at"] if owner in self.gh.suspended else None,
            **DATES,
            # The description wants an account to be a user and an enterprise at once.
            "account": self.user(owner) | fill("name slug", owner) | DATES,
            "app_id": APP_ID,
            "app_slug": APP_SLUG,
            "target_type": "Organization",
            "repository_selection": "selected",
            "permissions": permissions,
            "events": ["push", "pull_request"],
        }

    def pointer(self, kind, sha):
        return {"sha": sha, "url": f"{self.api}/git/{kind}s/{sha}"}

    def ref(self, branch, sha):
        return {
            "ref": f"refs/heads/{branch}",
            "node_id": f"N_{branch}",
            "url": f"{self.api}/git/refs/heads/{quote(branch)}",
            "object": self.pointer("commit", sha) | {"type": "commit"},
        }

    def tree(self, sha, entries):
        entries = [entry | self.pointer(entry["type"], entry["sha"]) for entry in entries]
        return self.pointer("tree", sha) | {"tree": entries, "truncated": False}

    def content(self, entry, ref):
        path = entry["path"]
        url, html = f"{self.api}/contents/{quote(path)}?ref={quote(ref)}", f"{self.web}/blob/{ref}/{path}"
        git = self.pointer(entry["type"], entry["sha"])["url"]
        return {
            "type": "dir" if entry["type"] == "tree" else "file",
            "name": path.rpartition("/")[2],
            "path": path,
            "sha": entry["sha"],
            "size": entry.get("size", 0),
            "url": url,
            "git_url": git,
            "html_url": html,
            "download_url": None,
            "_links": {"self": url, "git": git, "html": html},
        }

    def _commit_link(self, sha, route):
        return {"sha": sha, "url": f"{self.api}/{route}/{sha}", "html_url": f"{self.web}/commit/{sha}"}

    def git_commit(self, commit):
        verified = commit.sha in self.gh.verified
        return {
            **self._commit_link(commit.sha, "git/commits"),
            "node_id": f"N_{commit.sha}",
            "author": commit.author,
            "committer": commit.committer,
            "message": commit.message,
            "tree": self.pointer("tree", commit.tree),
            "parents": [self._commit_link(sha, "git/commits") for sha in commit.parents],
            "verification": {
                **fill("signature payload verified_at", None),
                "verified": verified,
                "reason": "valid" if verified else "unsigned",
            },
        }

    def commit(self, commit):
        inner = self.git_commit(commit)
        kept = ("url", "author", "committer", "message", "tree", "verification")

        def account(person):
            found = self.gh.accounts.get(person["name"].lower())
            return found and self.user(found.login)

        return {
            **self._commit_link(commit.sha, "commits"),
            "node_id": inner["node_id"],
            "comments_url": f"{self.api}/commits/{commit.sha}/comments",
            "commit": {key: inner[key] for key in kept} | {"comment_count": 0},
            "author": account(commit.author),
            "committer": account(commit.committer),
            "parents": [self._commit_link(sha, "commits") for sha in commit.parents],
        }

    def file(self, file, sha):
        path = quote(file["filename"])
        urls = {f"{kind}_url": f"{self.web}/{kind}/{sha}/{path}" for kind in ("blob", "raw")}
        return file | urls | {"contents_url": f"{self.api}/contents/{path}?ref={sha}"}

    def label(self, name):
        return {
            **node(name, f"{self.api}/labels/{quote(name)}"),
            **fill("archived_at archived_by", None),
            "name": name,
            "description": "",
            "color": "ededed",
            "default": False,
        }

    def comment(self, item, comment):
        return {
            **node(comment.id, f"{self.api}/issues/comments/{comment.id}"),
            **fill("created_at updated_at", comment.created_at),
            "body": comment.body,
            "user": self.user(comment.user),
            "author_association": self.association(comment.user),
            "issue_url": f"{self.api}/issues/{item.number}",
            "html_url": f"{self.web}/issues/{item.number}#issuecomment-{comment.id}",
        }

    def event(self, event):
        return {
            **node(event.id, f"{self.api}/issues/events/{event.id}"),
            **({"label": {"name": event.label, "color": "ededed"}} if event.label else {}),
            **({"state_reason": event.state_reason} if event.state_reason else {}),
            "event": event.event,
            "actor": self.user(event.actor),
            "commit_id": event.commit_id,
            "commit_url": event.commit_id and f"{self.api}/commits/{event.commit_id}",
            "created_at": event.created_at,
            "performed_via_github_app": None,
        }

    def timeline_comment(self, item, comment):
        return self.comment(item, comment) | {"event": "commented", "actor": self.user(comment.user)}

    def mention(self, source):
        return {
            **fill("created_at updated_at", source.created_at),
            "event": "cross-referenced",
            "actor": self.user(source.user),
            "source": {"type": "issue", "issue": Shapes(self.gh, source.repo).issue(source, away=True)},
        }

    def check_run(self, run):
        url = f"{self.api}/check-runs/{run.id}"
        output = fill("title summary text", None) | {"annotations_count": 0} | links(url, "annotations")
        return {
            **node(run.id, url),
            **fill("html_url details_url", f"{self.web}/runs/{run.id}"),
            "name": run.name,
            "head_sha": run.sha,
            "status": "completed" if run.result else "in_progress",
            "conclusion": run.result,
            "started_at": run.created_at,
            "completed_at": run.created_at if run.result else None,
            "external_id": "",
            "check_suite": {"id": run.suite},
            "output": output,
            "app": None,
            "pull_requests": [],
        }

    def run(self, run):
        url = f"{self.api}/actions/runs/{run.id}"
        return {
            **node(run.id, url),
            **links(url, "jobs logs check_suite cancel rerun artifacts workflow"),
            **fill("name display_title", run.workflow),
            **fill("run_number check_suite_id", run.id),
            "path": f".github/workflows/{run.workflow}",
            "workflow_id": number(run.workflow),
            "head_branch": run.branch,
            "head_sha": run.sha,
            "head_commit": None,
            "event": run.event,
            "status": run.status,
            "conclusion": run.conclusion,
            "run_attempt": run.attempt,
            "created_at": run.created_at,
            "updated_at": run.updated_at,
            "html_url": f"{self.web}/actions/runs/{run.id}",
            "repository": self.repository(),
            "head_repository": Shapes(self.gh, run.head_repo).repository(),
            "pull_requests": [],
        }

    def job(self, run, job):
        return {
            **node(job.id, f"{self.api}/actions/jobs/{job.id}"),
            **fill("runner_id runner_name runner_group_id runner_group_name", None),
            **fill("created_at started_at", job.started_at),
            "run_id": run.id,
            "run_url": f"{self.api}/actions/runs/{run.id}",
            "run_attempt": job.attempt,
            "check_run_url": f"{self.api}/check-runs/{job.id}",
            "html_url": f"{self.web}/actions/runs/{run.id}/job/{job.id}",
            "name": job.name,
            "workflow_name": run.workflow,
            "head_branch": run.branch,
            "head_sha": run.sha,
            "status": "completed" if job.conclusion else "in_progress",
            "conclusion": job.conclusion,
            "completed_at": job.started_at if job.conclusion else None,
            "labels": ["ubuntu-latest"],
        }

    def status(self, status):
        return {
            **node(status.id, f"{self.api}/statuses/{status.sha}"),
            **fill("description target_url avatar_url", None),
            **fill("created_at updated_at", status.created_at),
            "context": status.name,
            "state": status.result,
        }

    def _item(self, item, route):
        plain = ("number", "title", "state", "created_at", "updated_at", "closed_at")
        return {
            **node(item.id, f"{self.api}/{route}/{item.number}"),
            **{key: getattr(item, key) for key in plain},
            **fill("assignee milestone", None),
            "body": item.body or None,
            "user": self.user(item.user),
            "author_association": self.association(item.user),
            "labels": [self.label(name) for name in item.labels],
            "assignees": [],
            "locked": False,
            "html_url": f"{self.web}/{'pull' if isinstance(item, Pull) else 'issues'}/{item.number}",
            "comments_url": f"{self.api}/issues/{item.number}/comments",
        }

    def issue(self, item, away=False):
        """Where it is shown `away` from its own route, it says which repository it is in."""
        issue = self._item(item, "issues")
        if away:
            issue["repository"] = self.repository()
        issue |= links(issue["url"], "events labels") | {
            "repository_url": self.api,
            "comments": len(item.comments),
            "closed_by": self.user(item.closed_by),
            "state_reason": item.state_reason,
        }
        if isinstance(item, Pull):
            pull = self.listed_pull(item)
            keys = ("url", "html_url", "diff_url", "patch_url", "merged_at")
            issue |= {"draft": item.draft, "pull_request": {key: pull[key] for key in keys}}
        return issue

    def _side(self, repo, branch, sha):
        repository = Shapes(self.gh, repo).repository()
        owner = repository["owner"]
        return {
            "label": f"{owner['login']}:{branch}",
            "ref": branch,
            "sha": sha,
            "repo": repository,
            "user": owner,
        }

    def listed_pull(self, pull):
        """As on GitHub, a listed pull request has `merged_at` but no `merged`."""
        shape = self._item(pull, "pulls")
        shape |= links(shape["url"], "commits statuses review_comment review_comments diff patch") | {
            "issue_url": f"{self.api}/issues/{pull.number}",
            "head": self._side(pull.head_repo, pull.head, pull.head_sha),
            "base": self._side(pull.repo, pull.base, pull.base_sha),
            "draft": pull.draft,
            "merged_at": pull.closed_at if pull.merged else None,
            "merge_commit_sha": pull.merge_commit_sha,
            "requested_reviewers": [self.user(login) for login in pull.reviewers],
            "requested_teams": [self.team(slug) for slug in pull.team_reviewers],
            "auto_merge": None,
        }
        names = ("comments", "commits", "statuses", "html", "issue", "review_comments", "review_comment")
        hrefs = {name: {"href": shape[f"{name}_url"]} for name in names}
        return shape | {"_links": hrefs | {"self": {"href": shape["url"]}}}

    def pull(self, pull):
        files = self.gh.files(pull)
        commits = self.gh.host.count(self.repo, pull.base_sha, pull.head_sha)
        return self.listed_pull(pull) | {
            "merged": pull.merged,
            "merged_by": self.user(pull.closed_by if pull.merged else None),
            "mergeable": pull.mergeable,
            "mergeable_state": "unknown",
            "maintainer_can_modify": False,
            "comments": len(pull.comments),
            "review_comments": 0,
            "commits": commits,
            "changed_files": len(files),
            "additions": sum(file["additions"] for file in files),
            "deletions": sum(file["deletions"] for file in files),
        }

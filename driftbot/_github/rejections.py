"""Why GitHub refused a request, and what a user can do about it. No I/O."""

import re
from enum import Enum, auto
from http import HTTPStatus

from driftbot._github.response import Response


class RejectionCause(Enum):
    """The refusals that can be told apart."""

    CREDENTIALS = auto()
    PERMISSION = auto()
    """A permission other than the next two is missing."""
    WORKFLOWS = auto()
    """The permission Workflows: write is missing."""
    NEW_LABEL = auto()
    """A label does not exist yet, and the permission to make one is missing."""
    ACTIONS_MAY_NOT_OPEN = auto()
    IP_ALLOW_LIST = auto()
    API_VERSION = auto()
    NO_GRAPHQL = auto()
    NO_DRAFTS = auto()
    NO_COMMON_ANCESTOR = auto()
    UNKNOWN_NODE = auto()
    """GitHub cannot find something by its id, as for a moment after a pull request is made."""


_WORDS = {
    RejectionCause.IP_ALLOW_LIST: r"IP allow list",
    RejectionCause.API_VERSION: r"API.version",
    RejectionCause.WORKFLOWS: r"`?workflows?`? (permission|scope)",
    RejectionCause.NEW_LABEL: r"permission to create labels",
    RejectionCause.ACTIONS_MAY_NOT_OPEN: r"not permitted to create",
    RejectionCause.NO_DRAFTS: r"draft pull requests are not supported",
    RejectionCause.NO_COMMON_ANCESTOR: r"no common ancestor",
    RejectionCause.UNKNOWN_NODE: r"could not resolve to a node",
}
_NO_SUCH_ROUTE = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)
_PERMISSIONS = (
    (r"/actions/", "Actions"),
    (r"/commits/.+/check-runs$", "Checks"),
    (r"/commits/.+/status$", "Commit statuses"),
    (r"/pulls\b|/commits/.+/pulls$|/issues/\d+/(comments|labels|events)|/issues/comments", "Pull requests"),
    (r"/(git|contents|commits|compare)\b", "Contents"),
    (r"/issues\b", "Issues"),
)


def cause_of(verb: str, path: str, body: object, response: Response) -> RejectionCause | None:
    if response.status == HTTPStatus.UNAUTHORIZED:
        return RejectionCause.CREDENTIALS
    if path == "/graphql" and response.status in _NO_SUCH_ROUTE:
        return RejectionCause.NO_GRAPHQL
    for cause, words in _WORDS.items():
        if re.search(words, response.message, re.IGNORECASE):
            return cause
    # GitHub answers a write with 404 where it would rather not say that the thing exists.
    is_hidden = response.status == HTTPStatus.NOT_FOUND and verb != "GET"
    if response.status != HTTPStatus.FORBIDDEN and not is_hidden:
        return None
    return RejectionCause.WORKFLOWS if _may_touch_workflows(path, body) else RejectionCause.PERMISSION


def _may_touch_workflows(path: str, body: object) -> bool:
    """GitHub's refusal does not name this permission, so the request has to tell.

    A tree or a branch is written only after its blobs, which show that Contents: write is held.
    """
    if not isinstance(body, dict):
        return False
    if path == "/git/trees":
        return any(entry["path"].startswith(".github/workflows/") for entry in body["tree"])
    return path.startswith("/git/refs") or "updateRefs" in body.get("query", "")


def advice_for(cause: RejectionCause | None, verb: str, path: str, *, as_app: bool) -> str:
    """A clause to put after GitHub's own words, or nothing."""
    holder = "the App" if as_app else "the token (in a workflow: under `permissions:`)"
    match cause:
        case RejectionCause.CREDENTIALS:
            names = "DRIFTBOT_APP_ID and the private key" if as_app else "GH_TOKEN or GITHUB_TOKEN"
            return f"; check {names}"
        case RejectionCause.PERMISSION if path.endswith("/check-runs") and not as_app:
            return (
                f"; give {holder} the permission Checks: read. A fine-grained personal token cannot have it, "
                "so use an App or a classic token"
            )
        case RejectionCause.PERMISSION if permission := _permission(verb, path):
            return f"; give {holder} the permission {permission}"
        case RejectionCause.WORKFLOWS:
            return _workflows_advice(path, as_app=as_app)
        case RejectionCause.NEW_LABEL:
            return f"; make the label first, or give {holder} the permission Issues: write"
        case RejectionCause.ACTIONS_MAY_NOT_OPEN:
            return (
                "; turn on 'Allow GitHub Actions to create and approve pull requests' "
                "under Settings, Actions, General"
            )
        case RejectionCause.IP_ALLOW_LIST:
            return "; add this machine's address to that list, or run driftbot from one that is on it"
        case RejectionCause.NO_GRAPHQL:
            return "; the server has no GraphQL API"
        case RejectionCause.API_VERSION:
            return (
                "; the server lacks the API version that driftbot asks for: upgrade driftbot, or the server"
            )
    return ""


def _permission(verb: str, path: str) -> str | None:
    if path == "/graphql":  # Besides moving a branch, it only starts and ends drafts.
        return "Pull requests: write, with Contents: write"
    level = "read" if verb == "GET" else "write"
    for pattern, name in _PERMISSIONS:
        if re.match(pattern, path):
            return f"{name}: {level}"
    return None


def _workflows_advice(path: str, *, as_app: bool) -> str:
    holder = "the App"
    if not as_app:
        holder = "the token (a classic one: the scope `workflow`; a workflow's own cannot have it)"
    grant = f"give {holder} the permission Workflows: write"
    if path == "/git/trees":
        return f"; to edit a file in .github/workflows, {grant}"
    return f"; the base's workflow files came along: {grant}, or press Update branch on an open pull request"

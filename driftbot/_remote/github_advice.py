"""What a user can do about a request that GitHub refused. No I/O."""

import re
from http import HTTPStatus

from driftbot._remote.github_response import Response

_PERMISSIONS = (
    (r"/(git|contents|commits|compare)\b", "Contents"),
    (r"/pulls\b|/issues/\d+/(comments|labels|events)|/issues/comments", "Pull requests"),
    (r"/issues\b", "Issues"),
)


def advice_for(verb: str, path: str, response: Response, *, as_app: bool) -> str:
    """A clause to put after GitHub's own words, or nothing."""
    if response.status == HTTPStatus.UNAUTHORIZED:
        names = "DRIFTBOT_APP_ID and the private key" if as_app else "GH_TOKEN or GITHUB_TOKEN"
        return f"; check {names}"
    if "workflow" in response.message and "permission" in response.message:
        return "; the base's workflow files came along: grant Workflows: write, or press Update branch"
    if "not permitted to create" in response.message:
        return (
            "; turn on 'Allow GitHub Actions to create and approve pull requests' "
            "under Settings, Actions, General"
        )
    if permission := _missing_permission(verb, path, response.status):
        holder = "the App" if as_app else "the token (in a workflow: under `permissions:`)"
        return f"; give {holder} the permission {permission}"
    return ""


def _missing_permission(verb: str, path: str, status: int) -> str | None:
    level = "read" if verb == "GET" else "write"
    # GitHub answers a write with 404 where it would rather not say that the thing exists.
    is_hidden = status == HTTPStatus.NOT_FOUND and level == "write"
    if status == HTTPStatus.FORBIDDEN or is_hidden:
        for pattern, name in _PERMISSIONS:
            if re.match(pattern, path):
                return f"{name}: {level}"
    return None

"""What closed an issue, as far as its timeline tells. Runs without a token cannot ask GraphQL."""

import re

import msgspec

from driftbot._github import replies
from driftbot._github.api import Api

_KEYWORD = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"


class ClosableIssue(replies.Issue, kw_only=True):
    """An issue, with the reason for which it was closed."""

    state_reason: str | None = None
    repository_url: str = ""


class _Merge(msgspec.Struct):
    """When a pull request was merged, if it was."""

    merged_at: str | None = None


class _Mentioner(msgspec.Struct):
    """An issue or pull request that mentions the issue."""

    number: int
    body: str | None = None
    repository_url: str = ""
    pull_request: _Merge | None = None


class _Source(msgspec.Struct):
    """Where a mention comes from."""

    issue: _Mentioner | None = None


class _Event(msgspec.Struct):
    """One item of an issue's timeline."""

    event: str | None = None
    created_at: str | None = None
    commit_id: str | None = None
    source: _Source | None = None


class Closers(msgspec.Struct):
    """What may be an issue's fix."""

    commit: str | None
    """The commit that closed it."""
    pulls: list[int]
    """The merged pull requests of its repository that say that they fix it, the last merged first."""


def closers_of(issue: ClosableIssue, repo: str, api: Api) -> Closers | None:
    """None if nothing claims to fix it. What was merged before it was last reopened did not."""
    events = api.pages(f"/issues/{issue.number}/timeline", list[_Event])
    commit, reopened = None, ""
    for event in events:
        if event.event == "closed":
            commit = event.commit_id
        elif event.event == "reopened":
            reopened = event.created_at or ""
    merges = {}
    for event in events:
        source = event.source.issue if event.source else None
        merged_at = source.pull_request.merged_at if source and source.pull_request else None
        if source and merged_at and merged_at > reopened and _claims_to_fix(source, issue, repo):
            merges[source.number] = merged_at
    pulls = sorted(merges, key=lambda number: (merges[number], number), reverse=True)
    return Closers(commit, pulls) if commit or pulls else None


def _claims_to_fix(pull: _Mentioner, issue: ClosableIssue, repo: str) -> bool:
    """A mention looks the same in the timeline as a fix, so the body must have one of GitHub's keywords."""
    # A renamed repository has its new name in both addresses, whichever name the pin's comment gives it.
    if pull.repository_url != issue.repository_url:
        return False
    names = (repo, issue.repository_url.rpartition("/repos/")[2])
    name = f"(?:{'|'.join(map(re.escape, names))})"
    claim = rf"{_KEYWORD}(?:#|GH-|{name}#|https?://\S+/{name}/issues/){issue.number}(?!\w)"
    return re.search(claim, pull.body or "", re.IGNORECASE) is not None

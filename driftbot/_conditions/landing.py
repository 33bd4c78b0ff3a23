"""Whether a closed pull request has landed, as which commit, and with what change."""

import msgspec

from driftbot._conditions import commit_messages
from driftbot._remote import replies
from driftbot._remote.clone import Clone, NoSuchCommit, NotAFile
from driftbot._remote.github import Api
from driftbot._util import slow_imports
from driftbot._util.names import PullRef, inside_path

_MOST_DIFFS = 20


class Landing(msgspec.Struct):
    """A change that has reached its own repository."""

    title: str
    commit: str | None
    """None if no commit is known to be the pull request's own."""
    date: str | None
    files: list[replies.File]
    head: str
    parts: list[str]
    """The commits that it brought, if they were not squashed. Each can be reverted by itself."""


def landing_of(ref: PullRef, pull: replies.Pull, api: Api, clone: Clone) -> Landing | None:
    """None if the pull request was closed without landing. `api` and `clone` are its repository's."""
    sha = pull.merge_commit_sha if pull.merged_at else _closing_commit(ref, api)
    files = api.pages(f"/pulls/{ref.number}/files", list[replies.File])
    commit = api.find(f"/commits/{sha}", replies.Commit) if sha else None
    if not pull.merged_at and not (commit and _holds_whole(commit, ref)):
        commit = _commit_with_trailer(ref, pull, files, api)
        if not (commit or sha or pull.has_label("Merged")):
            return None
    if commit is None:
        return Landing(pull.title, None, None, files, pull.head.sha, [])
    if pull.commits == 1 or len(commit.parents) > 1 or _holds_whole(commit, ref):
        _fill_in_patches(files, commit, clone)
    committer = commit.commit.committer
    parts = _parts(ref, pull, commit, api) if pull.merged_at else []
    return Landing(pull.title, commit.sha, committer.date if committer else None, files, pull.head.sha, parts)


def text_at(clone: Clone, commit: str, path: str) -> str | None:
    """A file's text, or None if the commit has no such file or is not there itself."""
    if inside_path(path) != path:
        return None
    try:
        data = clone.read(commit, path)
    except (NoSuchCommit, NotAFile):
        return None
    return None if data is None else data.decode(errors="replace")


def _holds_whole(commit: replies.Commit, ref: PullRef) -> bool:
    return commit_messages.holds_whole(commit.commit.message, ref)


def _closing_commit(ref: PullRef, api: Api) -> str | None:
    events = api.pages(f"/issues/{ref.number}/events", list[replies.Event])
    return next((event.commit_id for event in reversed(events) if event.event == "closed"), None)


def _commit_with_trailer(
    ref: PullRef, pull: replies.Pull, files: list[replies.File], api: Api
) -> replies.Commit | None:
    """Search the default branch, where a bot lands even a pull request whose base is a scratch branch."""
    if not files:
        return None
    since = {"since": pull.created_at} if pull.created_at else {}
    later = api.pages("/commits", list[replies.Commit], path=files[0].filename, **since)
    return next((commit for commit in later if commit_messages.lands(commit.commit.message, ref)), None)


def _parts(ref: PullRef, pull: replies.Pull, commit: replies.Commit, api: Api) -> list[str]:
    if len(commit.parents) > 1:
        merged = api.find(f"/compare/{commit.parents[0].sha}...{commit.sha}", replies.Comparison)
        return [part.sha for part in merged.commits] if merged else []
    if pull.commits < 2 or _holds_whole(commit, ref):
        return []
    # A rebase gives them new ids, and puts them right below the one that GitHub names.
    rebased = api.get("/commits", list[replies.Commit], sha=commit.sha, per_page=min(pull.commits, 100))
    return [part.sha for part in rebased]


def _fill_in_patches(files: list[replies.File], commit: replies.Commit, clone: Clone) -> None:
    """GitHub leaves out the patch of a large file. Work it out from the commit that holds the change."""
    if not commit.parents:
        return
    without_patch = [file for file in files if file.patch is None]
    for file in without_patch[:_MOST_DIFFS]:
        before = text_at(clone, commit.parents[0].sha, file.previous_filename or file.filename)
        after = text_at(clone, commit.sha, file.filename)
        if after is None or "\0" in after:
            continue
        if before is not None or file.status == "added":
            file.patch = _patch(before or "", after)


def _patch(before: str, after: str) -> str | None:
    library = slow_imports.patiencediff
    rows = library.unified_diff(_rows(before), _rows(after), sequencematcher=library.PatienceSequenceMatcher)
    return "".join(rows) or None


def _rows(text: str) -> list[str]:
    if not text:
        return []
    return [f"{row}\n" for row in text.removesuffix("\n").split("\n")]

"""The change that a closed pull request, or a commit that closed an issue, has brought."""

import msgspec
import patiencediff

from driftbot._evidence.fixes import commit_messages
from driftbot._git.clone import Clone, NotAFile
from driftbot._github import replies
from driftbot._github.api import Api
from driftbot._util.errors import NoSuchCommit
from driftbot._util.names import PullRef, inside_path

_MOST_DIFFS = 20
# GitHub lists no more files than these.
_MOST_PULL_FILES = 3000
_MOST_COMMIT_FILES = 300


class LandedFix(msgspec.Struct):
    """A change that has reached its own repository."""

    ref: PullRef
    """The pull request, or the issue that a lone commit closed."""
    title: str
    files: list[replies.ChangedFile]
    lists_all_files: bool
    head: str
    commit: str | None = None
    """None if no commit is known to be the pull request's own."""
    date: str | None = None
    parts: list[str] = []
    """The commits that it brought, if they were not squashed. Each can be reverted by itself."""
    merged_into: str | None = None
    """The branch, if GitHub merged it."""
    is_backport: bool = False
    """Whether that branch is not the default one."""


def landing_of_pull(ref: PullRef, pull: replies.Pull, api: Api, clone: Clone) -> LandedFix | None:
    """None if the pull request was closed without landing. `api` and `clone` are its repository's."""
    if pull.merged_at:
        sha = pull.merge_commit_sha or _commit_of_event("merged", ref, api)
    else:
        sha = _commit_of_event("closed", ref, api)
    files = api.pages(f"/pulls/{ref.number}/files", list[replies.ChangedFile])
    commit = api.find(f"/commits/{sha}", replies.CommitReply) if sha else None
    if not pull.merged_at and not (commit and _holds_whole(commit, ref)):
        commit = _commit_with_trailer(ref, pull, files, api)
        if not (commit or sha or pull.has_label("Merged")):
            return None
    landing = LandedFix(ref, pull.title, files, len(files) < _MOST_PULL_FILES, pull.head.sha)
    if pull.merged_at:
        default = pull.base.repo.default_branch if pull.base.repo else None
        landing.merged_into = pull.base.ref
        landing.is_backport = default not in (None, pull.base.ref)
    if commit:
        if pull.commits == 1 or len(commit.parents) > 1 or _holds_whole(commit, ref):
            _fill_in_patches(files, commit, clone)
        landing.commit, landing.date = commit.sha, _date(commit)
        landing.parts = _parts(ref, pull, commit, api) if pull.merged_at else []
    return landing


def landing_of_commit(issue: PullRef, sha: str, api: Api, clone: Clone) -> LandedFix | None:
    """The commit that closed an issue. None if it is another repository's."""
    commit = api.find(f"/commits/{sha}", replies.CommitReply)
    if commit is None:
        return None
    _fill_in_patches(commit.files, commit, clone)
    title = commit.commit.message.partition("\n")[0]
    lists_all_files = len(commit.files) < _MOST_COMMIT_FILES
    return LandedFix(issue, title, commit.files, lists_all_files, sha, commit=sha, date=_date(commit))


def text_at(clone: Clone, commit: str, path: str) -> str | None:
    """A file's text, or None if the commit has no such file or is not there itself."""
    if inside_path(path) != path:
        return None
    try:
        data = clone.read(commit, path)
    except (NoSuchCommit, NotAFile):
        return None
    return None if data is None else data.decode(errors="replace")


def _holds_whole(commit: replies.CommitReply, ref: PullRef) -> bool:
    return commit_messages.holds_whole(commit.commit.message, ref)


def _date(commit: replies.CommitReply) -> str | None:
    return commit.commit.committer.date if commit.commit.committer else None


def _commit_of_event(kind: str, ref: PullRef, api: Api) -> str | None:
    events = api.pages(f"/issues/{ref.number}/events", list[replies.Event])
    return next((event.commit_id for event in reversed(events) if event.event == kind), None)


def _commit_with_trailer(
    ref: PullRef, pull: replies.Pull, files: list[replies.ChangedFile], api: Api
) -> replies.CommitReply | None:
    """Search the default branch, where a bot lands even a pull request whose base is a scratch branch."""
    if not files:
        return None
    since = {"since": pull.created_at} if pull.created_at else {}
    later = api.pages("/commits", list[replies.CommitReply], path=files[0].filename, **since)
    return next((commit for commit in later if commit_messages.lands(commit.commit.message, ref)), None)


def _parts(ref: PullRef, pull: replies.Pull, commit: replies.CommitReply, api: Api) -> list[str]:
    if len(commit.parents) > 1:
        merged = api.find(f"/compare/{commit.parents[0].sha}...{commit.sha}", replies.CommitRange)
        return [part.sha for part in merged.commits] if merged else []
    if pull.commits < 2 or _holds_whole(commit, ref):
        return []
    # A rebase gives them new ids, and puts them right below the one that GitHub names.
    rebased = api.get("/commits", list[replies.CommitReply], sha=commit.sha, per_page=min(pull.commits, 100))
    return [part.sha for part in rebased]


def _fill_in_patches(files: list[replies.ChangedFile], commit: replies.CommitReply, clone: Clone) -> None:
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
    rows = patiencediff.unified_diff(
        _rows(before), _rows(after), sequencematcher=patiencediff.PatienceSequenceMatcher
    )
    return "".join(rows) or None


def _rows(text: str) -> list[str]:
    if not text:
        return []
    return [f"{row}\n" for row in text.removesuffix("\n").split("\n")]

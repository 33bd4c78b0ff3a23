"""Whether an upstream pull request has landed, and whether it stands on a branch. See docs/until.md."""

from collections.abc import Iterator
from itertools import takewhile

import msgspec

from driftbot._conditions import landing
from driftbot._conditions.landing import Standing
from driftbot._config.repos import Repo, locate
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Answer, Evidence
from driftbot._remote import replies
from driftbot._remote.clone import Clone, NoSuchCommit, NotAFile
from driftbot._remote.github import Api
from driftbot._remote.session import Session
from driftbot._util.names import PullRef, inside_path
from driftbot._util.words import counted

_ADVICE = "add an until.probe"
_MOST_FILES = 3000  # GitHub lists no more
_MOST_HISTORIES = 8
_MOST_DIFFS = 20


class _Landed(msgspec.Struct):
    title: str
    commit: str | None
    """None if no commit is known to be the pull request's own."""
    date: str | None
    files: list[replies.File]
    head: str
    parts: list[str]
    """The commits that it brought, if they were not squashed. Each can be reverted by itself."""


class Fixes:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._landings: dict[PullRef, _Landed | tuple[Answer, str]] = {}

    def evidence(self, pull: PullRef, branch: Tracked, home: Repo) -> Evidence:
        """`home` is the watch's target, whose installation an App reads other repositories with."""
        if pull not in self._landings:
            self._session.progress(f"looking up {pull}")
            self._landings[pull] = self._look_up(pull, self._session.api(pull.repo, visitor_from=home))
        landed = self._landings[pull]
        if isinstance(landed, _Landed):
            key = "standing", branch.repo.url, branch.commit, pull, landed
            return Evidence(
                *self._session.store.remember(
                    key, tuple[Answer, str], lambda: self._standing(pull, landed, branch, home)
                ),
                branch.where,
            )
        return Evidence(*landed, branch.where)

    def _look_up(self, ref: PullRef, api: Api) -> _Landed | tuple[Answer, str]:
        pull = api.find(f"/pulls/{ref.number}", replies.Pull)
        if pull is None:
            return Answer.UNKNOWN, f"GitHub shows no pull request {ref}; correct the number, or {_ADVICE}"
        if pull.state == "open":
            again = " again, though labelled Merged: it was reverted" if pull.has_label("Merged") else ""
            return Answer.NO, f"the pull request is open{again}"
        key = "landed", self._session.settings.api_url, ref, pull.head.sha, pull.closed_at, pull.updated_at
        landed = self._session.store.get(key, _Landed)
        if landed is None and (landed := self._landed(ref, pull, api)):
            self._session.store.put(key, landed)
        return landed or (Answer.NO, "the pull request was closed without landing")

    def _landed(self, ref: PullRef, pull: replies.Pull, api: Api) -> _Landed | None:
        sha = pull.merge_commit_sha
        if not pull.merged_at:
            events = api.pages(f"/issues/{ref.number}/events", list[replies.Event])
            sha = next((event.commit_id for event in reversed(events) if event.event == "closed"), None)
        files = api.pages(f"/pulls/{ref.number}/files", list[replies.File])
        commit = api.find(f"/commits/{sha}", replies.Commit) if sha else None
        if not pull.merged_at and not (commit and _is_its_own(commit, ref)):
            # ghstack's base is a scratch branch; the bot lands on the default one.
            since = {"since": pull.created_at} if pull.created_at else {}
            later = (
                api.pages("/commits", list[replies.Commit], path=files[0].filename, **since) if files else []
            )
            commit = next((found for found in later if landing.lands(found.commit.message, ref)), None)
            if not (commit or sha or pull.has_label("Merged")):
                return None
        whole = commit and (pull.commits == 1 or len(commit.parents) > 1 or _is_its_own(commit, ref))
        if commit and commit.parents and whole:
            for file in [file for file in files if file.patch is None][:_MOST_DIFFS]:
                file.patch = _patch(self._own_clone(ref), commit, file)
        date = commit.commit.committer.date if commit and commit.commit.committer else None
        parts = _parts(api, ref, pull, commit) if commit and pull.merged_at else []
        return _Landed(pull.title, commit.sha if commit else None, date, files, pull.head.sha, parts)

    def _own_clone(self, ref: PullRef) -> Clone:
        return self._session.clone(locate(ref.repo, self._session.settings.server_url, None))

    def _standing(self, ref: PullRef, landed: _Landed, branch: Tracked, home: Repo) -> tuple[Answer, str]:
        clone = self._session.clone(branch.repo)
        files = [file for file in landed.files if inside_path(file.filename) == file.filename]
        clone.load((branch.commit, file.filename) for file in files)
        own, after = self._own_clone(ref), landed.commit or landed.head
        own.load((after, file.filename) for file in files)
        by_file = {
            f.filename: list(_standings(clone, branch.commit, f, _text(own, after, f.filename)))
            for f in files
        }
        found = [standing for standings in by_file.values() for standing in standings]
        if len(files) < len(landed.files) or len(files) >= _MOST_FILES or not found:
            found.append(Standing.UNCLEAR)
        new, old = found.count(Standing.NEW), found.count(Standing.OLD)
        # That a file is not there says little by itself: the branch may keep it elsewhere.
        only_removals = all(file.status == "removed" for file in files)
        if new == len(found) and not only_removals:
            return (
                Answer.YES,
                f"{'its one hunk stands' if new == 1 else f'all {new} of its hunks stand'} in the files",
            )
        if old and not new:
            return Answer.NO, "the files still have the text from before it"
        if old:
            return (
                Answer.UNKNOWN,
                f"{new} of its {len(found)} hunks stand, but the old text of {old} does too; {_ADVICE}",
            )
        unsettled = [
            name for name, standings in by_file.items() if only_removals or set(standings) != {Standing.NEW}
        ]
        answer, why = self._history(ref, landed, branch, home, unsettled)
        if answer != Answer.YES and set(found) == {Standing.ABSENT}:
            return Answer.NO, "the files that it adds are not there"
        return answer, why if answer == Answer.YES else f"its hunks do not settle it, and {why}; {_ADVICE}"

    def _history(
        self, ref: PullRef, landed: _Landed, branch: Tracked, home: Repo, paths: list[str]
    ) -> tuple[Answer, str]:
        if not (landed.commit and branch.repo.slug):
            return (
                Answer.UNKNOWN,
                "the branch is not on GitHub" if landed.commit else "no commit is known to have landed it",
            )
        api, commit = self._session.api(branch.repo.slug, visitor_from=home), landed.commit
        compared = api.find(f"/compare/{commit}...{branch.commit}", replies.Comparison, per_page=1)
        if compared is None or compared.behind_by:
            return Answer.UNKNOWN, f"the branch's history does not show its commit {commit[:12]}"
        since = {"since": landed.date} if landed.date else {}
        own = [commit, *landed.parts]
        for path in paths:
            if len(paths) > _MOST_HISTORIES:
                return Answer.UNKNOWN, f"{counted(len(paths), 'file')} are too many to search for a revert"
            listing = api.pages("/commits", list[replies.Commit], sha=branch.commit, path=path, **since)
            later = list(takewhile(lambda found: found.sha != commit, listing))
            for found in later:
                if found.sha not in own and landing.reverts(found.commit.message, ref, landed.title, own):
                    return Answer.UNKNOWN, f"commit {found.sha[:12]} reverts it"
            # If the file has moved, a revert would be under its new name.
            if later and _text(self._session.clone(branch.repo), branch.commit, path) is None:
                moves = api.get(f"/commits/{later[0].sha}", replies.Commit).files
                paths += [
                    f.filename for f in moves if f.previous_filename == path and f.filename not in paths
                ]
        return Answer.YES, f"its commit {commit[:12]} is in the branch's history, and no later one reverts it"


def _is_its_own(commit: replies.Commit, ref: PullRef) -> bool:
    message = commit.commit.message
    return landing.lands(message, ref) or (landing.titled(message, ref) and not landing.is_undoing(message))


def _parts(api: Api, ref: PullRef, pull: replies.Pull, commit: replies.Commit) -> list[str]:
    if len(commit.parents) > 1:
        merged = api.find(f"/compare/{commit.parents[0].sha}...{commit.sha}", replies.Comparison)
        return [part.sha for part in merged.commits] if merged else []
    if pull.commits < 2 or _is_its_own(commit, ref):
        return []
    # A rebase gives them new ids, and puts them right below the one that GitHub names.
    rebased = api.get("/commits", list[replies.Commit], sha=commit.sha, per_page=min(pull.commits, 100))
    return [part.sha for part in rebased]


def _text(clone: Clone, commit: str, path: str) -> str | None:
    try:
        data = clone.read(commit, path) if inside_path(path) == path else None
    except (NoSuchCommit, NotAFile):
        return None
    return None if data is None else data.decode(errors="replace")


def _standings(clone: Clone, commit: str, file: replies.File, fixed: str | None) -> Iterator[Standing]:
    try:
        blob = clone.blob(commit, file.filename)
    except NotAFile:
        yield Standing.UNCLEAR
        return
    if file.status == "removed":
        yield Standing.OLD if blob else Standing.NEW
    elif blob is None:
        yield Standing.ABSENT if file.status in ("added", "renamed", "copied") else Standing.UNCLEAR
    elif file.patch:
        yield from landing.hunk_standings(file.patch, blob.data.decode(errors="replace"), fixed)
    else:
        moved_only = file.status == "renamed" and not file.changes
        yield (
            Standing.NEW
            if moved_only or (blob.sha == file.sha and file.status != "changed")
            else Standing.UNCLEAR
        )


def _patch(clone: Clone, commit: replies.Commit, file: replies.File) -> str | None:
    """The patch that GitHub leaves out for a large file, from the commit that landed it."""
    from patiencediff import PatienceSequenceMatcher, unified_diff

    before = _text(clone, commit.parents[0].sha, file.previous_filename or file.filename)
    after = _text(clone, commit.sha, file.filename)
    if after is None or (before is None and file.status != "added") or "\0" in after:
        return None
    old, new = (
        [f"{row}\n" for row in text.removesuffix("\n").split("\n")] if text else []
        for text in (before, after)
    )
    return "".join(unified_diff(old, new, sequencematcher=PatienceSequenceMatcher)) or None

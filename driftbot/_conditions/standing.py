"""Whether a landed change stands at a commit: by the files' text first, and then by the history."""

from dataclasses import dataclass
from itertools import takewhile

from driftbot._conditions import commit_messages
from driftbot._conditions.hunks import Standing, hunk_standings
from driftbot._conditions.landing import Landing, text_at
from driftbot._policy.until import Answer, Evidence
from driftbot._remote import replies
from driftbot._remote.clone import Clone, NotAFile
from driftbot._remote.github import Api
from driftbot._util.names import PullRef, inside_path
from driftbot._util.words import counted

ADVICE = "add an until.probe"
_MOST_FILES = 3000  # GitHub lists no more.
_MOST_HISTORIES = 8


@dataclass(frozen=True)
class Search:
    """The search for one landed change at one commit, which may be in another repository."""

    ref: PullRef
    landing: Landing
    origin: Clone
    """The repository where the change landed."""
    clone: Clone
    commit: str
    api: Api | None
    """The API of the repository that is searched, if that is on GitHub."""

    def evidence(self) -> Evidence:
        by_file = self._standings_by_file()
        found = [standing for standings in by_file.values() for standing in standings]
        all_files = self.landing.files
        if not found or len(by_file) < len(all_files) or len(all_files) >= _MOST_FILES:
            found.append(Standing.UNCLEAR)
        new, old = found.count(Standing.NEW), found.count(Standing.OLD)
        # That a file is not there says little by itself: the branch may keep it elsewhere.
        only_removes = all(file.status == "removed" for file in self._files)
        if new == len(found) and not only_removes:
            hunks = "its one hunk stands" if new == 1 else f"all {new} of its hunks stand"
            return Evidence(Answer.YES, f"{hunks} in the files")
        if old and not new:
            return Evidence(Answer.NO, "the files still have the text from before it")
        if old:
            why = f"{new} of its {len(found)} hunks stand, but the old text of {old} does too"
            return Evidence(Answer.UNKNOWN, f"{why}; {ADVICE}")
        unsettled = [path for path in by_file if only_removes or set(by_file[path]) != {Standing.NEW}]
        history = self._by_history(unsettled)
        if history.answer is Answer.YES:
            return history
        if set(found) == {Standing.ABSENT}:
            return Evidence(Answer.NO, "the files that it adds are not there")
        return Evidence(history.answer, f"its hunks do not settle it, and {history.why}; {ADVICE}")

    @property
    def _files(self) -> list[replies.File]:
        """The changed files whose paths are safe to read."""
        return [file for file in self.landing.files if inside_path(file.filename) == file.filename]

    def _standings_by_file(self) -> dict[str, list[Standing]]:
        files, landed_at = self._files, self.landing.commit or self.landing.head
        self.clone.load((self.commit, file.filename) for file in files)
        self.origin.load((landed_at, file.filename) for file in files)
        return {
            file.filename: self._standings(file, text_at(self.origin, landed_at, file.filename))
            for file in files
        }

    def _standings(self, file: replies.File, fixed: str | None) -> list[Standing]:
        try:
            blob = self.clone.blob(self.commit, file.filename)
        except NotAFile:
            return [Standing.UNCLEAR]
        if file.status == "removed":
            return [Standing.OLD if blob else Standing.NEW]
        if blob is None:
            return [Standing.ABSENT if file.status in ("added", "renamed", "copied") else Standing.UNCLEAR]
        if file.patch:
            return hunk_standings(file.patch, blob.data.decode(errors="replace"), fixed)
        only_moved = file.status == "renamed" and not file.changes
        # The status "changed" is a change of mode, which the content cannot show.
        is_identical = blob.sha == file.sha and file.status != "changed"
        return [Standing.NEW if only_moved or is_identical else Standing.UNCLEAR]

    def _by_history(self, paths: list[str]) -> Evidence:
        """Yes if the landing commit is in the history, and no later commit to these files reverts it."""
        landed = self.landing.commit
        if landed is None:
            return Evidence(Answer.UNKNOWN, "no commit is known to have landed it")
        if self.api is None:
            return Evidence(Answer.UNKNOWN, "the branch is not on GitHub")
        compared = self.api.find(f"/compare/{landed}...{self.commit}", replies.Comparison, per_page=1)
        if compared is None or compared.behind_by:
            return Evidence(Answer.UNKNOWN, f"the branch's history does not show its commit {landed[:12]}")
        for path in paths:
            if len(paths) > _MOST_HISTORIES:
                why = f"{counted(len(paths), 'file')} are too many to search for a revert"
                return Evidence(Answer.UNKNOWN, why)
            later = self._later_commits(self.api, path)
            if revert := next(filter(self._is_revert, later), None):
                return Evidence(Answer.UNKNOWN, f"commit {revert.sha[:12]} reverts it")
            # If the file has moved, a revert would be under its new name, so that is searched too.
            if later and text_at(self.clone, self.commit, path) is None:
                for file in self.api.get(f"/commits/{later[0].sha}", replies.Commit).files:
                    if file.previous_filename == path and file.filename not in paths:
                        paths.append(file.filename)
        why = f"its commit {landed[:12]} is in the branch's history, and no later one reverts it"
        return Evidence(Answer.YES, why)

    def _later_commits(self, api: Api, path: str) -> list[replies.Commit]:
        """The commits to a file since the change landed, the newest first."""
        since = {"since": self.landing.date} if self.landing.date else {}
        commits = api.pages("/commits", list[replies.Commit], sha=self.commit, path=path, **since)
        return list(takewhile(lambda commit: commit.sha != self.landing.commit, commits))

    def _is_revert(self, commit: replies.Commit) -> bool:
        own = [sha for sha in (self.landing.commit, *self.landing.parts) if sha]
        if commit.sha in own:
            return False
        return commit_messages.reverts(commit.commit.message, self.ref, self.landing.title, own)

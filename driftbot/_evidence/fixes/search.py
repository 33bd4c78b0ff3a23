"""Whether a landed change stands at a commit: by the files' text first, and then by the history."""

import re
from collections.abc import Callable
from enum import Enum, auto
from itertools import takewhile

from msgspec import Struct

from driftbot._config.repos import Repo
from driftbot._evidence.fixes import commit_messages
from driftbot._evidence.fixes.hunks import HunkState, hunk_states, lines_survive
from driftbot._evidence.fixes.landed import LandedFix, text_at
from driftbot._git.clone import Clone, NotAFile, blob_id
from driftbot._github import replies
from driftbot._github.api import Api
from driftbot._policy.until import Answer
from driftbot._util.errors import BadFile
from driftbot._util.fact import Fact
from driftbot._util.names import inside_path
from driftbot._util.records import replace

_MOST_HISTORIES = 8
_MOST_MOVES = 3
_RELEASE_NOTES = re.compile(r"(^|[/_.-])(change(log|s)|news|history|whats[-_]?new|release[-_]?notes)", re.I)
_PROSE = re.compile(r"(\.(md|rst|txt)|(^|/)([^/.]+|\d+\.\w+))$", re.I)
_TESTS_OR_DOCS = re.compile(r"(^|/)(tests?|docs?)/|(^|/)test_[^/]*$|_test\.\w+$|\.(md|rst)$")


class SearchedRevision(Struct, frozen=True):
    """Where a change is looked for."""

    repo: Repo
    commit: str
    working_tree: Callable[[str], bytes | None] | None = None
    """Reads the files, if they are those of a checkout and not those of the commit."""


class Sign(Enum):
    """What a verdict rests on: the first four are in the files' text, and the others in the history."""

    ALL_HUNKS = auto()
    OLD_TEXT = auto()
    BOTH_TEXTS = auto()
    FILES_ABSENT = auto()
    NO_COMMIT = auto()
    HISTORY_OFF_GITHUB = auto()
    HISTORY_ENDS_BEFORE = auto()
    NOT_IN_HISTORY = auto()
    TOO_MANY_FILES = auto()
    IN_HISTORY = auto()
    REVERTED = auto()
    LINES_CHANGED = auto()
    FILE_GONE = auto()


class FixVerdict(Fact, frozen=True):
    """Whether a revision has the fix. Each sign fills in the fields that it needs."""

    answer: Answer
    sign: Sign
    commit: str = ""
    path: str = ""
    files: int = 0
    hunks: int = 0
    new: int = 0
    """How many hunks show their new text."""
    old: int = 0
    """How many hunks show their old text."""
    is_in_history: bool = False
    """For an unknown answer: whether the history is known to hold the landing commit."""

    @property
    def may_be_undone(self) -> bool:
        """Whether old text or a revert speaks against the fix, and not just later edits."""
        return self.sign in (Sign.BOTH_TEXTS, Sign.REVERTED)


class FixSearch(Struct, frozen=True):
    """The search for one landed change in one place, which may be in another repository."""

    landing: LandedFix
    origin: Clone
    """The repository where the change landed."""
    place: SearchedRevision
    clone: Clone
    api: Api | None
    """The API of the repository that is searched, if that is on GitHub."""

    def verdict(self) -> FixVerdict:
        files = self._files()
        by_file = [self._hunk_states(file) for file in files]
        found = [state for states in by_file for state in states]
        if not found or not self.landing.lists_all_files or not all(map(_is_readable, self.landing.files)):
            found.append(HunkState.UNCLEAR)
        new, old = found.count(HunkState.NEW), found.count(HunkState.OLD)
        # That a file is not there says little by itself: the branch may keep it elsewhere.
        only_removes = all(file.status == "removed" for file in files)
        if new == len(found) and not only_removes:
            return FixVerdict(Answer.YES, Sign.ALL_HUNKS, new=new)
        if old and not new:
            return FixVerdict(Answer.NO, Sign.OLD_TEXT)
        if old:
            return FixVerdict(Answer.UNKNOWN, Sign.BOTH_TEXTS, hunks=len(found), new=new, old=old)
        unsettled = [
            file
            for file, states in zip(files, by_file, strict=True)
            if only_removes or set(states) != {HunkState.NEW}
        ]
        # Tests and documents are rewritten all the time, and do not hold a fix that has code too.
        if not all(_TESTS_OR_DOCS.search(file.filename) for file in files):
            unsettled = [file for file in unsettled if not _TESTS_OR_DOCS.search(file.filename)]
        history = self._by_history(unsettled)
        if history.answer is not Answer.UNKNOWN:
            return history
        if set(found) == {HunkState.ABSENT}:
            return FixVerdict(Answer.NO, Sign.FILES_ABSENT)
        return history

    def finds_its_text(self) -> bool:
        """Whether the old or the new text of any hunk is there. A file's name alone proves nothing."""
        patched = [file for file in self._files() if file.patch and file.status != "removed"]
        return any({HunkState.OLD, HunkState.NEW}.intersection(self._hunk_states(file)) for file in patched)

    def _files(self) -> list[replies.ChangedFile]:
        """The changed files, fetched in one go. Release notes are left out, as each release rewrites them."""
        readable = list(filter(_is_readable, self.landing.files))
        files = [file for file in readable if not _is_release_note(file.filename)] or readable
        if not self.place.working_tree:
            self.clone.load((self.place.commit, file.filename) for file in files)
        self.origin.load((self._landed_at, file.filename) for file in files)
        return files

    @property
    def _landed_at(self) -> str:
        return self.landing.commit or self.landing.head

    def _read(self, path: str) -> bytes | None:
        if self.place.working_tree:
            return self.place.working_tree(path)
        return self.clone.read(self.place.commit, path)

    def _hunk_states(self, file: replies.ChangedFile) -> list[HunkState]:
        try:
            data = self._read(file.filename)
        except (NotAFile, BadFile):
            return [HunkState.UNCLEAR]
        if file.status == "removed":
            return [HunkState.NEW if data is None else HunkState.OLD]
        if data is None:
            return [HunkState.ABSENT if file.status in ("added", "renamed", "copied") else HunkState.UNCLEAR]
        if file.patch:
            return hunk_states(file.patch, data.decode(errors="replace"), self._as_landed(file))
        only_moved = file.status == "renamed" and not file.changes
        # The status "changed" is a change of mode, which the content cannot show.
        is_identical = blob_id(data) == file.sha and file.status != "changed"
        return [HunkState.NEW if only_moved or is_identical else HunkState.UNCLEAR]

    def _as_landed(self, file: replies.ChangedFile) -> str | None:
        return text_at(self.origin, self._landed_at, file.filename)

    def _by_history(self, files: list[replies.ChangedFile]) -> FixVerdict:
        """Yes if the landing commit is in the history, and no later commit may have undone it."""
        landed = self.landing.commit
        if landed is None:
            return FixVerdict(Answer.UNKNOWN, Sign.NO_COMMIT)
        if self.api is None:
            return FixVerdict(Answer.UNKNOWN, Sign.HISTORY_OFF_GITHUB)
        compared = self.api.find(f"/compare/{landed}...{self.place.commit}", replies.CommitRange, per_page=1)
        if compared and compared.behind_by and not compared.ahead_by:
            return FixVerdict(Answer.NO, Sign.HISTORY_ENDS_BEFORE, landed)
        if compared is None or compared.behind_by:
            return FixVerdict(Answer.UNKNOWN, Sign.NOT_IN_HISTORY, landed)
        return replace(self._since_landing(landed, files, self.api), is_in_history=True)

    def _since_landing(self, landed: str, files: list[replies.ChangedFile], api: Api) -> FixVerdict:
        if len(files) > _MOST_HISTORIES:
            return FixVerdict(Answer.UNKNOWN, Sign.TOO_MANY_FILES, files=len(files))
        doubts = []
        for file in files:
            if doubt := self._doubt_about(file, api):
                if doubt.may_be_undone:
                    return doubt
                doubts.append(doubt)
        if doubts:
            return doubts[0]
        return FixVerdict(Answer.YES, Sign.IN_HISTORY, landed)

    def _doubt_about(self, file: replies.ChangedFile, api: Api) -> FixVerdict | None:
        """Why the change to one file may have been undone, under the file's old name or a new one."""
        path = file.filename
        for _ in range(_MOST_MOVES + 1):
            later = self._later_commits(api, path)
            if revert := next(filter(self._is_revert, later), None):
                return FixVerdict(Answer.UNKNOWN, Sign.REVERTED, revert.sha)
            if file.status == "removed":
                return None
            try:
                data = self._read(path)
            except (NotAFile, BadFile):
                break
            # A merge can discard a change without any commit being listed for the file.
            if data is not None:
                changed = FixVerdict(Answer.UNKNOWN, Sign.LINES_CHANGED, path=path)
                return None if self._survives(file, data) else changed
            if not later:
                break
            moves = api.get(f"/commits/{later[0].sha}", replies.CommitReply).files
            moved = next((move for move in moves if move.previous_filename == path), None)
            if moved is None or not _is_readable(moved):
                break
            path = moved.filename
        return FixVerdict(Answer.UNKNOWN, Sign.FILE_GONE, path=path)

    def _survives(self, file: replies.ChangedFile, data: bytes) -> bool:
        text, fixed = data.decode(errors="replace"), self._as_landed(file)
        if not file.patch:
            only_moved = file.status == "renamed" and not file.changes
            return only_moved or blob_id(data) == file.sha or (text == fixed and "\0" not in text)
        return fixed is not None and lines_survive(file.patch, text, fixed)

    def _later_commits(self, api: Api, path: str) -> list[replies.CommitReply]:
        """The commits to a file since the change landed, the newest first."""
        since = {"since": self.landing.date} if self.landing.date else {}
        commits = api.pages("/commits", list[replies.CommitReply], sha=self.place.commit, path=path, **since)
        return list(takewhile(lambda commit: commit.sha != self.landing.commit, commits))

    def _is_revert(self, commit: replies.CommitReply) -> bool:
        landing = self.landing
        own = [sha for sha in (landing.commit, *landing.parts) if sha]
        if commit.sha in own:
            return False
        return commit_messages.reverts(commit.commit.message, landing.ref, landing.title, own)


def _is_readable(file: replies.ChangedFile) -> bool:
    return inside_path(file.filename) == file.filename


def _is_release_note(path: str) -> bool:
    return bool(_RELEASE_NOTES.search(path) and _PROSE.search(path))

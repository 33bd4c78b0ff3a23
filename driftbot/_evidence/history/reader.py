"""The one reader of history. It works the same on a checkout and on a server."""

import threading
from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Self

from driftbot._evidence.history.commit_log import CommitLog
from driftbot._evidence.history.file_versions import FileVersion, FileVersions
from driftbot._evidence.history.left_behind import find_left_behind
from driftbot._evidence.history.origins import OriginFinder, PlacedCap, Trace
from driftbot._evidence.history.raises import RaiseFinder, RecentCommits, numbers_of
from driftbot._formats.interface import VersionPattern
from driftbot._git.checkout import Checkout
from driftbot._git.commit_source import CheckoutCommits, CommitSource
from driftbot._local.store import Store
from driftbot._pins.entry import Entry
from driftbot._pins.history import CapOrigin, CommitMessage, LeftBehind, OriginState
from driftbot._util import log
from driftbot._util.errors import ReadError

if TYPE_CHECKING:
    from driftbot._git.clone import Clone

_KEPT_TIPS = 16
_RECENT_MESSAGES = 50
_UNKNOWN = Trace(CapOrigin(OriginState.UNSEEN))

_StoredTraces = dict[str, list[tuple[PlacedCap, Trace]]]
"""By tip, the newest last."""


class History:
    """What the commits behind one tip say of today's requirements.

    Each call is one pass, so ask about all requirements at once. Answers are stored, and a later run reads
    only the commits that are new. No method raises `ReadError`: what cannot be read is unseen.
    """

    def __init__(self, source: CommitSource, store: Store, patterns: Sequence[VersionPattern] = ()) -> None:
        self.failure: ReadError | None = None
        """Why the history could not be read, if it could not. It is not tried a second time."""
        self._source = source
        self._store = store
        self._patterns = patterns
        self._key = source.name, [(own.file, own.package, own.pattern) for own in patterns]
        self._log = CommitLog(source)
        self._versions = FileVersions(source, patterns)
        self._traces: dict[PlacedCap, Trace] = {}
        self._expected: list[Entry] = []
        self._undated: set[str] = set()
        self._lock = threading.RLock()

    @classmethod
    def of_checkout(cls, checkout: Checkout, store: Store, patterns: Sequence[VersionPattern] = ()) -> Self:
        return cls(CheckoutCommits(checkout), store, patterns)

    @classmethod
    def of_remote(
        cls,
        clone: "Clone",
        commit: str,
        store: Store,
        patterns: Sequence[VersionPattern] = (),
        *,
        whole: bool,
    ) -> Self:
        """Unless it is `whole`, only the newest commits are fetched, and a cap from before them is unseen."""
        return cls(clone.history(commit, whole=whole), store, patterns)

    @property
    def is_cut(self) -> bool:
        """Whether an answer so far would have needed commits that a shallow history lacks."""
        return self._log.is_cut or any(trace.met_edge for trace in self._traces.values())

    def origins(self, entries: Sequence[Entry]) -> list[CapOrigin]:
        """For each requirement, where its cap came from. For one that has none, where its value did."""
        origins = [trace.origin for trace in self._trace(entries)]
        undated = {origin.commit.id for origin in origins if origin.commit and not origin.day}
        for commit in sorted(undated - self._undated):
            log.warning("a commit has no valid date, so the age of its pins is unknown", commit=commit)
        self._undated |= undated
        return origins

    def expect(self, entries: Sequence[Entry]) -> None:
        """Read nothing now, but let the next pass answer for this pin's lines too, if there is to be one."""
        self._expected += _holding_back(entries)

    def since(self, entries: Sequence[Entry]) -> date | None:
        """The day from which these lines of one pin have held it back, if that is known."""
        days = [origin.day for origin in self.origins(_holding_back(entries))]
        return min(filter(None, days), default=None)

    def requirements_at(self, commit: str, path: str) -> dict[str, list[Entry]] | None:
        """A file's requirements as a commit left it, by package. None if that cannot be read."""
        try:
            with self._lock:
                found = self._source.use(lambda objects: list(objects.entries(commit, [path])))
                contents = self._source.contents([entry.sha for entry in found if entry.is_plain_file])
        except ReadError:
            return None
        return FileVersion(path, next(iter(contents.values()), None), self._patterns).requirements

    def left_behind(self, entries: Sequence[Entry]) -> list[LeftBehind]:
        """Those of the requirements that a commit of the last 90 days passed over, the newest commit first.

        Give all the repository's requirements, since they also show whether a raise has been undone. A place
        that several commits passed over is named under each.
        """
        numbers = numbers_of(entry.line.value for entry in entries)
        with self._lock:
            recent = self._recent_commits(numbers) if numbers else None
        return find_left_behind(recent, entries, self._trace) if recent else []

    def recent_messages(self) -> list[CommitMessage]:
        tip = self._tip
        if not tip or self.failure:
            return []
        try:
            return self._source.use(lambda objects: objects.messages(tip, _RECENT_MESSAGES))
        except ReadError as error:
            self._fail(error)
            return []

    @cached_property
    def _tip(self) -> str | None:
        try:
            return self._source.tip()
        except ReadError as error:
            self._fail(error)
            return None

    def _trace(self, entries: Sequence[Entry]) -> list[Trace]:
        caps = [PlacedCap.of(entry) for entry in entries]
        with self._lock:
            new = {cap for cap in caps if cap not in self._traces}
            if new and self._tip and not self.failure:
                self._search(self._tip, new.union(map(PlacedCap.of, self._expected)))
                self._expected = []
        return [self._traces.get(cap, _UNKNOWN) for cap in caps]

    def _search(self, tip: str, caps: Collection[PlacedCap]) -> None:
        self._traces |= self._known.get(tip, {})
        caps = [cap for cap in caps if cap not in self._traces]
        if not caps:
            return
        finder = OriginFinder(self._log, self._versions, self._known)
        try:
            finder.find(tip, caps)
        except ReadError as error:
            self._fail(error)
        self._traces |= finder.found
        if finder.found:
            self._keep(tip)

    @cached_property
    def _known(self) -> dict[str, dict[PlacedCap, Trace]]:
        stored = self._store.get(("cap origins", self._key), _StoredTraces) or {}
        return {tip: dict(traces) for tip, traces in stored.items()}

    def _keep(self, tip: str) -> None:
        """What a shallow checkout could not see is not kept, since its owner may fetch the rest."""
        lasting = {}
        for cap, trace in self._traces.items():
            is_committed = trace.origin.state is not OriginState.UNCOMMITTED
            if is_committed and (self._source.has_fixed_depth or not trace.met_edge):
                lasting[cap] = trace
        self._known.pop(tip, None)
        self._known[tip] = lasting
        newest = list(self._known)[-_KEPT_TIPS:]
        self._store.put(("cap origins", self._key), {tip: list(self._known[tip].items()) for tip in newest})

    def _recent_commits(self, numbers: set[str]) -> RecentCommits | None:
        if not self._tip or self.failure:
            return None
        key = "recent raises", self._key
        earlier = self._store.get(key, RecentCommits)
        try:
            recent = RaiseFinder(self._log, self._versions, numbers).find(self._tip, earlier)
        except ReadError as error:
            self._fail(error)
            return None
        if recent and not self._log.is_cut:
            self._store.put(key, recent)
        return recent

    def _fail(self, error: ReadError) -> None:
        log.info("the history cannot be read", cause=error)
        self.failure = error


def _holding_back(entries: Sequence[Entry]) -> list[Entry]:
    capped = [entry for entry in entries if entry.line.value.ceiling is not None]
    return capped or [entry for entry in entries if entry.line.opaque or not entry.line.value.bare]

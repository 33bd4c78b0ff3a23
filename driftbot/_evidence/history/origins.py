"""Follows many caps back through the history at once, each to the commit that brought it.

`git blame` would name the last edit of a line, such as a raised floor or a new comment. So each commit's
older side is looked at instead, back to the first one that lacks the cap.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from driftbot._evidence.history.commit_log import CommitChanges, CommitLog, cited
from driftbot._evidence.history.file_versions import FileVersion, FileVersions, limit_of, names_in
from driftbot._evidence.history.moves import Moves
from driftbot._git.objects import BlobChange, LoggedCommit
from driftbot._pins.bounds import is_capped
from driftbot._pins.entry import Entry
from driftbot._pins.history import RAISES_OF_A_HABIT, CapOrigin, OriginState
from driftbot._util.records import replace


class PlacedCap(NamedTuple):
    """What a file holds back of one package, in whatever way its versions spell that."""

    path: str
    package: str
    limit: str

    @classmethod
    def of(cls, entry: Entry) -> "PlacedCap":
        return cls(entry.path, entry.line.package, limit_of(entry.line))


class Trace(msgspec.Struct, frozen=True):
    """What the search for one cap came to."""

    origin: CapOrigin
    landed: str | None = None
    """The commit in the tip's line of first parents that first had the cap: its origin, or a merge of that.
    It is empty if that lies behind a shallow history's edge, and None if nothing is known."""
    met_edge: bool = False


class _Search(Struct, eq=False):
    """One cap on its way back. Past its origin, it goes on with the lower cap that it replaced."""

    asked: PlacedCap
    cap: PlacedCap
    row: bytes | None
    """A row that holds the cap. A version of the file that has this row needs no parse."""
    origin: CapOrigin | None = None
    landed: str | None = None
    raises: int = 0
    last_seen: LoggedCommit | None = None
    """While the file's versions cannot be parsed, the oldest commit that is known to have the cap."""

    def stands_in(self, version: FileVersion, entry: Entry) -> None:
        self.cap = PlacedCap.of(entry)
        self.row = version.row_of(entry)
        self.last_seen = None


class _Arrival(NamedTuple):
    """A cap that a commit has and its parent lacks."""

    search: _Search
    change: BlobChange
    former_file: BlobChange | None


_ByPath = dict[str, list[_Search]]


class OriginFinder:
    """One pass over the history. After a `ReadError`, `found` still has the answers that came before it."""

    def __init__(
        self, log: CommitLog, versions: FileVersions, known: Mapping[str, Mapping[PlacedCap, Trace]]
    ) -> None:
        """`known` has the answers for earlier tips. A search that reaches one of those ends there."""
        self.found: dict[PlacedCap, Trace] = {}
        self._log = log
        self._versions = versions
        self._known = known
        self._branches: list[tuple[str, _ByPath]] = []

    def find(self, tip: str, caps: Collection[PlacedCap]) -> None:
        self._branches.append((tip, self._committed(tip, caps)))
        while self._branches:
            self._follow(*self._branches.pop())

    def _committed(self, tip: str, caps: Collection[PlacedCap]) -> _ByPath:
        blobs = self._log.blobs(tip, {cap.path for cap in caps})
        files = {path: BlobChange(path, None, blobs[path]) for path in sorted(blobs)}
        self._versions.load(files.values())
        searches: _ByPath = {}
        for cap in sorted(caps):
            version = self._versions.after(files[cap.path]) if cap.path in files else None
            if version and (entry := version.find(cap.package, cap.limit)):
                _add(searches, _Search(cap, cap, version.row_of(entry)))
            else:
                self.found[cap] = Trace(CapOrigin(OriginState.UNCOMMITTED))
        return searches

    def _follow(self, start: str | None, searches: _ByPath) -> None:
        """Go along one line of first parents until every search has ended or has turned into a branch."""
        read = 0
        while start and (searches := self._not_known_at(start, searches)):
            steps, start = self._log.stretch(start, read, _reaches_one_of(self._known.keys() - {start}))
            read += len(steps)
            for index, step in enumerate(steps):
                if not any(change.path in searches for change in step.changes):
                    continue
                if not all(map(self._versions.is_loaded, self._of_interest(step.changes, searches))):
                    self._versions.load(self._needed(steps[index:], searches))
                self._pass(step, searches)
        for own in searches.values():
            for search in own:
                self._end(search, met_edge=True)

    def _not_known_at(self, commit: str, searches: _ByPath) -> _ByPath:
        if commit not in self._known:
            return searches
        remaining: _ByPath = {}
        for own in searches.values():
            for search in own:
                if trace := self._known[commit].get(search.cap):
                    search.origin = search.origin or trace.origin
                    search.landed = search.landed or trace.landed
                    search.raises += trace.origin.raises
                    self._end(search, met_edge=trace.met_edge)
                else:
                    _add(remaining, search)
        return remaining

    def _needed(self, steps: Sequence[CommitChanges], searches: _ByPath) -> Iterator[BlobChange]:
        for step in steps:
            if any(change.path in searches for change in step.changes):
                yield from self._of_interest(step.changes, searches)

    def _of_interest(self, changes: Sequence[BlobChange], searches: _ByPath) -> list[BlobChange]:
        """The changes of the followed files, and of those that a cap could have come from."""
        added = {change.new for change in changes if change.path in searches and not change.old} - {None}
        return [
            change
            for change in changes
            if change.path in searches or change.old in added or self._may_have_lost_a_cap(change)
        ]

    def _may_have_lost_a_cap(self, change: BlobChange) -> bool:
        return change.old is not None and self._versions.may_hold_pins(change.path)

    def _pass(self, step: CommitChanges, searches: _ByPath) -> None:
        """Take the searches from a commit to its parents."""
        commit = step.commit
        changes = self._of_interest(step.changes, searches)
        arrivals = self._to_parent(commit, changes, searches)
        for arrival in arrivals:
            arrival.search.landed = arrival.search.landed or commit.id
        for parent in commit.parents[1:]:
            if arrivals:
                arrivals = self._to_merged_branch(commit, parent, arrivals)
        if arrivals and not all(map(self._versions.is_loaded, changes)):
            self._versions.load(changes)
        for arrival in arrivals:
            if self._arrive(commit, arrival):
                _add(searches, arrival.search)

    def _to_merged_branch(
        self, commit: LoggedCommit, parent: str, arrivals: list[_Arrival]
    ) -> list[_Arrival]:
        """A cap that a merge brought is followed into the branch. It gives the caps that are not there."""
        searches: _ByPath = {}
        for arrival in arrivals:
            _add(searches, arrival.search)
        changes = self._log.changes(commit.id, parent)
        absent = set()
        if any(change.path in searches for change in changes):
            changes = self._of_interest(changes, searches)
            self._versions.load(changes)
            absent = {arrival.search for arrival in self._to_parent(commit, changes, searches)}
        self._branches.append((parent, searches))
        return [arrival for arrival in arrivals if arrival.search in absent]

    def _to_parent(
        self, commit: LoggedCommit, changes: list[BlobChange], searches: _ByPath
    ) -> list[_Arrival]:
        """Put each search where the parent has its cap. Those whose cap it lacks are taken out and given."""
        in_doubt = []
        for change in changes:
            if own := searches.pop(change.path, None):
                rows = self._versions.before(change).rows
                in_doubt += [(search, change) for search in own if search.row not in rows]
                if untouched := [search for search in own if search.row in rows]:
                    searches[change.path] = untouched
                    for search in untouched:
                        search.last_seen = None
        moves = Moves(changes, self._versions, {search.cap.package for search, _ in in_doubt})
        arrivals = []
        for search, change in in_doubt:
            former_file = moves.former_file(change)
            if self._stood_in(former_file, change, search, commit) or self._was_moved(search, moves):
                _add(searches, search)
            else:
                arrivals.append(_Arrival(search, change, former_file))
        return arrivals

    def _stood_in(
        self, former_file: BlobChange | None, change: BlobChange, search: _Search, commit: LoggedCommit
    ) -> bool:
        if former_file is None:
            return False
        if former_file.old != change.new:
            version = self._versions.before(former_file)
            if entry := version.find(search.cap.package, search.cap.limit):
                search.stands_in(version, entry)
                return True
            if version.requirements is not None:
                return False
            search.last_seen = search.last_seen or commit
        search.cap = search.cap._replace(path=former_file.path)
        return True

    def _was_moved(self, search: _Search, moves: Moves) -> bool:
        path, package, limit = search.cap
        if change := moves.file_that_lost(package, limit, path):
            version = self._versions.before(change)
            if entry := version.find(package, limit):
                search.stands_in(version, entry)
                return True
        return False

    def _arrive(self, commit: LoggedCommit, arrival: _Arrival) -> bool:
        """Note the origin. It says whether the search goes on, with a lower cap that this one replaced."""
        search, change, former_file = arrival
        if search.origin is None:
            in_existing_file = former_file is not None or search.last_seen is not None
            rows = self._versions.before(former_file or change).rows
            search.origin = CapOrigin(
                OriginState.FOUND,
                cited(search.last_seen or commit),
                in_existing_file,
                is_new_package=search.cap.package not in names_in(rows),
            )
        if former_file:
            before = self._versions.before(former_file)
            if lower := _replaced_cap(search.cap, before, self._versions.after(change)):
                search.raises += 1
                search.stands_in(before, lower)
                if search.raises < RAISES_OF_A_HABIT:
                    return True
        self._end(search, met_edge=False)
        return False

    def _end(self, search: _Search, *, met_edge: bool) -> None:
        origin = search.origin or CapOrigin(OriginState.UNSEEN)
        origin = replace(origin, raises=min(search.raises, RAISES_OF_A_HABIT))
        self.found[search.asked] = Trace(origin, search.landed or "", met_edge)


def _add(searches: _ByPath, search: _Search) -> None:
    searches.setdefault(search.cap.path, []).append(search)


def _reaches_one_of(commits: Collection[str]) -> Callable[[LoggedCommit], bool]:
    return lambda commit: commit.id in commits


def _replaced_cap(cap: PlacedCap, before: FileVersion, after: FileVersion) -> Entry | None:
    """A lower cap on the package that the file had before, and has no longer."""
    for earlier in (before.requirements or {}).get(cap.package, ()):
        if not is_capped(earlier.line.value) or after.find(cap.package, limit_of(earlier.line)):
            continue
        present = after.find(cap.package, cap.limit)
        lower, higher = earlier.line.value.ceiling, present.line.value.ceiling if present else None
        if lower is not None and higher is not None and lower.is_subset(higher):
            return earlier
    return None

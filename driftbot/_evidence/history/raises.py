"""Finds the recent commits that raised an exact pin or lifted a cap."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial

import msgspec
from packaging.utils import canonicalize_name

from driftbot._evidence.history.commit_log import CommitChanges, CommitLog, cited, day_of
from driftbot._evidence.history.file_versions import FileVersions, names_in
from driftbot._git.objects import BlobChange, LoggedCommit
from driftbot._pins.bounds import is_capped
from driftbot._pins.drop import is_named_constraints
from driftbot._pins.entry import Entry
from driftbot._pins.history import Commit
from driftbot._pins.line import Line
from driftbot._pins.values import Value
from driftbot._util import log

RECENT_DAYS = 90

_NUMBER = re.compile(rb"[<=][\s\"']*v?(\d+(?:\.\d+)*)|(\d+(?:\.\d+)+)")
_REQUIREMENT = re.compile(
    rb"(?<![\w.-])([\w.-]++)(?:\[[\w, -]*\])?(?: *= *[\"'])? *((?:[<>=!~]=? *[\w.+]+[, ]*)+)"
)
_CEILING = re.compile(rb"(?:<=?|==) *[\d.]+")
_SPEAKS_OF_A_CAP = re.compile(r"(?i)\b((un)?(pin|cap)(s|ned|ped)?|lift|upper.bounds?|constraints?)\b")
_SPEAKS_OF_TIDYING = re.compile(r"(?i)duplicate|redundant|unused")


class Raise(msgspec.Struct, frozen=True):
    """One line that a commit raised or lifted."""

    commit: Commit
    path: str
    package: str
    marker: str
    old: str
    new: str
    """It is empty for a lifted cap."""


class RecentCommits(msgspec.Struct):
    """The tip's first parents that are at most `RECENT_DAYS` older than it, the newest first."""

    times: dict[str, int | None]
    """When each was committed, by its id."""
    raises: list[Raise]
    numbers: set[str]
    """Only the lines that had one of these version numbers were looked at."""


def numbers_of(values: Iterable[Value]) -> set[str]:
    """The version numbers of the exact pins and the caps among the values."""
    clauses = (clause for value in set(values) for clause in value.specifiers)
    return _numbers_in(str(clause).encode() for clause in clauses if clause.operator in ("==", "<", "<="))


def _numbers_in(rows: Iterable[bytes]) -> set[str]:
    found = _NUMBER.findall(b"\n".join(rows))
    return {re.sub(r"(\.0+)+$", "", (one or other).decode()) for one, other in set(found)}


class _EditedRows:
    """What a commit took out of one file, and what it put in."""

    def __init__(self, removed: Collection[bytes], added: Collection[bytes]) -> None:
        self.removed = removed
        self._added = added

    def brings(self, line: Line) -> bool:
        """Whether the line's value is new in this file. A commit that writes it again still wants it."""
        return any((line.package, number) in self._new_bounds for number in numbers_of([line.value]))

    @cached_property
    def _new_bounds(self) -> set[tuple[str, str]]:
        return _bounds_in(self._added) - _bounds_in(self.removed)


def _bounds_in(rows: Iterable[bytes]) -> set[tuple[str, str]]:
    """Each name with the numbers of the caps and exact pins that follow it."""
    bounds: set[tuple[str, str]] = set()
    for row in rows:
        for name, specifier in _REQUIREMENT.findall(row.partition(b"#")[0]):
            for number in _numbers_in(_CEILING.findall(specifier)):
                bounds.add((canonicalize_name(name.decode()), number))
    return bounds


class RaiseFinder:
    """A file is parsed only where a commit took out a number that some requirement still has."""

    def __init__(self, log: CommitLog, versions: FileVersions, numbers: set[str]) -> None:
        self._log = log
        self._versions = versions
        self._recent = RecentCommits({}, [], numbers)
        self._added_numbers: set[str] = set()
        self._earliest = 0

    def find(self, tip: str, earlier: RecentCommits | None) -> RecentCommits | None:
        """None if the tip has no valid date. What `earlier` found from another tip is not read again."""
        earlier_tip = next(iter(earlier.times), None) if earlier else None
        seconds = earlier.times[tip] if earlier and tip == earlier_tip else self._log.header(tip).committed
        if seconds is None or day_of(seconds) is None:
            log.warning("a commit has no valid date, so no place counts as left behind", commit=tip)
            return None
        self._earliest = seconds - RECENT_DAYS * 86400
        start: str | None = tip
        while start:
            if earlier and start == earlier_tip:
                # A number that is new since then was not there to be left behind.
                if self._recent.numbers <= earlier.numbers | self._added_numbers:
                    self._take_over(earlier)
                    break
                earlier_tip = None
            stretch = self._log.stretch(start, len(self._recent.times), partial(self._stops_at, earlier_tip))
            if not stretch.steps:
                break
            self._read(stretch.steps)
            start = stretch.next
        return self._recent

    def _stops_at(self, earlier_tip: str | None, commit: LoggedCommit) -> bool:
        return commit.id == earlier_tip or self._is_too_old(commit.committed)

    def _is_too_old(self, seconds: int | None) -> bool:
        return seconds is not None and seconds < self._earliest

    def _take_over(self, earlier: RecentCommits) -> None:
        for commit, seconds in earlier.times.items():
            if self._is_too_old(seconds):
                break
            self._recent.times[commit] = seconds
        self._recent.raises += [found for found in earlier.raises if found.commit.id in self._recent.times]

    def _read(self, steps: Sequence[CommitChanges]) -> None:
        pin_files = [self._pin_files(step) for step in steps]
        self._versions.load(change for changes in pin_files for change in changes)
        for step, changes in zip(steps, pin_files, strict=True):
            self._recent.times[step.commit.id] = step.commit.committed
            if day_of(step.commit.committed):
                self._recent.raises += self._raises_of(step.commit, changes)

    def _pin_files(self, step: CommitChanges) -> list[BlobChange]:
        inside = (change for change in step.changes if change.new and not change.path.startswith("../"))
        return [change for change in inside if self._versions.may_hold_pins(change.path)]

    def _raises_of(self, commit: LoggedCommit, changes: Sequence[BlobChange]) -> Iterator[Raise]:
        edits = []
        for change in changes:
            before, after = self._versions.before(change).rows, self._versions.after(change).rows
            edits.append(_EditedRows(before - after, after - before))
            self._added_numbers |= _numbers_in(after - before)
        for change, edit in zip(changes, edits, strict=True):
            if self._recent.numbers.isdisjoint(_numbers_in(edit.removed)):
                continue
            for line, new in self._raised_lines(change, commit.subject):
                if not any(other.brings(line) for other in edits):
                    yield Raise(cited(commit), change.path, line.package, line.marker, line.value.text, new)

    def _raised_lines(self, change: BlobChange, subject: str) -> Iterator[tuple[Line, str]]:
        """Each line that was raised, with its new specifier, and each that was lifted, with none."""
        before, after = self._versions.before(change), self._versions.after(change)
        old_entries, new_entries = before.hand_kept_requirements(), after.hand_kept_requirements()
        if not old_entries or new_entries is None:
            return
        # In some formats a bare name is no requirement, so only the text shows that the package stayed.
        still_named = names_in(row.partition(b"#")[0] for row in after.rows - before.rows)
        for package, entries in old_entries.items():
            gained = [entry.line for entry in _without(new_entries.get(package, []), entries)]
            for entry in _without(entries, new_entries.get(package, [])):
                if entry.line.value.exact:
                    if higher := _higher_pin(entry.line, gained):
                        yield entry.line, higher
                elif is_capped(entry.line.value) and not any(map(_holds_back, gained)):
                    stays = bool(gained) or package in still_named
                    if stays or _was_only_a_cap(entry, subject):
                        yield entry.line, ""


def _without(entries: Sequence[Entry], others: Sequence[Entry]) -> list[Entry]:
    """The entries that are left when each of the others cancels one with its marker and value."""
    cancelling = [(other.line.marker, other.line.value.text) for other in others]
    left = []
    for entry in entries:
        if (entry.line.marker, entry.line.value.text) in cancelling:
            cancelling.remove((entry.line.marker, entry.line.value.text))
        else:
            left.append(entry)
    return left


def _higher_pin(line: Line, gained: Sequence[Line]) -> str | None:
    """The one exact pin that took the line's place, if it is higher."""
    values = {other.value for other in gained if other.marker == line.marker}
    if len(values) == 1 and is_higher_pin(new := values.pop(), line.value):
        return new.text
    return None


def is_higher_pin(new: Value, old: Value) -> bool:
    """Another build of the same version, such as `+cpu` for `+cu124`, is not higher."""
    if not new.exact or new.floor is None or old.floor is None:
        return False
    return new.floor > old.floor and new.floor.public != old.floor.public


def _holds_back(line: Line) -> bool:
    return bool(line.opaque) or line.value.ceiling is not None


def _was_only_a_cap(entry: Entry, subject: str) -> bool:
    """Whether deleting the line lifted a cap. More often, the package is no longer needed there."""
    if entry.constraint or is_named_constraints(entry.path):
        return True
    return bool(_SPEAKS_OF_A_CAP.search(subject)) and not _SPEAKS_OF_TIDYING.search(subject)

"""Which caps are temporary, by their comments and their history, and which of those are due for a trial."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from driftbot._pins.bounds import bounds_of
from driftbot._pins.cells import EVERYWHERE, python_order
from driftbot._pins.comments import names_package
from driftbot._pins.entry import Entry
from driftbot._pins.history import OriginState
from driftbot._pins.line import Line
from driftbot._pins.pin import Pin
from driftbot._policy.auto_evidence import AutoEvidence
from driftbot._policy.common_lines import lines_in_common
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.until import TemporaryCap
from driftbot._util.records import replace

DAYS_BEFORE_A_TRIAL = 30
_DAYS_TO_ANSWER_A_RELEASE = 90
_MENDS = re.compile(r"(?i)\b(?:pin|cap|limit|bound|constrain|restrict|downgrad|hold|(?:hot)?fix|br[eo]a?k)")
_EXTRA = re.compile(r"project\.optional-dependencies\.|.*extras_require")
_FOR_DEVELOPERS = re.compile(r"(?<![a-z])(?:test|dev|doc|lint|typing|ci(?![a-z]))")


class CapStays(Enum):
    """Why `auto` does not try a cap."""

    NO_EVIDENCE = auto()
    IN_A_SAMPLE = auto()
    PRECAUTION = auto()
    EXPLAINED_AS_LASTING = auto()
    SAME_AS_A_SERIES = auto()
    RAISED_BY_HABIT = auto()
    TENDED_ELSEWHERE = auto()
    TESTED_WITHOUT = auto()
    OUT_OF_REACH = auto()
    BLAMES_A_PIN = auto()
    CAME_IN_PASSING = auto()
    HAS_A_CONDITION_ELSEWHERE = auto()
    FOR_OLDER_PYTHONS = auto()
    NEEDS_A_PERSON = auto()
    TOO_NEW = auto()
    AGE_UNKNOWN = auto()


class Cap(Struct, frozen=True, eq=False, dict=True):
    """One package's ceiling, with all the lines that have it. They are judged together."""

    lines: Mapping[Entry, Pin]
    is_also_a_series: bool
    """Whether another place has this ceiling as `~=`, `^` or `.*`."""
    is_tested_without: bool
    """Whether only extras for users have it, and the tests beside them install the package without it."""
    evidence: AutoEvidence
    others: Sequence["Cap"] = ()
    """The package's other caps."""

    @cached_property
    def answers_to_a_release(self) -> list[Entry]:
        """The lines that history shows to be temporary."""
        if self._what_overrules_history:
            return []
        return [entry for entry in self.lines if self._answered_a_release(entry)]

    @cached_property
    def _commented(self) -> list[Entry]:
        """The lines that a comment calls temporary."""
        return [entry for entry in self.lines if self.evidence.comment(entry).is_temporary]

    @cached_property
    def temporary(self) -> TemporaryCap | None:
        """The evidence of its oldest temporary line."""
        commented = self._commented
        entries = [*commented, *self.answers_to_a_release]
        if not entries:
            return None
        oldest = min(entries, key=lambda entry: self._day(entry) or date.max)
        origin = self.evidence.origins.get(oldest)
        return TemporaryCap(
            comment=self.evidence.comment(commented[0]).text if commented else "",
            commit=origin.commit if origin else None,
            release=self.evidence.first_shut_out[oldest] if self._was_out(oldest) else None,
        )

    @property
    def conditions(self) -> tuple[str, ...]:
        """What its prose waits for, as `Until:` comments would put it."""
        conditions = []
        for comment in map(self.evidence.comment, self.lines):
            if comment.suggestion:
                conditions.append(comment.suggestion.comment)
            elif comment.python_needed:
                conditions.append(comment.python_needed)
        return tuple(dict.fromkeys(conditions))

    def why_it_stays(self, today: date) -> CapStays | None:
        """None means that it is due for a trial."""
        if any(self.evidence.comment(entry).until or entry.has_nameless_until for entry in self.lines):
            return CapStays.HAS_A_CONDITION_ELSEWHERE
        if self.temporary is None:
            return self._what_overrules_history or CapStays.NO_EVIDENCE
        if self._why_a_trial_is_useless:
            return self._why_a_trial_is_useless
        if self.temporary.commit and self.temporary.commit.day:
            is_new = (today - self.temporary.commit.day).days < DAYS_BEFORE_A_TRIAL
            return CapStays.TOO_NEW if is_new else None
        if any(self._state(entry) is OriginState.UNCOMMITTED for entry in self.lines):
            return CapStays.TOO_NEW
        # Where there is no history, a condition that is met shows by itself that time has passed.
        return None if self.conditions else CapStays.AGE_UNKNOWN

    @cached_property
    def _why_a_trial_is_useless(self) -> CapStays | None:
        if self._is_habit:
            return CapStays.RAISED_BY_HABIT
        if any(other._is_habit and other._shuts_out_a_release for other in self.others):
            return CapStays.TENDED_ELSEWHERE
        if self.is_tested_without:
            return CapStays.TESTED_WITHOUT
        if self.evidence.out_of_reach.issuperset(entry.path for entry in self.lines):
            return CapStays.OUT_OF_REACH
        if self.conditions:
            return None
        if any(self.evidence.comment(entry).needs_a_person for entry in self.lines):
            return CapStays.NEEDS_A_PERSON
        if any(map(self._blames_a_pin_that_has_not_moved, self.lines)):
            return CapStays.BLAMES_A_PIN
        if not self._commented and all(map(self._came_in_passing, self.answers_to_a_release)):
            return CapStays.CAME_IN_PASSING
        return None

    def _came_in_passing(self, entry: Entry) -> bool:
        """Whether it came with its package, long after the release, in a commit about something else."""
        origin, release = self.evidence.origins[entry], self.evidence.first_shut_out[entry]
        if not (origin.is_new_package and origin.commit and origin.day and release and release.day):
            return False
        subject = origin.commit.subject
        is_about_it = _MENDS.search(subject) or names_package([subject], entry.line.package)
        return not is_about_it and (origin.day - release.day).days > _DAYS_TO_ANSWER_A_RELEASE

    def _blames_a_pin_that_has_not_moved(self, entry: Entry) -> bool:
        came = self._day(entry)
        for pin in self.evidence.comment(entry).blamed:
            holds_back, day = pin.line.value.exact or self.evidence.first_shut_out.get(pin), self._day(pin)
            if holds_back and came and day and day <= came:
                return True
        return False

    @cached_property
    def _what_overrules_history(self) -> CapStays | None:
        if any(self.evidence.comment(entry).is_lasting for entry in self.lines):
            return CapStays.EXPLAINED_AS_LASTING
        if self.is_also_a_series:
            return CapStays.SAME_AS_A_SERIES
        if self._is_habit:
            return CapStays.RAISED_BY_HABIT
        if all(_is_for_older_pythons(entry.line) for entry in self.lines):
            return CapStays.FOR_OLDER_PYTHONS
        # A later line may only have repeated the first.
        first = min(self.lines, key=lambda entry: self._day(entry) or date.max)
        if self._came_first(first):
            return CapStays.PRECAUTION
        return None

    @property
    def _is_habit(self) -> bool:
        """One raise shows it too, if that let the newest release in."""
        for entry in self.lines:
            origin = self.evidence.origins.get(entry)
            if origin and (origin.is_habit or (origin.raises and self._came_first(entry))):
                return True
        return False

    @property
    def _shuts_out_a_release(self) -> bool:
        return any(map(self.evidence.first_shut_out.get, self.lines))

    def _came_first(self, entry: Entry) -> bool:
        """Whether the line is known to have shut out no release on the day it came."""
        return bool(self._day(entry)) and entry in self.evidence.first_shut_out and not self._was_out(entry)

    def _answered_a_release(self, entry: Entry) -> bool:
        """A copy came because its source has it, whatever was out on that day."""
        origin = self.evidence.origins.get(entry)
        if origin is None or self.evidence.comment(entry).is_copy:
            return False
        return origin.in_existing_file and self._was_out(entry)

    def _was_out(self, entry: Entry) -> bool:
        """Whether a release that the line shuts out was there on the day it came."""
        release, day = self.evidence.first_shut_out.get(entry), self._day(entry)
        return bool(release and release.day and day and release.day <= day)

    def _day(self, entry: Entry) -> date | None:
        origin = self.evidence.origins.get(entry)
        return origin.day if origin else None

    def _state(self, entry: Entry) -> OriginState:
        origin = self.evidence.origins.get(entry)
        return origin.state if origin else OriginState.UNSEEN


def caps_of(snapshot: Snapshot) -> list[Cap]:
    capped: dict[tuple[str, str], dict[Entry, Pin]] = {}
    series = set()
    for listing, pin, entry in lines_in_common(snapshot):
        value = entry.line.value
        if entry.line.opaque or value.exact or value.ceiling is None:
            continue
        key = pin.package, bounds_of(value).ceiling.canonical
        if has_a_cap(entry, listing.documents[entry.path].lines):
            capped.setdefault(key, {})[entry] = pin
        else:
            series.add(key)
    by_package: dict[str, list[Cap]] = {}
    for key, lines in capped.items():
        cap = Cap(lines, key in series, _is_tested_without(lines, snapshot), snapshot.auto)
        by_package.setdefault(key[0], []).append(cap)
    caps = []
    for own in by_package.values():
        for cap in own:
            caps.append(replace(cap, others=[other for other in own if other is not cap]))
    return caps


def _is_tested_without(lines: Collection[Entry], snapshot: Snapshot) -> bool:
    if any(not _EXTRA.match(entry.section) or _FOR_DEVELOPERS.search(entry.section) for entry in lines):
        return False
    paths, package = {entry.path for entry in lines}, next(iter(lines)).line.package
    beside = [entry for pin in snapshot.pins_of(package) for entry in pin.entries if entry.path in paths]
    return any("test" in entry.section and entry.line.value.ceiling is None for entry in beside)


def has_a_cap(entry: Entry, rows: Sequence[str]) -> bool:
    """Whether it is written with `<` or `<=`. Poetry's `^1.2` is read as `>=1.2,<2`, and is no cap."""
    if entry.line.opaque or entry.line.value.exact:
        return False
    written = "".join("".join(rows[entry.first : entry.last + 1]).split())
    clauses = entry.line.value.specifiers
    return any(clause.operator in ("<", "<=") and str(clause) in written for clause in clauses)


def _is_for_older_pythons(line: Line) -> bool:
    """Such a cap picks the release that suits them, and goes when they do."""
    cells = line.cells(EVERYWHERE)
    newest = max((cell.version for cell in EVERYWHERE), key=python_order)
    return bool(cells) and all(cell.version != newest for cell in cells)

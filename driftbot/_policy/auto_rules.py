"""The rules that `auto` makes from evidence, for the pins that the config says nothing of."""

from collections.abc import Sequence
from datetime import date

from driftbot._config.schema import PinConfig
from driftbot._pins.comments import TRIAL
from driftbot._pins.entry import Entry
from driftbot._pins.history import LeftBehind
from driftbot._pins.pin import Pin
from driftbot._pins.values import Value, value_of
from driftbot._policy.common_lines import is_a_sample
from driftbot._policy.rule import Rule
from driftbot._policy.rule_book import RuleBook
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.temporary_caps import Cap, CapStays, caps_of
from driftbot._policy.tracked import TrackedFile, named_by
from driftbot._policy.until import WrittenUntil
from driftbot._util.fact import Fact
from driftbot._util.records import replace


class InAnotherWatch(Fact, frozen=True):
    """Another watch of the config looks after the pin."""

    name: str


def auto_rules(snapshot: Snapshot, today: date, *, can_try: bool = True) -> dict[Pin, Rule]:
    """The snapshot's rules with those that evidence adds.

    A trial needs the index. Without it `can_try` is false, and only the conditions in prose are asked.
    """
    return _AutoRules(snapshot, today, can_try).rules()


class _AutoRules:
    """Weighs the evidence for each pin of one snapshot."""

    def __init__(self, snapshot: Snapshot, today: date, can_try: bool) -> None:
        self._snapshot = snapshot
        self._evidence = snapshot.auto
        self._today = today
        self._can_try = can_try
        self._book = RuleBook(snapshot.watch, snapshot.upstreams)
        self._caps = {entry: cap for cap in caps_of(snapshot) for entry in cap.lines}
        self._sources_by_spot = {entry.spot: files for entry, files in self._evidence.sources.items()}

    def rules(self) -> dict[Pin, Rule]:
        rules = dict(self._snapshot.rules)
        for target in self._snapshot.targets:
            mirror = self._mirror_book(target)
            for pin in target.listing.pins.values():
                if pin.is_ignored or self._book.has_entry_for(pin):
                    continue
                if name := self._evidence.elsewhere.get(pin):
                    rules[pin] = Rule("report", left_alone=InAnotherWatch(name))
                elif mirror:
                    rules[pin] = mirror.rule(pin)
                else:
                    rules[pin] = self._rule(pin, rules[pin])
            if mirror and self._takes_additions(target):
                missing = mirror.rules_for_missing(target)
                rules |= {pin: rule for pin, rule in missing.items() if not self._book.has_entry_for(pin)}
        return rules

    def _rule(self, pin: Pin, written: Rule) -> Rule:
        """`written` is what its `Until:` and `Source:` comments make of it."""
        if pin.annotations.source and (sources := self._sources(pin)):
            return replace(written, policy="follow", sources=sources, copied_from=pin.annotations.source)
        if written.policy != "report":
            return written
        if pin.deliberate:
            return Rule("keep", spared=pin.deliberate)
        if is_a_sample(pin.place.path):
            return replace(written, left_alone=CapStays.IN_A_SAMPLE)
        trials = tuple(self._trials(pin))
        if sources := self._sources(pin):
            return Rule("follow", sources, until=trials)
        if behind := self._left_behind(pin):
            return Rule("keep", left_behind=behind)
        if trials:
            return Rule("keep", until=trials)
        reasons = [cap.why_it_stays(self._today) for cap in self._caps_in(pin)]
        usual = written.unfollowed_source or CapStays.NO_EVIDENCE
        return replace(written, left_alone=next(filter(None, reasons), usual))

    def _caps_in(self, pin: Pin) -> list[Cap]:
        return list(dict.fromkeys(self._caps[entry] for entry in pin.entries if entry in self._caps))

    def _trials(self, pin: Pin) -> list[WrittenUntil]:
        trials = []
        for cap in self._caps_in(pin):
            entries = tuple(e for e in pin.entries if e in cap.lines and not self._is_bound_to_a_source(e))
            conditions = (*cap.conditions, TRIAL) if self._can_try else cap.conditions
            if entries and conditions and cap.why_it_stays(self._today) is None:
                trials.append(WrittenUntil(entries, comments=conditions, inferred_from=cap.temporary))
        return trials

    def _is_bound_to_a_source(self, entry: Entry) -> bool:
        """A copy's cap goes only together with its source's."""
        comment, sources = self._evidence.comment(entry), self._evidence.sources.get(entry, ())
        if not sources:
            return comment.is_copy and not (comment.is_partial or comment.is_temporary)
        tried = {other.spot for other in self._caps[entry].lines}
        for source in sources:
            theirs = source.listing.pins[entry.line.package].entries
            if source.same_repo and any(other.spot in tried for other in theirs):
                return False
        return True

    def _sources(self, pin: Pin) -> tuple[TrackedFile, ...]:
        """The lists that a copy follows. Of one file's several lists, one that agrees settles it."""
        named = next(filter(None, map(self._evidence.sources.get, pin.entries)), ())
        matrix = self._snapshot.matrix
        ours = pin.values(matrix)
        for source in named:
            theirs = source.listing.values(pin.package, matrix)
            shared = ours.keys() & theirs.keys()
            if shared and all(ours[cell].same(theirs[cell]) for cell in shared):
                return (source,)
        return tuple(source for source in named if not self._leads(pin, source))

    def _leads(self, pin: Pin, source: TrackedFile) -> bool:
        """Whether the two name each other, and the source is not the higher one."""
        theirs = source.listing.pins[pin.package]
        named_back = (file for entry in theirs.entries for file in self._sources_by_spot.get(entry.spot, ()))
        names_this_file = any(file.same_repo and file.file == pin.place.path for file in named_back)
        if not (source.same_repo and names_this_file):
            return False
        ours, others = pin.values(self._snapshot.matrix), theirs.values(self._snapshot.matrix)
        return not any(_is_lower(ours[cell], others[cell]) for cell in ours.keys() & others.keys())

    def _left_behind(self, pin: Pin) -> LeftBehind | None:
        """The newest commit that passed the pin over."""
        commits = [behind for behind in self._evidence.left_behind if behind.package == pin.package]
        for behind in commits:
            if behind.new and not _is_worth_following(behind, commits):
                continue
            places = tuple(
                e for e in pin.entries if e in behind.places and not self._has_own_reason(e, behind)
            )
            if places:
                return replace(behind, places=places)
        return None

    def _has_own_reason(self, entry: Entry, behind: LeftBehind) -> bool:
        """A cap's comment often stood in all its places, so it counts only if it names a condition."""
        comment = self._evidence.comment(entry)
        if comment.is_lasting or comment.suggestion:
            return True
        # Whoever lifts a cap in one job of a file and not in the next has seen both.
        if not behind.new and entry.path in behind.raised_in:
            return True
        return comment.is_temporary and bool(behind.new)

    def _mirror_book(self, target: TrackedFile) -> RuleBook | None:
        """The rules of a list that has a `Mirror:` comment."""
        comments = map(self._evidence.comment, target.listing.entries)
        origin = next((comment.origin for comment in comments if comment.is_mirrored), None)
        sources = named_by(origin, self._snapshot.upstreams) if origin else []
        # A mirror of nothing would be emptied.
        if len(sources) != 1 or all(pin.constraint for pin in sources[0].listing.pins.values()):
            return None
        watch = replace(self._snapshot.watch, file=target.file, pins={"*": PinConfig("mirror")})
        return RuleBook(watch, sources)

    def _takes_additions(self, target: TrackedFile) -> bool:
        is_alone = all(other is target or other.file != target.file for other in self._snapshot.targets)
        return is_alone and not any(pin in self._evidence.elsewhere for pin in target.listing.pins.values())


def _is_worth_following(behind: LeftBehind, others: Sequence[LeftBehind]) -> bool:
    """A raise to a pre-release is an experiment, and one that another raise has overtaken is out of date."""
    old, new = value_of(behind.old).floor, value_of(behind.new).floor
    if old and new and new.is_prerelease and not old.is_prerelease:
        return False
    return not any(_is_lower(value_of(behind.new), value_of(other.new)) for other in others if other.new)


def _is_lower(ours: Value, theirs: Value) -> bool:
    """The floors decide, and where those are the same or one is missing, the ceilings."""
    if ours.floor and theirs.floor and ours.floor != theirs.floor:
        return ours.floor < theirs.floor
    if ours.ceiling is None or theirs.ceiling is None:
        return False
    return ours.ceiling != theirs.ceiling and ours.ceiling.is_subset(theirs.ceiling)

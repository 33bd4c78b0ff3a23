"""Which policy a pin has, and which `until` governs each of its lines."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from driftbot._config.schema import PinConfig, Until, Watch
from driftbot._pins.comments import Origin, is_loose_source, one_condition_each
from driftbot._pins.deliberate import Oldest
from driftbot._pins.entry import Entry
from driftbot._pins.pin import Pin
from driftbot._policy.different_caps import without_shared_until
from driftbot._policy.grounds import Ground, UntrackedSource
from driftbot._policy.rule import Rule
from driftbot._policy.tracked import TrackedFile, named_by
from driftbot._policy.until import NamelessUntil, WrittenUntil
from driftbot._util.fact import Why
from driftbot._util.globs import path_matcher
from driftbot._util.names import is_glob
from driftbot._util.records import replace

_KEPT_UNTIL = PinConfig("keep")


def rules_for(
    watch: Watch, targets: Sequence[TrackedFile], upstreams: Sequence[TrackedFile]
) -> dict[Pin, Rule]:
    """A rule for each pin, and for each package that a mirror lacks."""
    book = RuleBook(watch, upstreams)
    rules = {pin: book.rule(pin) for target in targets for pin in target.listing.pins.values()}
    rules |= without_shared_until(rules)
    # A pattern may find pins in other files, and those take no additions.
    own = [target for target in targets if target.file == watch.file]
    if len(own) == 1:
        rules |= book.rules_for_missing(own[0])
    return rules


class RuleBook:
    """A watch's `pins`, ready to be looked up. docs/config.md gives the order in which they count."""

    def __init__(self, watch: Watch, upstreams: Sequence[TrackedFile]) -> None:
        self._watch = watch
        self._upstreams = upstreams
        self._entries = {canonical_key(key): entry for key, entry in watch.pins.items()}
        self._globs = list(filter(is_glob, self._entries))
        self._is_for = {key: path_matcher(entry.files) for key, entry in self._entries.items() if entry.files}

    def rule(self, pin: Pin) -> Rule:
        if pin.is_ignored:
            return Rule("keep")
        origin = pin.annotations.source
        if origin and not self._watch.tracks(origin.repo, origin.file):
            origin = None
        entry = self._entry(pin, origin)
        if entry and self._spares(pin, entry):
            if not (origin or _is_temporary(pin)):
                return Rule("keep", spared=pin.deliberate)
            entry = None if origin else _KEPT_UNTIL
        if entry:
            sources = sources_of(entry, self._upstreams)
        elif origin:
            entry, sources = PinConfig("follow"), named_by(origin, self._upstreams)
        else:
            return Rule("report", unfollowed_source=_why_not_followed(pin))
        if entry.policy == "report":
            return Rule("report", reason=entry.reason)
        return Rule(
            entry.policy,
            tuple(sources),
            allow_downgrade=entry.allow_downgrade,
            drop=entry.drop,
            reason=entry.reason,
            until=tuple(_terms(pin, entry.until)),
            copied_from=origin,
            has_own_files=bool(entry.files),
            kept_by_config=entry.policy == "keep" and any(entry is own for own in self._entries.values()),
        )

    def has_entry_for(self, pin: Pin) -> bool:
        """Whether the config has a say in the pin, by name or by a glob."""
        keys = (key for key in self._entries if fnmatchcase(pin.package, key))
        return any(self._entry_under(key, pin) for key in keys)

    def rules_for_missing(self, target: TrackedFile) -> dict[Pin, Rule]:
        """Rules for the packages that only a mirror's source lists, each as a pin with no lines."""
        rules = {}
        mirrors = [entry for entry in self._entries.values() if entry.policy == "mirror"]
        for source in dict.fromkeys(s for entry in mirrors for s in sources_of(entry, self._upstreams)):
            for package, theirs in source.listing.pins.items():
                # A mirror that includes its own source has the package through that.
                included = target.listing.whole.pins.get(package)
                is_there = package in target.listing.pins or (included and not included.constraint)
                if not is_there and not theirs.constraint:
                    pin = Pin(package, (), target.listing.generators, home=target.file)
                    rule = self.rule(pin)
                    # A package that the config's `until` has dropped must not come back.
                    if rule.policy == "mirror" and rule.sources == (source,) and not rule.until:
                        rules[pin] = rule
        return rules

    def _entry(self, pin: Pin, origin: Origin | None) -> PinConfig | None:
        is_temporary = _is_temporary(pin)
        entry = self._entry_under(pin.package, pin)
        if entry is None and is_temporary and origin is None:
            return _KEPT_UNTIL
        for glob in self._globs:
            if entry is None and fnmatchcase(pin.package, glob):
                entry = self._entry_under(glob, pin)
        if entry and entry.policy == "mirror" and is_temporary and not entry.until:
            return replace(_KEPT_UNTIL, drop=entry.drop)
        return entry

    def _entry_under(self, key: str, pin: Pin) -> PinConfig | None:
        if key in self._is_for and not self._is_for[key](pin.place.path):
            return None
        return self._entries.get(key)

    def _spares(self, pin: Pin, entry: PinConfig) -> bool:
        """Whether the pin is there to differ, and the config does not point at it clearly enough."""
        why = pin.deliberate
        if why is None or (entry.policy in ("keep", "report") and not entry.until):
            return False
        if entry.policy == "align" or not isinstance(why, Oldest):
            return True
        if entry.until:
            # A tox.ini is named for all its lines, and a constraints-min.txt for just such ones.
            is_its_list = why.is_whole_file or pin.parts[0][0].section == self._watch.section
            return not (is_its_list and self._watch.file == pin.place.path)
        return not self._watch.file and entry is not self._entries.get(pin.package)


def _is_temporary(pin: Pin) -> bool:
    return bool(pin.annotations.until) or any(entry.has_nameless_until for entry in pin.entries)


def sources_of(entry: PinConfig, upstreams: Sequence[TrackedFile]) -> list[TrackedFile]:
    return [upstream for upstream in upstreams if not entry.source or upstream.matches(entry.source)]


def canonical_key(key: str) -> str:
    """A package name or glob as PEP 503 spells it. A dash inside a glob's brackets is a range."""
    return re.sub(r"[-_.]+(?![^\[]*\])", "-", key).lower()


def _why_not_followed(pin: Pin) -> Why | None:
    """What is wrong with its `Source:` comment, if it has one."""
    if origin := pin.annotations.source:
        return UntrackedSource(origin)
    if any(is_loose_source(line) for entry in pin.entries for line in entry.comments):
        return Ground.SOURCE_COMMENT_IS_PROSE
    return None


def _terms(pin: Pin, configured: Until | None) -> Iterator[WrittenUntil]:
    if configured:
        yield WrittenUntil(pin.entries, configured, pin.parts[0][0].annotations.until if pin.entries else ())
    elif any(entry.has_nameless_until for entry in pin.entries):
        yield WrittenUntil(pin.entries, fault=NamelessUntil(pin.package))
    else:
        for part in pin.parts:
            for comments, entries in _blocks(part):
                yield from _commented(comments, entries)


def _blocks(part: Sequence[Entry]) -> list[tuple[tuple[str, ...], list[Entry]]]:
    """Each block of `Until:` comments with the lines from there to the next. The first may have none."""
    blocks: list[tuple[tuple[str, ...], list[Entry]]] = [((), [])]
    for entry in part:
        if entry.annotations.until:
            blocks.append((entry.annotations.until, []))
        blocks[-1][1].append(entry)
    return blocks


def _commented(above: tuple[str, ...], entries: list[Entry]) -> Iterator[WrittenUntil]:
    """A line with an `Until:` at its end waits for that one as well as for those above."""
    plain = tuple(entry for entry in entries if not entry.inline_until)
    if above and plain:
        yield WrittenUntil(plain, comments=one_condition_each(above))
    for entry in entries:
        if entry.inline_until:
            yield WrittenUntil((entry,), comments=one_condition_each((*above, entry.inline_until.text)))

"""Which policy a pin has."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from driftbot._config.schema import PinConfig, Watch
from driftbot._pins.comments import Annotations, Origin
from driftbot._pins.pin import Pin
from driftbot._policy.rule import Rule
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Terms
from driftbot._util.names import is_glob


def rules_for(watch: Watch, targets: Sequence[Tracked], upstreams: Sequence[Tracked]) -> dict[Pin, Rule]:
    book = _RuleBook(watch, upstreams)
    return {
        pin: book.rule(pin, pin.annotations) for target in targets for pin in target.listing.pins.values()
    }


class _RuleBook:
    """A watch's `pins`, ready to be looked up. docs/policy.md gives the order in which they count."""

    def __init__(self, watch: Watch, upstreams: Sequence[Tracked]) -> None:
        self._watch = watch
        self._upstreams = upstreams
        self._entries = {_canonical(key): entry for key, entry in watch.pins.items()}
        self._globs = {key: entry for key, entry in self._entries.items() if is_glob(key)}

    def rule(self, pin: Pin, annotations: Annotations) -> Rule:
        origin = annotations.source if self._is_tracked(annotations.source) else None
        entry = self._entry(pin.package, annotations, origin)
        if entry:
            sources = [u for u in self._upstreams if not entry.source or u.matches(entry.source)]
        elif origin:
            entry, sources = PinConfig("follow"), self._named_by(origin)
        else:
            return Rule("report", reason=_untracked(annotations.source))
        if entry.policy == "report":
            return Rule("report", reason=entry.reason)
        until = (
            (Terms(pin.entries, entry.until, annotations.until),) if entry.until or annotations.until else ()
        )
        is_only_commented = annotations.until and not entry.until
        return Rule(
            entry.policy,
            tuple(sources),
            allow_downgrade=entry.allow_downgrade,
            remove=entry.drop == "remove",
            reason=entry.reason,
            until=until,
            copied_from=origin,
            without_comments=self.rule(pin, Annotations()) if is_only_commented else None,
        )

    def _entry(self, package: str, annotations: Annotations, origin: Origin | None) -> PinConfig | None:
        if package in self._entries:
            return self._entries[package]
        if annotations.until and origin is None:
            return PinConfig("keep")
        for glob, entry in self._globs.items():
            if fnmatchcase(package, glob):
                return entry
        return None

    def _is_tracked(self, origin: Origin | None) -> bool:
        if origin is None:
            return False
        return any(u.repo.is_named(origin.repo) and u.file == origin.file for u in self._watch.upstream)

    def _named_by(self, origin: Origin) -> list[Tracked]:
        """The branch that a `Source:` comment names if that is tracked, else its repository's branches."""
        files = [u for u in self._upstreams if u.repo.is_named(origin.repo) and u.file == origin.file]
        return [file for file in files if file.branch == origin.branch] or files


def _canonical(key: str) -> str:
    """A package name or glob as PEP 503 spells it. A dash inside a glob's brackets is a range."""
    return re.sub(r"[-_.]+(?![^\[]*\])", "-", key).lower()


def _untracked(origin: Origin | None) -> str | None:
    return f"its Source comment names {origin.repo} {origin.file}, which is not tracked" if origin else None


def untracked_names(watch: Watch, upstreams: Sequence[Tracked], own: Tracked) -> list[str]:
    """Faults in the config that show only once the lists of branches have been read."""
    tracked = ", ".join(upstream.where for upstream in upstreams)
    return [
        f"pins.{key} names {name}, which is not tracked; the tracked branches are: {tracked or 'none'}"
        for key, entry in watch.pins.items()
        for name in filter(None, (entry.source, *((entry.until and entry.until.branches) or ())))
        if not any(upstream.matches(name) for upstream in (*upstreams, own))
    ]

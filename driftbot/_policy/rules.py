"""Which policy a pin has."""

import re
from collections.abc import Sequence
from datetime import date
from fnmatch import fnmatchcase

from driftbot._config.schema import PinConfig, Until, Watch
from driftbot._names import PullRef, is_glob, pull_ref
from driftbot._policy.snapshot import Rule, Terms, Tracked
from driftbot._requirements.comments import Annotations
from driftbot._requirements.listing import Listing


def rules_for(watch: Watch, target: Listing, upstreams: Sequence[Tracked]) -> dict[str, Rule]:
    entries = {re.sub(r"[-_.]+(?![^\[]*\])", "-", key).lower(): entry for key, entry in watch.pins.items()}
    globs = {key: entry for key, entry in entries.items() if is_glob(key)}

    def rule(package: str, annotations: Annotations) -> Rule:
        origin = annotations.source
        named = origin and any(u.repo.is_named(origin.repo) and u.file == origin.file for u in watch.upstream)
        entry = entries.get(package)
        if entry is None and annotations.until and not named:
            entry = PinConfig("keep")
        entry = entry or next((e for glob, e in globs.items() if fnmatchcase(package, glob)), None)
        sources = [u for u in upstreams if not (entry and entry.source) or u.matches(entry.source)]
        if entry is None and origin and named:
            entry = PinConfig("follow")
            sources = [u for u in upstreams if u.repo.is_named(origin.repo) and u.file == origin.file]
            sources = [u for u in sources if u.branch == origin.branch] or sources
        if entry is None or entry.policy == "report":
            return Rule("report", reason=entry.reason if entry else _untracked(annotations))
        return Rule(
            entry.policy,
            tuple(sources),
            entry.allow_downgrade,
            entry.drop == "remove",
            entry.reason,
            _configured(entry.until) if entry.until else _commented(annotations),
            origin if named else None,
            rule(package, Annotations()) if annotations.until and not entry.until else None,
        )

    return {package: rule(package, pin.annotations) for package, pin in target.pins.items()}


def untracked_names(watch: Watch, upstreams: Sequence[Tracked], own: Tracked) -> list[str]:
    """Faults in the config that show only once the lists of branches have been read."""
    tracked = ", ".join(upstream.where for upstream in upstreams)
    return [
        f"pins.{key} names {name}, which is not tracked; the tracked branches are: {tracked or 'none'}"
        for key, entry in watch.pins.items()
        for name in filter(None, (entry.source, *((entry.until and entry.until.branches) or ())))
        if not any(upstream.matches(name) for upstream in (*upstreams, own))
    ]


def _untracked(annotations: Annotations) -> str | None:
    origin = annotations.source
    return f"its Source comment names {origin.repo} {origin.file}, which is not tracked" if origin else None


def _configured(until: Until) -> Terms:
    pull = pull_ref(until.pr or "")
    return Terms(
        pulls=(pull,) if pull else (),
        probe=until.probe,
        dates=(until.date,) if until.date else (),
        released=until.released,
        branches=tuple(until.branches or ()),
        comment=str(pull or until.date or "") or None,
    )


def _commented(annotations: Annotations) -> Terms | None:
    if not annotations.until:
        return None
    return Terms(
        pulls=tuple(item for item in annotations.until if isinstance(item, PullRef)),
        dates=tuple(item for item in annotations.until if isinstance(item, date)),
        unreadable=tuple(item for item in annotations.until if isinstance(item, str)),
    )

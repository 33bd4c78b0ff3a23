"""Faults in a config that show only once its sources have been read."""

from collections.abc import Iterator, Sequence

from driftbot._config.schema import Watch
from driftbot._policy.rule_book import sources_of
from driftbot._policy.tracked import TrackedFile


def config_faults(watch: Watch, upstreams: Sequence[TrackedFile], own: TrackedFile) -> list[str]:
    """The names of branches that are not tracked, and the mirrors whose source will not do."""
    faults = []
    for key, entry in watch.pins.items():
        asked = entry.until.branches if entry.until else None
        for name in filter(None, (entry.source, *(asked or ()))):
            if not any(upstream.matches(name) for upstream in (*upstreams, own)):
                tracked = ", ".join(upstream.where for upstream in upstreams) or "none"
                faults.append(
                    f"pins.{key} names {name}, which is not tracked; the tracked branches are: {tracked}"
                )
        if entry.policy == "mirror":
            faults += _mirror_faults(key, sources_of(entry, upstreams))
    return faults


def _mirror_faults(key: str, sources: Sequence[TrackedFile]) -> Iterator[str]:
    if len(sources) > 1:
        names = ", ".join(f"{source.where}:{source.file}" for source in sources)
        yield f"pins.{key} is a mirror, which needs one source; set its `source` to one of {names}"
    for source in sources:
        if all(pin.constraint for pin in source.listing.pins.values()):
            yield f"{source.where} {source.file} lists no requirement, and a mirror of it would be emptied"

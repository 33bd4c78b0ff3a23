"""Keeps a target apart from a source in its repository, where `files` or an include joins them."""

from collections.abc import Collection, Iterable, Sequence

from driftbot._config.schema import Watch
from driftbot._formats.listing import Listing, listing_of
from driftbot._pins.entry import Entry
from driftbot._policy.tracked import TrackedFile
from driftbot._util.records import replace
from driftbot._watcher.targets import Targets


def without_sources(targets: Targets, watch: Watch, upstreams: Sequence[TrackedFile]) -> Targets:
    """A source is never edited, whether `files` matches it or the target includes it."""
    sources = {path for upstream in upstreams if upstream.same_repo for path in upstream.listing.documents}
    # The watch's own file may hold the source in another section, or be included by it.
    sources.discard(watch.file)
    lists = [_without(listing, sources) for listing in targets.lists if listing.document.path not in sources]
    return Targets(lists, {path: cause for path, cause in targets.unreadable.items() if path not in sources})


def without_shared_lines(source: Listing, targets: Targets, watch: Watch) -> Listing:
    """The source, less the files that the watch's `file` includes too. Their lines need no copy."""
    own = [listing for listing in targets.lists if listing.document.path == watch.file]
    shared = {path for listing in own for path in listing.documents if path in source.documents}
    shared.discard(source.document.path)
    if not shared:
        return source
    entries = _entries_outside(source, shared)
    # A source that includes the target still lists whatever it leaves to the target.
    listed = {entry.line.package for entry in entries}
    for package, pin in source.pins.items():
        if package not in listed:
            entries += [entry for entry in pin.entries if entry.path == watch.file]
    return _part_of(source, source.documents, entries)


def _without(listing: Listing, paths: Collection[str]) -> Listing:
    kept = [path for path in listing.documents if path not in paths]
    if len(kept) == len(listing.documents):
        return listing
    return _part_of(listing, kept, _entries_outside(listing, paths))


def _entries_outside(listing: Listing, paths: Collection[str]) -> list[Entry]:
    return [entry for entry in listing.entries if entry.path not in paths]


def _part_of(listing: Listing, paths: Iterable[str], entries: Iterable[Entry]) -> Listing:
    part = listing_of({path: listing.documents[path] for path in paths}, entries, origin="")
    return replace(part, unread=listing.unread, with_includes=listing.whole)

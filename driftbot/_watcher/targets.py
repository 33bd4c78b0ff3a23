"""The lists that a watch looks after: those in its `file`, or in all that its `files` match."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from driftbot._config.schema import FromTarget, Watch
from driftbot._formats.listing import Listing, listing_of, load_listing
from driftbot._policy.tracked import Tracked
from driftbot._watcher.revisions import Revision


class Targets(NamedTuple):
    """What was found of a watch's files."""

    lists: Sequence[Listing] = ()
    unreadable: Mapping[str, str] = {}
    """The files that cannot be parsed: the cause, by path."""


def known_paths(watch: Watch) -> list[str]:
    """The target's files that the config names outright."""
    paths = [watch.file] if watch.file else []
    if isinstance(watch.python, FromTarget):
        paths.append(watch.python.file)
    if watch.install_check:
        paths += watch.install_check.files_installed_with
    return paths


def read_targets(watch: Watch, base: Revision) -> Targets:
    return Targets([load_listing(base.read, watch.file, base.label, watch.section, is_target=True)])


def read_companions(watch: Watch, base: Revision) -> list[Listing]:
    """The lists that are installed into the same environment as the watch's."""
    paths = watch.install_check.files_installed_with if watch.install_check else []
    return [load_listing(base.read, path, base.label, is_target=True) for path in paths]


def without_sources(targets: Targets, watch: Watch, upstreams: Sequence[Tracked]) -> Targets:
    """A source next door is never edited, whether `files` matches it or the target includes it."""
    sources = {path for upstream in upstreams if upstream.next_door for path in upstream.listing.documents}
    # The watch's own file may hold the source in another section, or be included by it.
    sources.discard(watch.file)
    lists = [_without(listing, sources) for listing in targets.lists if listing.document.path not in sources]
    return Targets(lists, {path: cause for path, cause in targets.unreadable.items() if path not in sources})


def _without(listing: Listing, paths: Collection[str]) -> Listing:
    if not any(path in paths for path in listing.documents):
        return listing
    documents = {path: document for path, document in listing.documents.items() if path not in paths}
    entries = [entry for pin in listing.pins.values() for entry in pin.entries if entry.path not in paths]
    own = listing_of(documents, entries, origin="")
    return replace(own, unread=listing.unread, with_includes=listing.whole)

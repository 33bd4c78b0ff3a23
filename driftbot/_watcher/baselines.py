"""Sources as they were at the commits in `Source:` comments."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from driftbot._config.repos import Repo
from driftbot._formats.listing import Listing, load_listing
from driftbot._git.checkout import Checkout
from driftbot._github import replies
from driftbot._pins.comments import Origin
from driftbot._pins.pin import Pin
from driftbot._policy.snapshot import Snapshot
from driftbot._session import Session
from driftbot._util.errors import BadFile, NoSuchCommit
from driftbot._util.names import is_branch
from driftbot._watcher.reader import ListingReader
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.sources.published_package import ReleaseRevision

_SHORT_ID = re.compile("[0-9a-f]{4,39}")


def read_baseline(
    remotes: Remotes, reader: ListingReader, checkout: Checkout | None, snapshot: Snapshot, origin: Origin
) -> Listing | None:
    """What the comment's file listed, in the sections that are tracked. None if there is no such list."""
    files = [upstream for upstream in snapshot.upstreams if upstream.is_named_by(origin)]
    if not files:
        return None
    load: Callable[[str | None], Listing]
    if isinstance(release := reader.revision_of(files[0]), ReleaseRevision):
        load = partial(load_listing, partial(release.read_at, origin.commit), origin.file, origin.repo)
    elif checkout and all(file.same_repo for file in files):
        load = partial(load_listing, partial(checkout.read_at, origin.commit), origin.file, origin.repo)
    elif name := _fetchable_name(remotes, snapshot, files[0].repo, origin):
        load = partial(reader.listing, remotes.tag_or_commit(files[0].repo, name), origin.file)
    else:
        return None
    lists = []
    for section in dict.fromkeys(file.listing.document.section for file in files):
        with suppress(NoSuchCommit, BadFile):
            lists.append(load(section))
    if not lists:
        return None
    pins: dict[str, Pin] = {}
    for listing in reversed(lists):
        pins |= listing.pins
    return Listing(lists[0].documents, pins)


def _fetchable_name(remotes: Remotes, snapshot: Snapshot, repo: Repo, origin: Origin) -> str | None:
    """The comment's tag or full commit. git cannot fetch a short id, so that is looked up."""
    if not _SHORT_ID.fullmatch(origin.commit):
        return origin.commit if is_branch(origin.commit) else None
    tracked = [upstream for upstream in snapshot.upstreams if upstream.repo == repo]
    for upstream in tracked:
        if upstream.commit.startswith(origin.commit):
            return upstream.commit
    tag = origin.branch
    if tag and is_branch(tag) and not any(upstream.branch == tag for upstream in tracked):
        with suppress(NoSuchCommit):
            if remotes.tag_or_commit(repo, tag).commit.startswith(origin.commit):
                return tag
    return _asked_of_the_api(remotes.session, snapshot, repo, origin.commit)


def _asked_of_the_api(session: Session, snapshot: Snapshot, repo: Repo, short_id: str) -> str | None:
    if not repo.slug:
        return None
    api = session.api(repo.slug, visitor_from=snapshot.watch.repo)
    ask = partial(api.find, f"/commits/{short_id}", replies.Sha)
    found = session.store.remember(("commit", repo.url, short_id), replies.Sha, ask)
    return found.sha if found and found.sha.startswith(short_id) else None

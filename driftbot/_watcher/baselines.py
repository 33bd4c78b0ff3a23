"""Sources as they were at the commits in `Source:` comments."""

from functools import partial

from driftbot._config.repos import Repo
from driftbot._formats.listing import Listing, load_listing
from driftbot._local.checkout import Checkout
from driftbot._pins.comments import Origin
from driftbot._policy.snapshot import Snapshot
from driftbot._remote import replies
from driftbot._remote.clone import NoSuchCommit
from driftbot._remote.session import Session
from driftbot._util.errors import BadFile
from driftbot._watcher.reader import Reader
from driftbot._watcher.remotes import Remotes

_FULL_LENGTH = 40


def read_baseline(
    remotes: Remotes, reader: Reader, checkout: Checkout | None, snapshot: Snapshot, origin: Origin
) -> Listing | None:
    """The list that the comment names; None if there is no such commit, or no such list in it."""
    files = [u for u in snapshot.upstreams if u.repo.is_named(origin.repo) and u.file == origin.file]
    if not files:
        return None
    repo, section = files[0].repo, files[0].listing.document.section
    try:
        if checkout and all(file.next_door for file in files):
            return load_listing(partial(checkout.read_at, origin.commit), origin.file, repo.name, section)
        if commit := _full_commit(remotes.session, snapshot, repo, origin.commit):
            return reader.listing(remotes.tag_or_commit(repo, commit), origin.file, section)
        return None
    except (NoSuchCommit, BadFile):
        return None


def _full_commit(session: Session, snapshot: Snapshot, repo: Repo, written: str) -> str | None:
    """git cannot fetch a short id, so one that is not a tracked revision's is looked up through the API."""
    if len(written) == _FULL_LENGTH:
        return written
    for upstream in snapshot.upstreams:
        if upstream.repo == repo and upstream.commit.startswith(written):
            return upstream.commit
    if not repo.slug:
        return None
    api = session.api(repo.slug, visitor_from=snapshot.watch.repo)
    ask = partial(api.find, f"/commits/{written}", replies.Sha)
    found = session.store.remember(("commit", repo.url, written), replies.Sha, ask)
    return found.sha if found and found.sha.startswith(written) else None

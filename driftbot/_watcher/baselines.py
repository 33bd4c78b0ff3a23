"""Sources as they were at the commits in `Source:` comments."""

from functools import partial

from driftbot._config.repos import Repo
from driftbot._formats.listing import Listing
from driftbot._pins.comments import Origin
from driftbot._policy.snapshot import Snapshot
from driftbot._remote import replies
from driftbot._remote.clone import NoSuchCommit, NotAFile
from driftbot._remote.session import Session
from driftbot._util.errors import BadFile
from driftbot._watcher.reader import Reader
from driftbot._watcher.remotes import Remotes

_FULL_LENGTH = 40


def read_baseline(remotes: Remotes, reader: Reader, snapshot: Snapshot, origin: Origin) -> Listing | None:
    """The list that the comment names; None if there is no such commit, or no such list in it."""
    upstream = next(
        u for u in snapshot.watch.upstream if u.repo.is_named(origin.repo) and u.file == origin.file
    )
    commit = _full_commit(remotes.session, snapshot, upstream.repo, origin.commit)
    if commit is None:
        return None
    try:
        return reader.read(remotes.commit(upstream.repo, commit), upstream.file, upstream.section).listing
    except (NoSuchCommit, NotAFile, BadFile):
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

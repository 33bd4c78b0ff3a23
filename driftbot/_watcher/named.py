"""Reads a file at a revision that a person names on the command line."""

from contextlib import suppress

from driftbot._config.repos import Repo
from driftbot._git.refs import GitRef, RefKind
from driftbot._policy.tracked import TrackedFile
from driftbot._session import Session
from driftbot._util.errors import NoSuchCommit
from driftbot._watcher.reader import ListingReader
from driftbot._watcher.remotes import Remotes
from driftbot._watcher.revisions import RemoteRevision


def find_named(session: Session, repo: Repo, name: str, *, tag_first: bool = False) -> RemoteRevision:
    """The commit with this full id, or else the branch or tag of this name."""
    remotes = Remotes(session)
    fixed = remotes.tag_or_commit(repo, name)
    if fixed.ref.kind is RefKind.COMMIT:
        return fixed
    branch = GitRef(RefKind.BRANCH, name)
    for ref in (fixed.ref, branch) if tag_first else (branch, fixed.ref):
        with suppress(NoSuchCommit):
            session.clone(repo).commit(ref)
            return remotes.at(repo, ref)
    raise NoSuchCommit(f"cannot read {repo}@{name}: there is no such branch or tag")


def read_named(
    session: Session, repo: Repo, name: str, file: str, section: str | None = None, *, tag_first: bool = False
) -> TrackedFile:
    revision = find_named(session, repo, name, tag_first=tag_first)
    reader = ListingReader()
    return reader.track(revision, reader.listing(revision, file, section))

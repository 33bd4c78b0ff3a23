"""Reads a file at a revision that a person names on the command line."""

from driftbot._config.repos import Repo
from driftbot._policy.tracked import Tracked
from driftbot._remote.session import Session
from driftbot._watcher.reader import Reader
from driftbot._watcher.remotes import Remotes


def read_named(session: Session, repo: Repo, name: str, file: str, section: str | None = None) -> Tracked:
    """The file at the branch of this name."""
    return Reader().read(Remotes(session).branch(repo, name), file, section)

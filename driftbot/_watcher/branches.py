"""Reads a file on a branch that is named outright."""

from driftbot._config.repos import Repo
from driftbot._policy.tracked import Tracked
from driftbot._remote.session import Session
from driftbot._watcher.named import read_named


class Branches:
    """`read_named` for one session."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def read(self, repo: Repo, branch: str, file: str, section: str | None) -> Tracked:
        return read_named(self._session, repo, branch, file, section)

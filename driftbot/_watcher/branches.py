"""Tracked branches and their files, each fetched and parsed once however many watches share it."""

import contextlib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from driftbot._config.repos import Repo
from driftbot._config.schema import Config
from driftbot._formats.listing import load_listing
from driftbot._policy.tracked import Tracked
from driftbot._remote.session import Session, side_by_side
from driftbot._util import limits, log
from driftbot._util.errors import DriftbotError, ReadError
from driftbot._util.names import is_branch, is_glob, natural


class Want(NamedTuple):
    repo: Repo
    patterns: tuple[str, ...]
    paths: tuple[str, ...]


class Branches:
    def __init__(self, session: Session, config: Config | None = None) -> None:
        self._session = session
        self._config = config
        self._read: dict[object, Tracked | ReadError] = {}
        self._matches: dict[tuple[Repo, str], list[str]] = {}

    def prefetch(self, wants: Iterable[Want]) -> None:
        """Repositories side by side, one fetch of refs for each. Faults show when a branch is read."""
        by_repo: dict[Repo, dict[Want, None]] = {}
        for want in wants:
            by_repo.setdefault(want.repo, {})[want] = None
        self._session.progress(f"reading {', '.join(map(str, list(by_repo)[:4]))}")
        side_by_side(lambda repo: self._prefetch(repo, by_repo[repo]), by_repo)

    def _prefetch(self, repo: Repo, wants: Iterable[Want]) -> None:
        clone = self._session.clone(repo)
        paths: dict[str, list[str]] = {}
        for want in wants:
            with contextlib.suppress(DriftbotError):
                for branch in self.named(repo, want.patterns):
                    paths.setdefault(branch, []).extend(want.paths)
        files = []
        with contextlib.suppress(DriftbotError):
            clone.fetch(paths)
        for branch, wanted in paths.items():
            with contextlib.suppress(DriftbotError):
                files += [(clone.head(branch), path) for path in wanted]
        clone.load(files)

    def named(self, repo: Repo, patterns: Sequence[str]) -> list[str]:
        """The branches that a list of names and globs stands for."""
        found = (
            name
            for pattern in patterns
            for name in (self._glob(repo, pattern) if is_glob(pattern) else [pattern])
        )
        names = list(dict.fromkeys(found))
        if len(names) > limits.BRANCHES:
            raise ReadError(
                f"{repo}: {len(names)} branches match, and one list may have {limits.BRANCHES} at most"
            )
        return names

    def _glob(self, repo: Repo, pattern: str) -> list[str]:
        if (repo, pattern) not in self._matches:
            names = (name for name in self._session.clone(repo).branches() if fnmatchcase(name, pattern))
            usable = (
                n
                for n in names
                if is_branch(n) and not (self._config and self._config.is_own_branch(repo, n))
            )
            self._matches[repo, pattern] = sorted(usable, key=natural)
        if not self._matches[repo, pattern]:
            raise ReadError(f"no branch matches {repo}@{pattern}; correct the list of branches")
        return self._matches[repo, pattern]

    def read(
        self, repo: Repo, branch: str, file: str, section: str | None, commit: str | None = None
    ) -> Tracked:
        """The file at the branch's head, or at `commit`."""
        key = repo, repo.name, branch, file, section, commit
        if key not in self._read:
            clone = self._session.clone(repo)
            try:
                commit = commit or clone.head(branch)
                listing = load_listing(partial(clone.read, commit), file, f"{repo}@{branch}", section)
                log.debug("parsed", repo=repo, branch=branch, file=file)
                self._read[key] = Tracked(repo, branch, commit, file, listing)
            except ReadError as error:
                self._read[key] = error
        if isinstance(found := self._read[key], ReadError):
            raise type(found)(str(found))
        return found

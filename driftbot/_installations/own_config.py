"""A repository's own config: where it is, and what it may not say."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftbot._config.load import parse_config
from driftbot._config.repos import Repo
from driftbot._config.schema import DEFAULT_BRANCH, Config, FromTarget, Watch
from driftbot._git.clone import Clone, NotAFile
from driftbot._installations.confined_session import ConfinedSession
from driftbot._util import limits
from driftbot._util.errors import NoSuchCommit, UsageError
from driftbot._util.names import is_glob
from driftbot._watcher.config_source import DEFAULT_PATHS

_OWN = "a repository's own config"


class ConfigFile(NamedTuple):
    """A config as it stands on the default branch."""

    path: str
    data: bytes


def read_own_config(clone: Clone, commit: str) -> ConfigFile | None:
    paths = [path.as_posix() for path in DEFAULT_PATHS]
    clone.load((commit, path) for path in paths)
    for path in paths:
        try:
            data = clone.read(commit, path)
        except NotAFile:
            raise UsageError(f"{path} is a symlink or a folder, or is far too large") from None
        if data is not None:
            return ConfigFile(path, data)
    return None


def parse_own_config(file: ConfigFile, home: Repo, server_url: str) -> Config:
    """Raises `UsageError`, in words that are for the repository's owners."""
    if len(file.data) > limits.OWN_CONFIG_BYTES:
        raise UsageError(f"{file.path}: {_OWN} may have {limits.OWN_CONFIG_BYTES:,} bytes at most")
    config = parse_config(file.data, file.path, server_url, None, lambda: home)
    if config.installations:
        raise UsageError(f"{file.path}: installations is for the server's config; delete it here")
    for watch in config.watch:
        for fault in _overreach(watch, home):
            raise UsageError(f"{file.path}: watch {watch.name!r}: {fault}")
    return config


def _overreach(watch: Watch, home: Repo) -> Iterator[str]:
    if watch.repo != home:
        yield f"repo is {watch.repo}, but {_OWN} can write only to that repository; write {home}"
    for upstream in watch.upstream:
        if not (upstream.package or watch.repo_of(upstream).slug):
            yield f"an upstream is {upstream.repo}, but {_OWN} can read no other host; write owner/repo"
    check = watch.install_check
    if check and (check.index_url or check.extra_index_urls):
        yield f"{_OWN} cannot name an index; delete index_url and extra_index_urls"
    if watch.lock.build:
        yield f"{_OWN} cannot set lock.build; delete it"


def missing_things(session: ConfinedSession, file: ConfigFile, watches: Sequence[Watch]) -> Iterator[str]:
    """What the config names and is not there. Of all that makes a run fail, its owners can mend this."""
    for watch in watches:
        where = f"{file.path}: watch {watch.name!r}"
        for fault in _missing_in(session, watch.repo, watch.branches, watch.file):
            yield f"{where}: {fault}"
        for upstream in watch.upstream:
            if upstream.package:
                continue
            branches = upstream.branches
            if isinstance(branches, FromTarget):
                branches = []
            elif upstream.is_same_repo and not (branches or upstream.ref):
                branches = watch.branches
            for fault in _missing_in(session, watch.repo_of(upstream), branches, upstream.file):
                yield f"{where}: {fault}"


def _missing_in(session: ConfinedSession, repo: Repo, branches: Sequence[str], path: str) -> Iterator[str]:
    if not session.may_read(repo):
        yield f"there is no public repository {repo}, and {_OWN} can read no other"
        return
    clone = session.clone(repo)
    for branch in branches:
        name = clone.default_branch() if branch == DEFAULT_BRANCH else branch
        if name is None or is_glob(name):
            continue
        try:
            commit = clone.head(name)
        except NoSuchCommit:
            yield f"{repo} has no branch {name}"
            continue
        if path and path not in clone.paths(commit):
            yield f"{repo}@{name} has no file {path}"

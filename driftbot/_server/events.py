"""Which watches an event concerns. Nothing else is ever taken from a payload."""

from collections.abc import Callable, Collection

import msgspec
from msgspec import Struct

from driftbot._config.schema import Config, Upstream, Watch
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._util.names import is_among
from driftbot._watcher.config_source import Address

EVERY_WATCH = "*"


class _Named(Struct):
    full_name: str = ""
    login: str = ""
    name: str = ""


class _Side(Struct):
    ref: str
    repo: _Named | None = None


class _Pull(Struct):
    head: _Side
    base: _Side


class _Push(Struct):
    ref: str
    repository: _Named
    created: bool = False


class _PullEvent(Struct):
    action: str
    pull_request: _Pull
    repository: _Named
    label: _Named | None = None


class _Installation(Struct):
    account: _Named | None = None


class _InstallationEvent(Struct):
    installation: _Installation


def concerned(
    event: str,
    payload: bytes,
    config: Config,
    home: Address | None,
    tracked: Callable[[str], Collection[str] | None],
) -> list[str]:
    """`home` is where the config itself lives; `tracked` gives the branches that a watch last read.

    Raises msgspec.DecodeError if the payload is not a JSON object.
    """
    try:
        if event == "push":
            return _pushed(msgspec.json.decode(payload, type=_Push), config, home, tracked)
        if event == "pull_request":
            return _pull_changed(msgspec.json.decode(payload, type=_PullEvent), config)
        if event in ("installation", "installation_repositories"):
            return _installed(msgspec.json.decode(payload, type=_InstallationEvent), config)
    except msgspec.ValidationError:
        pass  # sound JSON of a shape that we have no use for is no fault of the sender's
    msgspec.json.decode(payload, type=_Nothing)
    return []


class _Nothing(Struct):
    pass


def _pushed(
    push: _Push, config: Config, home: Address | None, tracked: Callable[[str], Collection[str] | None]
) -> list[str]:
    """The list of commits plays no part: it may be cut short, and says nothing of a force push."""
    name, branch = push.repository.full_name, push.ref.removeprefix("refs/heads/")
    if branch == push.ref:
        return []
    if home and home.repo.is_named(name) and home.branch == branch:
        return [EVERY_WATCH]
    target = next((watch.repo for watch in config.watch if watch.repo.is_named(name)), None)
    if target and config.is_own_branch(target, branch):
        return []

    def tracks(watch: Watch, upstream: Upstream) -> bool:
        if isinstance(upstream.branches, list):
            return is_among(branch, upstream.branches)
        known = tracked(watch.name)
        return known is None or push.created or f"{upstream.repo}@{branch}" in known

    return [
        watch.name
        for watch in config.watch
        if (watch.repo.is_named(name) and is_among(branch, watch.branches))
        or any(upstream.repo.is_named(name) and tracks(watch, upstream) for upstream in watch.upstream)
    ]


def _pull_changed(event: _PullEvent, config: Config) -> list[str]:
    pull, name = event.pull_request, event.repository.full_name
    retry = (
        event.action in ("labeled", "unlabeled") and event.label and event.label.name.lower() == RETRY_LABEL
    )
    if not (retry or event.action in ("closed", "reopened")) or (
        pull.head.repo and pull.head.repo.full_name != name
    ):
        return []
    return [
        w.name for w in config.watch if w.repo.is_named(name) and w.branch_for(pull.base.ref) == pull.head.ref
    ]


def _installed(event: _InstallationEvent, config: Config) -> list[str]:
    """An installation on all of an account's repositories does not list them, so the account decides."""
    account = event.installation.account
    owner = f"{account.login.lower()}/" if account and account.login else ""
    return [
        watch.name
        for watch in config.watch
        if any(
            repo.name.lower().startswith(owner) for repo in (watch.repo, *(u.repo for u in watch.upstream))
        )
    ]

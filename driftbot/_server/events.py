"""Which watches an event concerns. Nothing else is ever taken from a payload."""

from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase

import msgspec
from msgspec.json import decode

from driftbot._config.schema import DEFAULT_BRANCH, Config, Ref, Upstream, Watch
from driftbot._github.actions import FAILED_CONCLUSIONS
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._server import payloads
from driftbot._util.names import is_among
from driftbot._watcher.config_source import Address

EVERY_WATCH = "*"

LastRead = Callable[[str], Collection[str] | None]
"""Gives each `owner/repo@branch` that a watch read in its last run, or None unless that went well."""


def concerned(
    event: str, payload: bytes, config: Config, home: Address | None, last_read: LastRead
) -> list[str]:
    """`home` is where the config itself lives. Raises msgspec.DecodeError unless the payload is an object."""
    try:
        match event:
            case "push":
                return _pushed(decode(payload, type=payloads.Push), config, home, last_read)
            case "pull_request":
                return _pull_changed(decode(payload, type=payloads.PullEvent), config)
            case "check_run":
                return _check_run_changed(decode(payload, type=payloads.CheckRunEvent), config)
            case "check_suite":
                return _check_suite_changed(decode(payload, type=payloads.CheckSuiteEvent), config)
            case "status":
                return _status_changed(decode(payload, type=payloads.StatusEvent), config)
            case "installation" | "installation_repositories":
                return _installed(decode(payload, type=payloads.InstallationEvent), config)
    except msgspec.ValidationError:
        pass  # Sound JSON of a shape that we have no use for is no fault of the sender's.
    decode(payload, type=payloads.AnyObject)
    return []


def _pushed(push: payloads.Push, config: Config, home: Address | None, last_read: LastRead) -> list[str]:
    """The list of commits and their files plays no part: it may be cut short, and misses a force push.

    So any push to a base counts, whether it moves a pin, a submodule, a ref's file or a source's file.
    """
    repo = push.repository.full_name
    if push.ref.startswith("refs/tags/"):
        tag = push.ref.removeprefix("refs/tags/")
        return [
            watch.name
            for watch in config.watch
            if any(_may_follow_tag(upstream, tag) for upstream in _upstreams_in(repo, watch))
        ]
    if not push.ref.startswith("refs/heads/"):
        return []
    branch = push.ref.removeprefix("refs/heads/")
    if home and home.repo.is_named(repo) and home.branch == branch:
        return [EVERY_WATCH]
    target = next((watch.repo for watch in config.watch if watch.repo.is_named(repo)), None)
    if target and config.is_own_branch(target, branch):
        return []
    return [watch.name for watch in config.watch if _reads_branch(watch, push, branch, last_read)]


def _upstreams_in(repo: str, watch: Watch) -> list[Upstream]:
    return [upstream for upstream in watch.upstream if watch.repo_of(upstream).is_named(repo)]


def _may_follow_tag(upstream: Upstream, tag: str) -> bool:
    match upstream.ref:
        case str(name):
            return tag == name
        case Ref(latest=str(glob)):
            return fnmatchcase(tag, glob)
        case Ref(file=str(), format=template):
            # The target may name a tag before upstream has pushed it.
            return fnmatchcase(tag, template.replace("{}", "*"))
    return False


def _is_base(watch: Watch, repo: payloads.Named, branch: str) -> bool:
    is_default = DEFAULT_BRANCH in watch.branches and branch == repo.default_branch
    return watch.repo.is_named(repo.full_name) and (is_default or is_among(branch, watch.branches))


def _reads_branch(watch: Watch, push: payloads.Push, branch: str, last_read: LastRead) -> bool:
    repo = push.repository.full_name
    if _is_base(watch, push.repository, branch):
        return True
    for upstream in _upstreams_in(repo, watch):
        if isinstance(upstream.branches, list):
            if is_among(branch, upstream.branches):
                return True
        else:
            # The target's file lists the branches, and may have a glob that a new one matches.
            known = last_read(watch.name)
            if known is None or push.created or f"{watch.repo_of(upstream)}@{branch}" in known:
                return True
    return False


def _pull_changed(event: payloads.PullEvent, config: Config) -> list[str]:
    pull, repo = event.pull_request, event.repository.full_name
    is_from_a_fork = pull.head.repo is not None and pull.head.repo.full_name != repo
    if is_from_a_fork or not _changes_a_refusal(event):
        return []
    return [
        watch.name
        for watch in config.watch
        if watch.repo.is_named(repo) and is_among(pull.head.ref, watch.branch_globs(pull.base.ref))
    ]


def _changes_a_refusal(event: payloads.PullEvent) -> bool:
    if event.action in ("labeled", "unlabeled"):
        return event.label is not None and event.label.name.lower() == RETRY_LABEL
    return event.action in ("closed", "reopened")


def _check_run_changed(event: payloads.CheckRunEvent, config: Config) -> list[str]:
    if event.action != "completed":
        return []
    return _with_a_draft_on(event.repository, event.check_run.check_suite.branches, config)


def _check_suite_changed(event: payloads.CheckSuiteEvent, config: Config) -> list[str]:
    if event.action != "completed":
        return []
    names = _with_a_draft_on(event.repository, event.check_suite.branches, config)
    if event.check_suite.conclusion in FAILED_CONCLUSIONS:
        branch = event.check_suite.head_branch or ""
        names += [w.name for w in config.watch if w.breakage and _is_base(w, event.repository, branch)]
    return names


def _status_changed(event: payloads.StatusEvent, config: Config) -> list[str]:
    if event.state == "pending":
        return []
    return _with_a_draft_on(event.repository, [branch.name for branch in event.branches], config)


def _with_a_draft_on(repo: payloads.Named, branches: Sequence[str], config: Config) -> list[str]:
    """The watches that have a draft on one of these branches. The run reads the checks itself."""
    names = []
    for watch in config.watch:
        if watch.repo.is_named(repo.full_name):
            drafts = [glob for base in watch.base_globs for glob in watch.draft_globs(base)]
            if any(is_among(branch, drafts) for branch in branches):
                names.append(watch.name)
    return names


def _installed(event: payloads.InstallationEvent, config: Config) -> list[str]:
    """An installation on all of an account's repositories does not list them, so the account decides."""
    account = event.installation.account
    owner = f"{account.login.lower()}/" if account and account.login else ""
    names = []
    for watch in config.watch:
        repos = [watch.repo, *(watch.repo_of(upstream) for upstream in watch.upstream)]
        if any(repo.name.lower().startswith(owner) for repo in repos):
            names.append(watch.name)
    return names

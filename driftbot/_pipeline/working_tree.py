"""Which watches, on which base branch, a working tree stands for."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from driftbot._config.schema import DEFAULT_BRANCH, Watch
from driftbot._git.checkout import Checkout
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._util.names import is_among, is_branch, is_glob
from driftbot._util.records import replace
from driftbot._watcher.watcher import WorkingTree


def working_tree(
    folder: Path, watches: Sequence[Watch], base: str | None, timeout: float
) -> tuple[list[Watch], WorkingTree]:
    """The watches that the folder can stand for, and the folder as their target."""
    checkout = Checkout(folder, timeout)
    if len({watch.repo for watch in watches}) > 1:
        # One repository's edits must never land in another's files.
        urls = [checkout.root.as_uri(), *checkout.remotes().values()]
        watches = [watch for watch in watches if _ending(watch.repo.url) in map(_ending, urls)]
        if len({watch.repo for watch in watches}) != 1:
            raise UsageError(
                f"the config has several targets, and {folder}'s remotes do not pick one; give --watch"
            )
    if base is not None and not is_branch(base):
        raise UsageError(f"--base {base!r} is no branch name")
    named = [_with_named_default(watch, checkout) for watch in watches]
    bases = _bases(named, base, os.environ.get("GITHUB_BASE_REF"), checkout)
    return [watch for watch in watches if watch.name in bases], WorkingTree(checkout, bases)


def _with_named_default(watch: Watch, checkout: Checkout) -> Watch:
    """The remote is not asked for its default branch, since a checkout must be planned offline too."""
    if DEFAULT_BRANCH not in watch.branches:
        return watch
    default = checkout.default_branch() or checkout.branch() or "main"
    return replace(watch, branches=[default if name == DEFAULT_BRANCH else name for name in watch.branches])


def _ending(url: str) -> list[str]:
    return re.split("[/:]", url.lower().rstrip("/").removesuffix(".git"))[-2:]


def _bases(
    watches: Sequence[Watch], given: str | None, aimed_at: str | None, checkout: Checkout
) -> dict[str, str]:
    """A checkout stands for one base, and one branch's edits must never land in another's files.

    `aimed_at` is the base of the pull request that is being checked.
    """
    lists = {frozenset(watch.branches) for watch in watches}
    first, *others = frozenset().union(*lists)
    if not (given or others or is_glob(first)):
        return {watch.name: first for watch in watches}
    base = given or aimed_at or checkout.branch() or ""
    covering = [w for w in watches if base and is_among(base, w.branches)]
    if covering or (given and len(lists) == 1):
        return {watch.name: base for watch in covering or watches}
    if aimed_at and not given:
        log.warning("no watch has this base branch, so there is nothing to plan", base=base)
        return {}
    if given:
        raise UsageError(f"no watch has the base branch {given}; correct --base, or give --watch too")
    raise UsageError("the config has several base branches, and the checkout is on none of them; give --base")

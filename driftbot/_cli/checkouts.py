"""Which watches, on which base branch, a working tree stands for."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from driftbot._config.schema import Watch
from driftbot._errors import UsageError
from driftbot._names import is_branch, is_glob
from driftbot._remote.checkout import Checkout
from driftbot._watcher.watcher import WorkingTree


def working_tree(
    folder: Path, watches: Sequence[Watch], base: str | None, timeout: float
) -> tuple[list[Watch], WorkingTree]:
    checkout = Checkout(folder, timeout)
    if len({watch.repo for watch in watches}) > 1:
        # One repository's edits must never land in another's files.
        urls = [checkout.root.as_uri(), *checkout.remotes().values()]
        watches = [watch for watch in watches if _ending(watch.repo.url) in map(_ending, urls)]
        if len({watch.repo for watch in watches}) != 1:
            raise UsageError(
                f"the config has several targets, and {folder}'s remotes do not pick one; give --watch"
            )
    return list(watches), WorkingTree(
        checkout, {watch.name: _base(watch, base, checkout) for watch in watches}
    )


def _ending(url: str) -> list[str]:
    return re.split("[/:]", url.lower().rstrip("/").removesuffix(".git"))[-2:]


def _base(watch: Watch, given: str | None, checkout: Checkout) -> str:
    if given is not None and not is_branch(given):
        raise UsageError(f"--base {given!r} is no branch name")
    if given or (len(watch.branches) == 1 and not is_glob(watch.branches[0])):
        return given or watch.branches[0]
    for name in filter(None, (os.environ.get("GITHUB_BASE_REF"), checkout.branch())):
        if any(fnmatchcase(name, pattern) for pattern in watch.branches):
            return name
    raise UsageError(
        f"watch {watch.name!r} has several base branches, and the checkout is on none of them; give --base"
    )

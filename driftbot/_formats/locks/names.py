"""Which of a repository's files may be locks, by their names alone."""

import re
from collections.abc import Collection

from driftbot._formats.locks.readers import is_lock

_LIKE_A_LIST = re.compile(r"(?i)requirement|constraint|(?<![a-z])(?:reqs?|deps|locks?|pins)(?![a-z])")
_OTHER_KINDS = ("pixi.lock", "conda-lock.yml", "conda-lock.yaml")


def possible_locks(paths: Collection[str]) -> set[str]:
    return {path for path in paths if _may_be_a_lock(path, paths)}


def _may_be_a_lock(path: str, paths: Collection[str]) -> bool:
    stem, _, suffix = path.rpartition(".")
    if suffix in ("txt", "lock") and (f"{stem}.in" in paths or _LIKE_A_LIST.search(stem)):
        return True
    return is_lock(path) or path.endswith(_OTHER_KINDS)

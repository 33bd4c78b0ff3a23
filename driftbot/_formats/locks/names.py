"""Which of a repository's files may be locks, without loading what reads them."""

import posixpath
import re
from collections.abc import Collection

LOCK_NAMES = {
    "uv": r"uv\.lock|[^/]+\.py\.lock",
    "poetry": r"poetry\.lock",
    "pdm": r"pdm(?:[.-][^/]+)?\.lock",
    "pipenv": r"Pipfile\.lock",
    "standard": r"pylock(?:\.[^./]+)?\.toml",
}
"""The kinds that `readers.py` reads."""

_LIKE_A_LIST = re.compile(r"(?i)requirement|constraint|(?<![a-z])(?:reqs?|deps|locks?|pins)(?![a-z])")
_TOOLS_MARK = rb"generated|pip-compile| -r \S+\.in"
_OTHER_KINDS = ("pixi.lock", "conda-lock.yml", "conda-lock.yaml")


def kind_of_lock(path: str) -> str | None:
    if not path.endswith((".lock", ".toml")):
        return None
    name = posixpath.basename(path)
    return next((kind for kind, pattern in LOCK_NAMES.items() if re.fullmatch(pattern, name)), None)


def is_lock(path: str) -> bool:
    return kind_of_lock(path) is not None


def possible_locks(paths: Collection[str]) -> set[str]:
    return {path for path in paths if _may_be_a_lock(path, paths)}


def _may_be_a_lock(path: str, paths: Collection[str]) -> bool:
    stem, _, suffix = path.rpartition(".")
    if suffix in ("txt", "lock") and (f"{stem}.in" in paths or _LIKE_A_LIST.search(stem)):
        return True
    return is_lock(path) or path.endswith(_OTHER_KINDS)


def may_be_made_by_a_tool(path: str, data: bytes) -> bool:
    """A `.txt` file is a lock only if its header or its annotations say so."""
    return not path.endswith(".txt") or re.search(_TOOLS_MARK, data.replace(b"\0", b"")) is not None

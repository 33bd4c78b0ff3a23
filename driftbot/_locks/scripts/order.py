"""The settings that driftbot hands to a lock script, and the messages by which it fails."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

NEEDS_BUILD = "driftbot does not build"
NO_SOLUTION = "No solution found when resolving"
"""uv's own words. The scripts use them too."""
UNKNOWN_VERSION = "99999.0.99999"
"""It stands for a version that only a build would tell, and meets any floor. No lock may record it."""


@dataclass(frozen=True)
class Order:
    """One renewal. `LockJob` explains `upgrades` and `hidden`."""

    lock: str
    upgrades: list[str]
    hidden: dict[str, list[str]]
    versions: dict[str, str]
    """The version of each package that is locked, and of the repository's own projects."""
    may_build: bool
    python: str = ""
    """The full version to lock for, where the tool would take that of the Python which runs it."""
    executable: str = ""
    """The path that python_for_uv.py gives as its own."""
    confined_to: str = ""
    """If it is set, what is required by address or path must be a folder in this one."""


def read_order() -> Order:
    return Order(**json.loads(Path(sys.argv[1]).read_text()))


def give_up(words: str) -> NoReturn:
    """End at once, from any thread. A tool would catch an exception, and carry on with a wrong answer."""
    os.write(2, f"\n{words}\n".encode(errors="replace"))
    os._exit(1)


def check_direct(order: Order, package: str, path: str | Path | None) -> None:
    """For a package that is not required from an index. `path` is None if it is required by address.

    The repository's own files have been checked by now. This is for what other packages require.
    """
    if not order.confined_to:
        return
    if path is None or not (Path(path).resolve().is_relative_to(order.confined_to) and Path(path).is_dir()):
        give_up(f"error: {package} is required from outside the repository and its package index")

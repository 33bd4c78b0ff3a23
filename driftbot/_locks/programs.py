"""Fetches the release of a lock tool that a lock needs into the cache."""

import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from driftbot._local.process_lock import locked
from driftbot._local.programs import shipped_uv
from driftbot._locks.errors import CannotRenew, NoSolution
from driftbot._locks.scratch import Machine
from driftbot._util import log
from driftbot._util.digest import digest
from driftbot._util.records import replace
from driftbot._util.safe_text import without_password


class ToolRelease(NamedTuple):
    """A tool to fetch."""

    requirement: str
    as_of: str = ""
    """A day. If it is set, the tool's libraries are those that were newest then."""


def fetched(release: ToolRelease, machine: Machine) -> Path:
    """The folder that holds the tool and its libraries. Only wheels are taken, so no build runs."""
    name = re.split(r"\W", release.requirement)[0]
    cache = machine.common_cache or machine.cache
    folder = cache / "lock-tools" / f"{name}-{digest(*release, sys.implementation.cache_tag)[:12]}"
    with locked(cache, f"fetching {release.requirement}"):
        if not folder.exists():
            log.info("fetching a lock tool", tool=release.requirement)
            _install(release, folder, replace(machine, whole_repository=None))
    return folder


def _install(release: ToolRelease, folder: Path, machine: Machine) -> None:
    unfinished = folder.with_name(f"{folder.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    command = [shipped_uv(), "pip", "install", release.requirement, f"--target={unfinished}"]
    command += ["--no-build", "--no-config", "--no-cache", f"--python={sys.executable}"]
    command.append(f"--default-index={without_password(machine.index_urls[0])}")
    if release.as_of:
        command.append(f"--exclude-newer={release.as_of}")
    try:
        with machine.scratch(f"fetching {release.requirement}", {}) as scratch:
            scratch.run(command, "", {})
    except NoSolution as error:
        if not release.as_of:
            # What uv cannot solve here is no fault of the project's.
            raise CannotRenew(error.why) from None
        # The index may give no upload times, or that day's libraries no wheels for this Python.
        _install(ToolRelease(release.requirement), folder, machine)
    else:
        unfinished.rename(folder)

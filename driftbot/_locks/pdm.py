"""pdm.lock, and the further locks of a PDM project."""

import re
import shlex
from collections.abc import Sequence

from driftbot._formats.listing import Read
from driftbot._formats.locks.packages import LockedPackage
from driftbot._locks import projects
from driftbot._locks.errors import CannotRenew
from driftbot._locks.interface import Inputs, LockFile, LockJob
from driftbot._locks.programs import ToolRelease, fetched
from driftbot._policy.locks import UnknownLockVersion

_LAST_TO_WRITE = {
    "4.4": ToolRelease("pdm==2.10.4", "2023-11-26"),
    "4.4.1": ToolRelease("pdm==2.15.4", "2024-06-01"),
    "4.4.2": ToolRelease("pdm==2.16.1", "2024-06-28"),
    "4.5.0": ToolRelease("pdm==2.27.0", "2026-05-23"),
    "4.5.1": ToolRelease("pdm==2.29.4", "2026-10-29"),
}
"""By the lock's version. Each has been broken by a later release of one of its libraries."""
_SECTIONS = (*projects.STANDARD_SECTIONS, "tool.pdm.")


class Pdm:
    """`pdm update --no-sync`."""

    def takes(self, lock: LockFile) -> bool:
        return re.fullmatch(r"pdm([.-].+)?\.lock", lock.name) is not None

    def inputs(self, lock: LockFile, read: Read) -> Inputs:
        return projects.project_inputs(read, projects.local_paths(lock), _SECTIONS)

    def packages(self, lock: LockFile) -> list[LockedPackage]:
        return projects.locked_packages(lock)

    def command(self, lock: LockFile, read: Read, upgrades: Sequence[str]) -> str:
        command = f"pdm update --no-sync {' '.join(upgrades)}" if upgrades else "pdm lock --update-reuse"
        if lock.name != "pdm.lock":
            command += f" -L {shlex.quote(lock.name)}"
        return projects.run_in(lock.folder, command)

    def renew(self, job: LockJob) -> str:
        lock = job.lock
        order = projects.order_for(job, self.packages(lock), projects.local_paths(lock))
        libraries = fetched(_release(lock), job.machine)
        with job.machine.scratch("PDM", projects.manifests_and_lock(job, lock)) as scratch:
            # The project's pdm.toml may say otherwise, and variables win.
            variables = {
                "PDM_CACHE_DIR": str(job.machine.cache_of("pdm")),
                "PDM_LOG_DIR": str(scratch.home),
                "PDM_USE_UV": "false",
                "PDM_CHECK_UPDATE": "false",
            }
            scratch.run(scratch.script("pdm_lock", order, libraries), lock.folder, variables)
            return scratch.text(lock.path)


def _release(lock: LockFile) -> ToolRelease:
    found = re.search(r'(?m)^lock_version = "(.*)"', lock.text)
    lock_version = found[1] if found else "1"
    if lock_version not in _LAST_TO_WRITE:
        raise CannotRenew(UnknownLockVersion(lock_version))
    return _LAST_TO_WRITE[lock_version]

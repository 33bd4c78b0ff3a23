"""Pipfile.lock."""

import posixpath
from collections.abc import Sequence

from driftbot._formats.listing import Read
from driftbot._formats.locks.packages import LockedPackage
from driftbot._locks import projects
from driftbot._locks.interface import WHOLE_FILE, Inputs, LockFile, LockJob
from driftbot._locks.programs import ToolRelease, fetched

_PIPENV = ToolRelease("pipenv==2026.14.2")
"""Every release since 2018 writes the same format."""


class Pipenv:
    """`pipenv lock`, which is told to prefer what is locked."""

    def takes(self, lock: LockFile) -> bool:
        return posixpath.basename(lock.path) == "Pipfile.lock"

    def inputs(self, lock: LockFile, read: Read) -> Inputs:
        folders = projects.local_paths(lock)
        if '"path": "."' not in lock.text and '"file": "."' not in lock.text:
            folders = folders[1:]
        return {**projects.project_inputs(read, folders, ("project.",)), lock.beside("Pipfile"): WHOLE_FILE}

    def packages(self, lock: LockFile) -> list[LockedPackage]:
        return projects.locked_packages(lock)

    def command(self, lock: LockFile, read: Read, upgrades: Sequence[str]) -> str:
        return projects.run_in(lock.folder, " ".join(["pipenv upgrade --lock-only", *upgrades]))

    def renew(self, job: LockJob) -> str:
        lock, pipfile = job.lock, job.lock.beside("Pipfile")
        order = projects.order_for(job, self.packages(lock), projects.local_paths(lock))
        libraries = fetched(_PIPENV, job.machine)
        files = projects.manifests_and_lock(job, lock)
        files |= {pipfile: job.read(pipfile) or b"", f"{pipfile}.unedited": job.read_unedited(pipfile) or b""}
        variables = {
            "PIPENV_CACHE_DIR": str(job.machine.cache_of("pipenv")),
            "PIPENV_RESOLVER_PARENT_PYTHON": "1",
            "PIPENV_RESOLVER": "pip",
            "PIPENV_NOSPIN": "1",
        }
        with job.machine.scratch("Pipenv", files) as scratch:
            scratch.run(scratch.script("pipenv_lock", order, libraries), lock.folder, variables)
            return scratch.text(lock.path)

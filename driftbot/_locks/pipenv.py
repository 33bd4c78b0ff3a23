"""Pipfile.lock."""

import dataclasses
import json
import re
from collections.abc import Sequence
from typing import Any

from packaging.utils import canonicalize_name

from driftbot._formats.listing import Read
from driftbot._formats.locks.packages import LockedPackage
from driftbot._locks import projects
from driftbot._locks.errors import CannotRenew
from driftbot._locks.interface import WHOLE_FILE, Inputs, LockFile, LockJob
from driftbot._locks.programs import ToolRelease, fetched
from driftbot._pins.cells import PYTHONS, Cell, python_order
from driftbot._pins.markers import reach_of
from driftbot._policy.locks import NotRenewed
from driftbot._util.records import replace

_PIPENV = ToolRelease("pipenv==2026.14.2")
"""Every release since 2018 writes the same format."""

_Lock = dict[str, dict[str, Any]]
_Place = tuple[str, str]
"""A category, and a package in it."""


class Pipenv:
    """`pipenv lock`, which is told to prefer what is locked."""

    def takes(self, lock: LockFile) -> bool:
        return lock.name == "Pipfile.lock"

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
        """Pipenv locks afresh, and for this machine. So only what it does because of the edits is taken.

        The rest stays: other platforms' packages, leftovers, and a git dependency's commit.
        """
        new = self._locked(job)
        old = json.loads(job.lock.text)
        moved = _moved(old, new)
        if any(package not in job.upgrades for _, package in moved):
            unedited = self._locked(replace(job, read=job.read_unedited, upgrades=()))
            if unedited["_meta"]["hash"] != old["_meta"]["hash"]:
                raise CannotRenew(NotRenewed.OUT_OF_DATE)
            # A package that enters either way may be needed all the same.
            moved &= _moved(unedited, new) | (_releases(new).keys() - _releases(old).keys())
        renewed = {category: dict(old.get(category, {})) for category in old | new} | {"_meta": new["_meta"]}
        for place, (name, _) in _entries(old).items():
            if place in moved:
                del renewed[place[0]][name]
        for place, (name, entry) in _entries(new).items():
            if place in moved:
                # Pipenv does not resolve a package that is for another platform.
                if "version" in entry and not re.fullmatch(r"==[^*,]+", entry["version"]):
                    raise CannotRenew(NotRenewed.WOULD_RECORD_MACHINE)
                renewed[place[0]][name] = entry
        return json.dumps(renewed, indent=4, sort_keys=True) + "\n"

    def _locked(self, job: LockJob) -> _Lock:
        lock, pipfile = job.lock, job.lock.beside("Pipfile")
        packages = self.packages(lock)
        order = projects.order_for(job, packages, projects.local_paths(lock))
        order = dataclasses.replace(order, python=f"{_likeliest_python(packages, job.pythons)}.99")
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
            locked: _Lock = json.loads(scratch.text(lock.path))
        return locked


def _entries(lock: _Lock) -> dict[_Place, tuple[str, dict[str, Any]]]:
    """The lock's entries, each with its package's name as the lock spells it."""
    return {
        (category, canonicalize_name(name)): (name, entry)
        for category in lock.keys() - {"_meta"}
        for name, entry in lock[category].items()
    }


def _releases(lock: _Lock) -> dict[_Place, object]:
    return {place: (entry.get("version"), entry.get("ref")) for place, (_, entry) in _entries(lock).items()}


def _moved(one: _Lock, other: _Lock) -> set[_Place]:
    before, after = _releases(one), _releases(other)
    return {place for place in before | after if before.get(place) != after.get(place)}


def _likeliest_python(packages: Sequence[LockedPackage], tested: Sequence[str]) -> str:
    """The one that the fewest of the lock's markers rule out. Of several, a tested one, and the oldest."""

    def rank(python: str) -> tuple[int, bool, object]:
        cell = Cell(python, "linux-x86_64")
        ruled_out = [package for package in packages if not any(reach_of(package.marker, (cell,)))]
        return len(ruled_out), python not in tested, python_order(python)

    return min([*tested, *PYTHONS[PYTHONS.index("3.8") :]], key=rank)

"""uv.lock, of one project or of a workspace."""

import dataclasses
import re
from collections.abc import Sequence
from importlib.metadata import version

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from driftbot._formats.listing import Read
from driftbot._formats.locks.packages import LockedPackage
from driftbot._local.programs import shipped_uv
from driftbot._locks import projects
from driftbot._locks.errors import CannotRenew
from driftbot._locks.interface import WHOLE_FILE, Inputs, LockFile, LockJob
from driftbot._locks.programs import ToolRelease, fetched
from driftbot._locks.uv import run_uv, shown_upgrades, upgrade_options, without_build_variables
from driftbot._pins.cells import PYTHONS
from driftbot._policy.locks import UnknownLockVersion
from driftbot._util.toml import table_in, value_at

_LAST_TO_WRITE = {0: "0.5.31", 1: "0.6.14", 2: "0.8.3", 3: "0.11.33"}
"""By the lock's revision. A newer uv would rewrite every line of an old lock."""
_SECTIONS = (*projects.STANDARD_SECTIONS, "tool.uv.")


class UvLock:
    """`uv lock`."""

    def takes(self, lock: LockFile) -> bool:
        return lock.name == "uv.lock"

    def inputs(self, lock: LockFile, read: Read) -> Inputs:
        inputs = projects.project_inputs(read, projects.local_paths(lock), _SECTIONS)
        return {**inputs, lock.beside("uv.toml"): WHOLE_FILE}

    def packages(self, lock: LockFile) -> list[LockedPackage]:
        return projects.locked_packages(lock)

    def command(self, lock: LockFile, read: Read, upgrades: Sequence[str]) -> str:
        return projects.run_in(lock.folder, f"uv lock{shown_upgrades(upgrades)}")

    def renew(self, job: LockJob) -> str:
        lock = job.lock
        packages = self.packages(lock)
        files = projects.manifests_and_lock(job, lock)
        order = dataclasses.replace(
            projects.order_for(job, packages, projects.local_paths(lock)), python=python_for(lock)
        )
        command = [uv_for(lock, job), "lock", *upgrade_options(job), *_recorded_options(job, packages)]
        with job.machine.scratch("uv", without_build_variables(files)) as scratch:
            run_uv(job, scratch, command, lock.folder, order)
            return scratch.text(lock.path)


def uv_for(lock: LockFile, job: LockJob) -> str:
    """A uv that writes the lock's revision, and that the project's `required-version` admits."""
    if (format_version := _top_value(lock, "version")) != "1":
        raise CannotRenew(UnknownLockVersion(format_version))
    revision = _top_value(lock, "revision")
    last = _LAST_TO_WRITE.get(int(revision) if revision.isdecimal() else 0)
    required = _required_version(lock, job.read)
    if last and last in required:
        requirement = f"uv=={last}"
    elif version("uv") in required:
        return shipped_uv()
    else:
        requirement = f"uv{required}"
    return str(fetched(ToolRelease(requirement), job.machine) / "bin/uv")


def python_for(lock: LockFile) -> str:
    """uv wants a Python that fits. Where the project names none, it locks for that one and all newer."""
    required = _specifiers(_top_value(lock, "requires-python"))
    named = [f"{clause.version}.0" for clause in required if re.fullmatch(r"\d+\.\d+", clause.version)]
    named += [clause.version for clause in required if re.fullmatch(r"\d+\.\d+\.\d+", clause.version)]
    candidates = [*(f"{python}.99" for python in PYTHONS[PYTHONS.index("3.8") :]), *named]
    return next(iter(required.filter(candidates)), candidates[0])


def _top_value(lock: LockFile, key: str) -> str:
    found = re.search(rf'(?m)^{key} = "?([^"\n]*)', lock.text.partition("[[package]]")[0])
    return found[1] if found else ""


def _specifiers(text: str) -> SpecifierSet:
    try:
        return SpecifierSet(f"=={text}" if text[:1].isdigit() else text)
    except InvalidSpecifier:
        return SpecifierSet()


def _settings(lock: LockFile, read: Read) -> dict[str, object]:
    in_pyproject = table_in(projects.toml_at(read, lock.beside("pyproject.toml")), "tool", "uv")
    return in_pyproject | projects.toml_at(read, lock.beside("uv.toml"))


def _required_version(lock: LockFile, read: Read) -> SpecifierSet:
    return _specifiers(str(_settings(lock, read).get("required-version", "")))


def _recorded_options(job: LockJob, packages: Sequence[LockedPackage]) -> list[str]:
    """What the lock was made with, by a flag or a variable, and the project's settings do not say."""
    settings = _settings(job.lock, job.read)
    head = job.lock.text.partition("[[package]]")[0]
    recorded = projects.toml_at(lambda _: head.encode(), job.lock.path).get("options", {})
    options = []
    for key, name in (
        ("resolution-mode", "resolution"),
        ("prerelease-mode", "prerelease"),
        ("fork-strategy", "fork-strategy"),
        ("exclude-newer", "exclude-newer"),
    ):
        value = value_at(recorded, f"{key}-span") or value_at(recorded, key)
        if value and name not in settings:
            options.append(f"--{name}={value}")
    own_cutoffs = value_at(recorded, "exclude-newer-package")
    if isinstance(own_cutoffs, dict) and "exclude-newer-package" not in settings:
        for package, cutoff in own_cutoffs.items():
            value = value_at(cutoff, "span") or str(cutoff).replace("False", "false")
            options.append(f"--exclude-newer-package={package}={value}")
    unnamed = {p.index_url for p in packages if "://" in p.index_url and p.index_url not in str(settings)}
    if len(unnamed) == 1 and not _names_default_index(settings):
        options.append(f"--default-index={unnamed.pop()}")
    return options


def _names_default_index(settings: dict[str, object]) -> bool:
    indexes = settings.get("index")
    if isinstance(indexes, list) and any(value_at(index, "default") for index in indexes):
        return True
    return "index-url" in settings

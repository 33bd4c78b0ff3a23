"""What `pipenv lock` does, without builds or a virtual environment, and preferring what is locked."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from pipenv.exceptions import ResolutionFailure
from pipenv.patched.pip._internal.distributions.sdist import SourceDistribution
from pipenv.patched.pip._internal.index.package_finder import CandidateEvaluator
from pipenv.patched.pip._internal.resolution.resolvelib.factory import Factory
from pipenv.patched.pip._vendor.packaging.utils import canonicalize_name
from pipenv.patched.pip._vendor.packaging.version import Version
from pipenv.project import Project
from pipenv.routines import install
from pipenv.routines.context import RoutineContext
from pipenv.routines.lock import do_lock
from pipenv.utils import resolver, shell
from pipenv.vendor import plette

from driftbot._locks.scripts.no_builds import forbid_processes, write_metadata
from driftbot._locks.scripts.order import NO_SOLUTION, Order, check_direct, give_up, read_order


def main() -> None:
    order = read_order()
    old = json.loads(Path(order.lock).read_text())
    _read_in_place_of_building(order)
    _prefer_locked_versions(order)
    _lock_for(order.python)
    _tell_conflicts()
    _check_direct_requirements(order)
    install.install_build_system_packages = lambda *_, **__: None
    shell.project_python = lambda *_, **__: sys.executable
    forbid_processes(order)
    project = Project()
    new = do_lock(project, RoutineContext.from_cli(write=False, resolver="pip"))
    new["_meta"] = project.lockfile.meta()
    # Older releases hash the names as they are spelled, and would take the newer hash for a stale lock.
    if old["_meta"]["hash"]["sha256"] == _hash_as_spelled("Pipfile.unedited"):
        new["_meta"]["hash"] = {"sha256": _hash_as_spelled("Pipfile")}
    project.lockfile.write(new)


def _hash_as_spelled(path: str) -> str:
    with Path(path).open(encoding="utf-8-sig") as file:
        return str(plette.Pipfile.load(file).get_hash().value)


def _lock_for(python: str) -> None:
    """Where the Pipfile names no Python, Pipenv would lock for the one that runs driftbot."""
    named = resolver._get_pipfile_python_override
    given = {"python_version": python.rpartition(".")[0], "python_full_version": python}
    resolver._get_pipfile_python_override = lambda project: named(project) or given


def _read_in_place_of_building(order: Order) -> None:
    build = SourceDistribution.prepare_distribution_metadata

    def read(self: Any, *arguments: Any, **keywords: Any) -> None:
        source = Path(self.req.unpacked_source_directory)
        if dist_info := write_metadata(source, Path(tempfile.mkdtemp()), order):
            self.req.metadata_directory = str(dist_info)
            if not self.req.name:
                self.req._set_requirement()
        else:
            build(self, *arguments, **keywords)

    SourceDistribution.prepare_distribution_metadata = read


def _prefer_locked_versions(order: Order) -> None:
    """pip tries the last candidate first."""
    find = CandidateEvaluator.get_applicable_candidates

    def find_locked_last(self: Any, candidates: list[Any]) -> list[Any]:
        package = canonicalize_name(self._project_name)
        found = [
            one for one in find(self, candidates) if str(one.version) not in order.hidden.get(package, [])
        ]
        if package in order.upgrades or package not in order.versions:
            return found
        return sorted(found, key=lambda candidate: candidate.version == Version(order.versions[package]))

    CandidateEvaluator.get_applicable_candidates = find_locked_last


def _check_direct_requirements(order: Order) -> None:
    make = Factory._make_requirements_from_install_req

    def check_and_make(factory: Any, requirement: Any, *arguments: Any, **keywords: Any) -> Any:
        if link := requirement.link:
            check_direct(order, requirement.name, link.file_path if link.is_file else None)
        return make(factory, requirement, *arguments, **keywords)

    Factory._make_requirements_from_install_req = check_and_make


def _tell_conflicts() -> None:
    resolve = resolver._resolve_in_process

    def resolve_or_tell(*arguments: Any, **keywords: Any) -> Any:
        try:
            return resolve(*arguments, **keywords)
        except ResolutionFailure as error:
            give_up(f"{NO_SOLUTION}\n{error.message}")

    resolver._resolve_in_process = resolve_or_tell


if __name__ == "__main__":
    main()

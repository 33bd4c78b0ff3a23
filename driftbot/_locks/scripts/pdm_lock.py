"""What `pdm update --no-sync` does, without plugins, hooks, builds or a virtual environment."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pdm.builders import EditableBuilder, WheelBuilder
from pdm.cli import actions
from pdm.core import Core
from pdm.environments import PythonEnvironment
from pdm.models import in_process
from pdm.models.candidates import PreparedCandidate
from pdm.models.repositories import BaseRepository

from driftbot._locks.scripts.no_builds import forbid_processes, write_metadata
from driftbot._locks.scripts.order import NO_SOLUTION, Order, check_direct, give_up, read_order

_PROBES = ("env_spec.py", "sysconfig_get_paths.py", "get_abi_tag.py", "get_abis.py", "pep508.py")
_ONE_LINE_PROBES = (
    "import platform; print(",
    "import sys; print(",
    "import os, json; print(",
    "import sysconfig; print(",
)


def main() -> None:
    order = read_order()
    for builder in (WheelBuilder, EditableBuilder):
        _read_in_place_of_building(builder, order)
    _hide_versions(order)
    _check_direct_requirements(order)
    Core.load_plugins = lambda _: None
    explain_conflict = actions.format_resolution_impossible
    actions.format_resolution_impossible = lambda error: give_up(f"{NO_SOLUTION}\n{explain_conflict(error)}")
    probe_files = [str(Path(in_process.__file__).with_name(name)) for name in _PROBES]
    forbid_processes(order, (*probe_files, *_ONE_LINE_PROBES))
    try:
        _lock(order)
    except Exception as error:
        give_up(f"error: {error}")


def _lock(order: Order) -> None:
    """`pdm lock` reads all the project's settings, but has no option that moves only some packages."""
    core = Core()
    project = core.create_project(Path.cwd())
    project.environment = PythonEnvironment(project, python=sys.executable)
    do_lock = actions.do_lock

    def move_only_the_upgrades(*arguments: Any, **keywords: Any) -> Any:
        return do_lock(*arguments, **keywords | {"strategy": "reuse", "tracked_names": order.upgrades})

    actions.do_lock = move_only_the_upgrades
    core.main(["lock", "--skip=:all", f"--lockfile={order.lock}"], obj=project)


def _read_in_place_of_building(builder: Any, order: Order) -> None:
    build = builder.prepare_metadata

    def read(self: Any, folder: str, *arguments: Any, **keywords: Any) -> str:
        dist_info = write_metadata(Path(self.src_dir), Path(folder), order)
        return str(dist_info or build(self, folder, *arguments, **keywords))

    builder.prepare_metadata = read


def _hide_versions(order: Order) -> None:
    find = BaseRepository.find_candidates

    def find_others(repository: Any, requirement: Any, *arguments: Any, **keywords: Any) -> Iterator[Any]:
        hidden = order.hidden.get(requirement.key, [])
        for candidate in find(repository, requirement, *arguments, **keywords):
            if candidate.version not in hidden:
                yield candidate

    BaseRepository.find_candidates = find_others


def _check_direct_requirements(order: Order) -> None:
    prepare = PreparedCandidate.__init__

    def check_and_prepare(prepared: Any, candidate: Any, *arguments: Any, **keywords: Any) -> None:
        requirement = candidate.req
        if not requirement.is_named:
            check_direct(order, requirement.name, None if requirement.is_vcs else requirement.path)
        prepare(prepared, candidate, *arguments, **keywords)

    PreparedCandidate.__init__ = check_and_prepare


if __name__ == "__main__":
    main()

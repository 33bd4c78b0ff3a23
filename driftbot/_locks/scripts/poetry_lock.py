"""What `poetry update --lock` does, without plugins, builds or a virtual environment."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from cleo.io.null_io import NullIO
from poetry.factory import Factory
from poetry.inspection import info
from poetry.installation.installer import Installer
from poetry.puzzle.exceptions import SolverProblemError
from poetry.puzzle.provider import Provider
from poetry.repositories.installed_repository import InstalledRepository
from poetry.repositories.repository_pool import RepositoryPool
from poetry.utils.env import NullEnv

from driftbot._locks.scripts.no_builds import forbid_processes, write_metadata
from driftbot._locks.scripts.order import NO_SOLUTION, Order, check_direct, give_up, read_order


def main() -> None:
    order = read_order()
    _read_in_place_of_building(order)
    _hide_versions(order)
    _check_direct_requirements(order)
    forbid_processes(order)
    try:
        poetry = Factory().create_poetry(Path.cwd(), disable_plugins=True)
        if not order.upgrades:
            sys.exit(_installer(poetry).lock(update=False).run())
        installer = _installer(poetry).whitelist(order.upgrades).update(True)
        sys.exit(installer.execute_operations(False).run())
    except SolverProblemError as error:
        give_up(f"{NO_SOLUTION}\n{error}")
    except Exception as error:
        give_up(f"error: {error}")


def _installer(poetry: Any) -> Any:
    nothing = InstalledRepository()
    return Installer(NullIO(), NullEnv(), poetry.package, poetry.locker, poetry.pool, poetry.config, nothing)


def _read_in_place_of_building(order: Order) -> None:
    build = info.get_pep517_metadata

    def read(source: Path) -> Any:
        dist_info = write_metadata(source, Path(tempfile.mkdtemp()), order)
        return info.PackageInfo.from_metadata_directory(dist_info) if dist_info else build(source)

    info.get_pep517_metadata = read


def _hide_versions(order: Order) -> None:
    find = RepositoryPool.find_packages

    def find_others(pool: Any, dependency: Any) -> list[Any]:
        hidden = order.hidden.get(dependency.name, [])
        return [package for package in find(pool, dependency) if package.version.to_string() not in hidden]

    RepositoryPool.find_packages = find_others


def _check_direct_requirements(order: Order) -> None:
    search = Provider.search_for_direct_origin_dependency

    def check_and_search(provider: Any, dependency: Any) -> Any:
        check_direct(order, dependency.name, dependency.full_path if dependency.is_directory() else None)
        return search(provider, dependency)

    Provider.search_for_direct_origin_dependency = check_and_search


if __name__ == "__main__":
    main()

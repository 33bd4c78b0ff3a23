"""Pixi's tables of dependencies, from conda's channels and from a Python index."""

from driftbot._formats import conda_specs
from driftbot._formats.embedded.entry import pep_440
from driftbot._formats.toml.tables import Dependency, add_dependency, dependencies
from driftbot._formats.toml.tree import Keys, Toml
from driftbot._pins.line import Line
from driftbot._pins.values import Value

_TARGETS = {
    "linux": 'sys_platform == "linux"',
    "osx": 'sys_platform == "darwin"',
    "macos": 'sys_platform == "darwin"',
    "win": 'sys_platform == "win32"',
    "unix": 'sys_platform != "win32"',
}


def read_pixi(toml: Toml, table: Keys) -> None:
    marker = _marker(table)
    for dependency in dependencies(toml, table):
        if table[-1] == "pypi-dependencies":
            if line := dependency.located() or _index_line(dependency, marker):
                add_dependency(toml, table, dependency, line, _index_spelling)
        elif "build" not in dependency.fields and (
            line := conda_specs.conda_line(dependency.name, dependency.version)
        ):
            add_dependency(toml, table, dependency, line.with_marker(marker), conda_specs.alone)


def _marker(table: Keys) -> str:
    """A table under `target.win-64` counts only on Windows."""
    if table[-3:-2] != ("target",):
        return ""
    return _TARGETS.get(str(table[-2]).partition("-")[0], "")


def _index_line(dependency: Dependency, marker: str) -> Line | None:
    if written := dependency.fields.get("env-markers"):
        marker = f"({marker}) and ({written})" if marker else str(written)
    version = dependency.version.strip()
    try:
        return dependency.line(version, marker) if version.startswith(tuple("<>=!~")) else None
    except ValueError:
        return None


def _index_spelling(value: Value) -> str | None:
    return "*" if value.bare else pep_440(value)

"""Pixi's tables of dependencies, from conda's channels and from a Python index."""

from fnmatch import fnmatchcase

from driftbot._formats import conda_specs
from driftbot._formats.embedded.entry import pep_440
from driftbot._formats.toml.tables import Dependency, add_dependency, dependencies
from driftbot._formats.toml.tree import Keys, Toml
from driftbot._pins.line import Line
from driftbot._pins.markers import all_of, any_of
from driftbot._pins.values import Value

_MACHINES = {
    "linux": {
        "linux-64": "x86_64",
        "linux-aarch64": "aarch64",
        "linux-32": "i686",
        "linux-armv7l": "armv7l",
        "linux-ppc64le": "ppc64le",
        "linux-riscv64": "riscv64",
        "linux-s390x": "s390x",
    },
    "darwin": {"osx-64": "x86_64", "osx-arm64": "arm64"},
    "win32": {"win-64": "AMD64", "win-arm64": "ARM64", "win-32": "x86"},
    "emscripten": {"emscripten-wasm32": "wasm32"},
}
"""conda's platforms by their `sys_platform`, each with its `platform_machine`."""
_PLATFORMS = frozenset(platform for machines in _MACHINES.values() for platform in machines)
_FAMILIES = {"linux": "linux-*", "osx": "osx-*", "macos": "osx-*", "win": "win-*", "unix": "[!w]*"}


def read_pixi(toml: Toml, table: Keys) -> None:
    is_targets = table[-3:-2] == ("target",)
    owner = table[:-3] if is_targets else table[:-1]
    platforms = _platforms_of_feature(toml, owner)
    targets = list(toml.find(f"target.*.{table[-1]}", owner))
    if is_targets:
        platforms &= _selected(toml, table[-2])
        targets = targets[targets.index(table) + 1 :]
    for dependency in dependencies(toml, table):
        # A target's entry takes the place of the general one, and of those of the targets above it.
        replacing = [keys for keys in targets if toml.get((*keys, dependency.name)) is not None]
        marker = _marker(platforms.difference(*(_selected(toml, keys[-2]) for keys in replacing)))
        if table[-1] == "pypi-dependencies":
            if line := dependency.located() or _index_line(dependency, marker):
                add_dependency(toml, table, dependency, line, _index_spelling)
        elif "build" not in dependency.fields and (
            line := conda_specs.conda_line(dependency.name, dependency.version)
        ):
            add_dependency(toml, table, dependency, line.with_marker(marker), conda_specs.alone)


def _platforms_of_feature(toml: Toml, owner: Keys) -> frozenset[str]:
    names = toml.get((*owner, "platforms")) if owner[-2:-1] == ("feature",) else None
    if not isinstance(names, list):
        return _PLATFORMS
    return frozenset().union(*(_selected(toml, name) for name in names))


def _selected(toml: Toml, selector: object) -> frozenset[str]:
    """conda's platforms for a name, a family or a glob. A workspace may give them names of its own."""
    if isinstance(selector, dict):
        selector = selector.get("platform", selector.get("name"))
    named = {platform: platform for platform in _PLATFORMS}
    for keys in (*toml.find("workspace.platforms"), *toml.find("tool.pixi.workspace.platforms")):
        for item in toml.get(keys) if isinstance(toml.get(keys), list) else ():
            if isinstance(item, dict) and "name" in item and "platform" in item:
                named[str(item["name"])] = str(item["platform"])
    if family := _FAMILIES.get(str(selector)):
        return frozenset(platform for platform in _PLATFORMS if fnmatchcase(platform, family))
    return frozenset(platform for name, platform in named.items() if fnmatchcase(name, str(selector)))


def _marker(platforms: frozenset[str]) -> str:
    if platforms == _PLATFORMS:
        return ""
    if platforms == _PLATFORMS - _MACHINES["win32"].keys():
        return 'sys_platform != "win32"'
    terms = []
    for system, machines in _MACHINES.items():
        chosen = [machine for platform, machine in machines.items() if platform in platforms]
        others = [machine for machine in machines.values() if machine not in chosen]
        if len(others) < len(chosen):
            machine_test = all_of(*(f'platform_machine != "{machine}"' for machine in others))
        else:
            machine_test = any_of(*(f'platform_machine == "{machine}"' for machine in chosen))
        if chosen:
            terms.append(all_of(f'sys_platform == "{system}"', machine_test))
    return any_of(*terms) or 'sys_platform == "other"'


def _index_line(dependency: Dependency, marker: str) -> Line | None:
    if written := dependency.fields.get("env-markers"):
        marker = all_of(marker, str(written))
    version = dependency.version.strip()
    try:
        return dependency.line(version, marker) if version.startswith(tuple("<>=!~")) else None
    except ValueError:
        return None


def _index_spelling(value: Value) -> str | None:
    return "*" if value.bare else pep_440(value)

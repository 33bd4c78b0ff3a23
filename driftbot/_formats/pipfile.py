"""Pipenv's Pipfile."""

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat
from driftbot._formats.embedded.entry import pep_440
from driftbot._formats.pip_options import PRE
from driftbot._formats.toml.tables import Dependency, add_dependency, dependencies
from driftbot._formats.toml.tree import Toml
from driftbot._pins.line import Line
from driftbot._pins.markers import all_of
from driftbot._pins.values import Value

_NOT_PACKAGES = ("source", "requires", "scripts", "pipfile", "pipenv", "build-system")
_MARKER_KEYS = (
    "os_name",
    "sys_platform",
    "platform_machine",
    "platform_python_implementation",
    "platform_release",
    "platform_system",
    "platform_version",
    "python_version",
    "python_full_version",
    "implementation_name",
    "implementation_version",
)


class Pipfile(EmbeddedFormat):
    """Every table of packages: `packages`, `dev-packages` and the project's own categories."""

    def read(self, builder: DocumentBuilder) -> None:
        toml = Toml(builder)
        pre = (PRE,) if toml.get(("pipenv", "allow_prereleases")) is True else ()
        for name, table in toml.root.items():
            if name in _NOT_PACKAGES or not isinstance(table, dict):
                continue
            for dependency in dependencies(toml, (name,)):
                if line := dependency.located() or _line(dependency):
                    dependency = dependency._replace(index_options=_index_options(toml, dependency) + pre)
                    add_dependency(toml, (name,), dependency, line, _spelling)


def _index_options(toml: Toml, dependency: Dependency) -> tuple[str, ...]:
    """Pipenv takes a package from the source that it names, or else from the first."""
    sources = toml.root.get("source")
    for source in sources if isinstance(sources, list) else []:
        if isinstance(source, dict) and dependency.fields.get("index") in (None, source.get("name")):
            return (f"--index-url {source.get('url')}",)
    return ()


def _line(dependency: Dependency) -> Line | None:
    version = dependency.version.strip()
    if version in ("", "*"):
        version = ""
    elif version[0].isdigit():
        version = f"=={version}"
    elif not version.startswith(tuple("<>=!~")):
        return None
    if not dependency.fields.keys().isdisjoint(("path", "file")):
        return None
    try:
        return dependency.line(version, _marker(dependency))
    except ValueError:
        return None


def _marker(dependency: Dependency) -> str:
    """`markers`, and keys such as `sys_platform = "== 'win32'"`."""
    fields = dependency.fields
    by_keys = [f"{key} {fields[key]}" for key in _MARKER_KEYS if key in fields]
    return all_of(str(fields.get("markers", "")), *by_keys)


def _spelling(value: Value) -> str | None:
    return "*" if value.bare else pep_440(value)

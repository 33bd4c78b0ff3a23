"""Where a project's tools look for packages, apart from the usual index."""

from packaging.utils import canonicalize_name

from driftbot._formats.embedded.indexes import INDEX_VARIABLES
from driftbot._formats.pip_options import PRE
from driftbot._formats.toml.tree import Toml
from driftbot._util.toml import as_list

_ADDRESSES = (
    "tool.uv.index-url",
    "tool.uv.extra-index-url",
    *(
        f"{tool}{owner}pypi-options.{key}"
        for tool in ("", "tool.pixi.")
        for owner in ("", "workspace.", "project.", "feature.*.")
        for key in ("index-url", "extra-index-urls")
    ),
    *(
        f"{tool}envs.*.env-vars.{variable}"
        for tool in ("", "tool.hatch.")
        for variable, option in INDEX_VARIABLES.items()
        if option not in ("--no-index", PRE)
    ),
)
_INDEX_TABLES = ("tool.uv.index", "tool.poetry.source", "tool.pdm.source")


def packages_from_elsewhere(toml: Toml) -> set[str]:
    """The project itself, which its extras may name, and the packages that uv or Poetry has a source for."""
    names = [keys[-1] for keys in toml.find("tool.uv.sources.*")]
    names.append(toml.get(("project", "name")))
    for pattern in ("tool.poetry.dependencies.*", "tool.poetry.group.*.dependencies.*"):
        for keys in toml.find(pattern):
            value = toml.get(keys)
            if any(map(names_its_source, as_list(value))):
                names.append(keys[-1])
    return {canonicalize_name(name) for name in names if isinstance(name, str)}


def names_its_source(fields: object) -> bool:
    """Whether a dependency in one of Poetry's or Pixi's tables comes from elsewhere than the usual index."""
    if not isinstance(fields, dict):
        return False
    is_located = not fields.keys().isdisjoint(("index", "git", "url", "path", "file"))
    return is_located or str(fields.get("source", "pypi")).lower() != "pypi"


def index_options(toml: Toml) -> tuple[str, ...]:
    """The other indexes that any package may come from, as pip's options would name them."""
    addresses = [address for pattern in _ADDRESSES for address in _values(toml, pattern)]
    for pattern in _INDEX_TABLES:
        for index in _values(toml, pattern):
            # An explicit index serves only the packages that name it.
            if isinstance(index, dict) and not index.get("explicit") and index.get("priority") != "explicit":
                addresses.append(index.get("url"))
    return tuple(f"--extra-index-url {address}" for address in addresses if isinstance(address, str))


def _values(toml: Toml, pattern: str) -> list[object]:
    """A key's items, or its one value."""
    values: list[object] = []
    for keys in toml.find(pattern):
        value = toml.get(keys)
        values += as_list(value)
    return values

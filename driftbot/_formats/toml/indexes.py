"""Where a project's tools look for packages, apart from the usual index."""

from packaging.utils import canonicalize_name

from driftbot._formats.toml.tree import Toml

_ADDRESSES = (
    "tool.uv.index-url",
    "tool.uv.extra-index-url",
    "tool.pixi.pypi-options.index-url",
    "tool.pixi.pypi-options.extra-index-urls",
    "pypi-options.index-url",
    "pypi-options.extra-index-urls",
)
_INDEX_TABLES = ("tool.uv.index", "tool.poetry.source")


def packages_from_elsewhere(toml: Toml) -> set[str]:
    """The project itself, which its extras may name, and the packages that uv is given a source for."""
    names = [keys[-1] for keys in toml.find("tool.uv.sources.*")]
    names.append(toml.get(("project", "name")))
    return {canonicalize_name(name) for name in names if isinstance(name, str)}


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
        values += value if isinstance(value, list) else [value]
    return values

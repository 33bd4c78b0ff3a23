"""Where uv takes a project's packages from, if not from an index."""

from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from driftbot._formats.projects import LocalProject, toml_in
from driftbot._git.checkout import Checkout
from driftbot._policy.requested import ORIGIN
from driftbot._util.toml import table_in


def uv_sources(checkout: Checkout, project: LocalProject | None) -> dict[str, str]:
    """The folder or the address of each workspace member, and of each package under `tool.uv.sources`."""
    if project is None:
        return {}
    top = project.uv_file.removesuffix("pyproject.toml").rstrip("/")
    sources: dict[str, str] = {}
    for folder in (top, project.folder):
        uv = table_in(toml_in(checkout.read, folder, "pyproject.toml", ORIGIN), "tool", "uv")
        members = [".", *table_in(uv, "workspace").get("members", [])] if "workspace" in uv else []
        for pattern in members:
            for file in (checkout.root / folder).glob(f"{pattern}/pyproject.toml"):
                member = toml_in(lambda path: Path(path).read_bytes(), str(file.parent), file.name, ORIGIN)
                if name := table_in(member, "project").get("name"):
                    sources[canonicalize_name(name)] = str(file.parent)
        for name, source in table_in(uv, "sources").items():
            if isinstance(source, dict) and (location := _location(source, checkout.root / folder)):
                sources[canonicalize_name(name)] = location
    return sources


def _location(source: dict[str, Any], folder: Path) -> str | None:
    if "path" in source:
        return str(folder / source["path"])
    address = source.get("url")
    if "git" in source:
        revision = source.get("rev") or source.get("tag") or source.get("branch")
        address = f"git+{source['git']}" + (f"@{revision}" if revision else "")
    if address and "subdirectory" in source:
        return f"{address}#subdirectory={source['subdirectory']}"
    return str(address) if address else None

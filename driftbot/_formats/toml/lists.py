"""Which lists of requirements a pyproject.toml, a hatch.toml, a pixi.toml or a tox.toml can have."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct
from packaging.utils import canonicalize_name

from driftbot._formats.interface import EVERY_LIST
from driftbot._formats.toml.tree import Keys, Toml, dotted
from driftbot._util import limits
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten


class ListKind(Enum):
    """How a list is written, and what it is for."""

    PUBLISHED = auto()
    GROUP = auto()
    REQUIREMENTS = auto()
    CONSTRAINTS = auto()
    HATCH_OVERRIDES = auto()
    POETRY = auto()
    PIXI = auto()
    TOX = auto()

    @property
    def is_array(self) -> bool:
        """Whether it is an array of PEP 508 strings."""
        return self in (ListKind.PUBLISHED, ListKind.GROUP, ListKind.REQUIREMENTS, ListKind.CONSTRAINTS)


_HATCH = {
    "envs.*.dependencies": ListKind.REQUIREMENTS,
    "envs.*.extra-dependencies": ListKind.REQUIREMENTS,
    "envs.*.overrides.*.*.dependencies": ListKind.HATCH_OVERRIDES,
    "envs.*.overrides.*.*.extra-dependencies": ListKind.HATCH_OVERRIDES,
    "env.requires": ListKind.REQUIREMENTS,
    "build.hooks.*.dependencies": ListKind.REQUIREMENTS,
    "build.targets.*.dependencies": ListKind.REQUIREMENTS,
    "build.targets.*.hooks.*.dependencies": ListKind.REQUIREMENTS,
}
_PIXI = {
    f"{owner}{target}{use}dependencies": ListKind.PIXI
    for owner in ("", "feature.*.", "package.")
    for target in ("", "target.*.")
    for use in ("", "pypi-", "host-", "build-", "run-")
}
_TOX = dict.fromkeys(("env_run_base.deps", "env_pkg_base.deps", "env.*.deps", "requires"), ListKind.TOX)
_PYPROJECT = {
    "project.dependencies": ListKind.PUBLISHED,
    "project.optional-dependencies.*": ListKind.PUBLISHED,
    "dependency-groups.*": ListKind.GROUP,
    "build-system.requires": ListKind.PUBLISHED,
    "tool.uv.dev-dependencies": ListKind.REQUIREMENTS,
    "tool.uv.constraint-dependencies": ListKind.CONSTRAINTS,
    "tool.uv.build-constraint-dependencies": ListKind.CONSTRAINTS,
    # Like a constraint, an override installs nothing.
    "tool.uv.override-dependencies": ListKind.CONSTRAINTS,
    "tool.pdm.dev-dependencies.*": ListKind.REQUIREMENTS,
    "tool.poetry.dependencies": ListKind.POETRY,
    "tool.poetry.dev-dependencies": ListKind.POETRY,
    "tool.poetry.group.*.dependencies": ListKind.POETRY,
    **{f"tool.hatch.{pattern}": kind for pattern, kind in _HATCH.items()},
    **{f"tool.pixi.{pattern}": kind for pattern, kind in _PIXI.items()},
    **{f"tool.tox.{pattern}": kind for pattern, kind in _TOX.items()},
}
_TOOL_FILES = {"hatch.toml": _HATCH, "pixi.toml": _PIXI, "tox.toml": _TOX}


class TomlList(Struct, frozen=True):
    """One list of a file."""

    keys: Keys
    kind: ListKind

    @property
    def section(self) -> str:
        return dotted(self.keys)

    @property
    def is_optional(self) -> bool:
        """Whether it means the same absent as empty. An extra or a group does not: commands name it."""
        return self.keys[:2] == ("tool", "uv")


def is_tool_file(path: str) -> bool:
    return path.rpartition("/")[2] in _TOOL_FILES


def lists_in(toml: Toml) -> Iterator[TomlList]:
    """The usual one comes first."""
    for pattern, kind in _patterns(toml.builder.file.path).items():
        for keys in toml.find(pattern):
            yield TomlList(keys, kind)


def is_section(path: str, section: str) -> bool:
    """Whether such a file can have a list of this name."""
    patterns = (re.escape(pattern).replace(r"\*", r"[\w.-]+") for pattern in _patterns(path))
    return any(re.fullmatch(pattern, section) for pattern in patterns)


def usual_section(toml: Toml) -> str:
    """What is read of a file when no section is named."""
    if is_tool_file(toml.builder.file.path):
        return EVERY_LIST
    if toml.get(("project", "dependencies")) is None and toml.get(("tool", "poetry", "dependencies")):
        return "tool.poetry.dependencies"
    return "project.dependencies"


def named_lists(toml: Toml, section: str) -> list[TomlList]:
    """The section's list, and after it the groups that it includes."""
    where = toml.builder.file.where
    present = list(lists_in(toml))
    found: list[TomlList] = []

    def visit(name: str, trail: tuple[str, ...]) -> None:
        own = _look_up(toml, present, name)
        trail = (*trail, own.section)
        if own.section in trail[:-1]:
            raise BadFile(f"{where}: the groups include each other: {' -> '.join(trail)}")
        if len(trail) - 1 > limits.INCLUDE_DEPTH or len(found) > limits.INCLUDE_COUNT:
            raise BadFile(
                f"{where}: groups may be included {limits.INCLUDE_DEPTH} deep, "
                f"and {limits.INCLUDE_COUNT} in all"
            )
        if own not in found:
            check_shape(toml, own)
            found.append(own)
            for item in toml.get(own.keys):
                if group := _included_group(own, item):
                    visit(f"dependency-groups.{group}", trail)

    optional = TomlList(tuple(section.split(".")), ListKind.CONSTRAINTS)
    if optional.is_optional and toml.get(optional.keys) is None:
        # A watch that names it must go on working after the list's last pin has been lifted.
        return []
    visit(section, ())
    return found


def check_shape(toml: Toml, found: TomlList) -> None:
    """Raises `BadFile` unless the list is an array or a table, as its kind calls for."""
    place, value = f"{toml.builder.file.where}: {found.section}", toml.get(found.keys)
    if found.kind in (ListKind.POETRY, ListKind.PIXI):
        if not isinstance(value, dict):
            raise BadFile(f"{place} must be a table of requirements")
    elif not isinstance(value, list) and found.kind is not ListKind.TOX:
        raise BadFile(f"{place} must be an array of requirements")
    elif found.kind.is_array:
        for item in value:
            # Tools give tables meanings of their own, such as an override for one package's dependencies.
            if not isinstance(item, str if found.kind is ListKind.PUBLISHED else str | dict):
                raise BadFile(f"{place} holds {shorten(repr(item), 60)}, which is no requirement")


def _included_group(found: TomlList, item: object) -> str | None:
    group = item.get("include-group") if isinstance(item, dict) else None
    return group if found.kind is ListKind.GROUP and isinstance(group, str) else None


def _look_up(toml: Toml, present: list[TomlList], section: str) -> TomlList:
    """The names of extras and groups are compared as those of packages are. An exact match comes first."""
    exact = [found for found in present if found.section == section]
    alike = [found for found in present if canonicalize_name(found.section) == canonicalize_name(section)]
    if alike:
        return (exact or alike)[0]
    table: Keys = ()
    for key in section.split("."):
        if not isinstance(toml.get((*table, key)), dict):
            break
        table = (*table, key)
    level = f"[{dotted(table)}]" if table else "the top level"
    keys = ", ".join(toml.get(table)) or "nothing"
    raise BadFile(f"{toml.builder.file.where}: has no {section}; {level} has: {keys}")


def _patterns(path: str) -> dict[str, ListKind]:
    return _TOOL_FILES.get(path.rpartition("/")[2], _PYPROJECT)

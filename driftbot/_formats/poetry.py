"""Poetry's tables of dependencies."""

import re
from functools import partial

from packaging.utils import canonicalize_version

from driftbot._formats.embedded.entry import pep_440
from driftbot._formats.toml.tables import Dependency, add_dependency, dependencies
from driftbot._formats.toml.tree import Keys, Toml
from driftbot._pins.line import Line, opaque_line
from driftbot._pins.markers import all_of
from driftbot._pins.values import Value, value_of

_LONGEST = 200
_CLAUSE = r"([<>=!~]=|[<>=^~]|)\s*((?:\d+!)?[^\s,<>=^~!]+)"


def read_poetry(toml: Toml, table: Keys) -> None:
    for dependency in dependencies(toml, table):
        if dependency.name.lower() != "python" and (line := dependency.located() or _line(dependency)):
            spelling = partial(_spelled_like, dependency.version.strip())
            add_dependency(toml, table, dependency, line, spelling)


def _line(dependency: Dependency) -> Line | None:
    if not dependency.version:
        return None
    try:
        return dependency.line(",".join(poetry_clauses(dependency.version)), _marker(dependency))
    except ValueError:
        text = f"{dependency.name} {dependency.version}"
        return opaque_line(dependency.name, text, "a form that only Poetry has")


def poetry_clauses(constraint: str) -> list[str]:
    """The constraint in PEP 440's words. Raises ValueError for one that it has none for, such as a choice.

    A clause that PEP 440 has too keeps its spelling, so that an edit can keep it.
    """
    if "|" in constraint or len(constraint) > _LONGEST:
        raise ValueError("it is no single range")
    clauses = []
    for operator, version in re.findall(_CLAUSE, constraint):
        if operator in ("^", "~"):
            clauses += [f">={version}", f"<{_ceiling(operator + version)}"]
        elif version != "*":
            clauses.append(("==" if operator in ("", "=") else operator) + version)
    return clauses


def _ceiling(short_form: str) -> str:
    from poetry.core.constraints.version import VersionRange, parse_constraint

    versions = parse_constraint(short_form)
    assert isinstance(versions, VersionRange) and versions.max, "both forms have one"
    return canonicalize_version(versions.max.stable.to_string())


def _marker(dependency: Dependency) -> str:
    """Raises ValueError for what Poetry would refuse."""
    python, platform, written = (
        str(dependency.fields.get(key, "")) for key in ("python", "platform", "markers")
    )
    if len(python + platform) > _LONGEST:
        raise ValueError("it is too long")
    markers = []
    if python:
        from poetry.core.constraints.version import parse_constraint as parse_versions
        from poetry.core.packages.utils.utils import create_nested_marker

        pythons = parse_versions(python)
        if pythons.is_empty():
            raise ValueError("no Python fits")
        markers.append(create_nested_marker("python_version", pythons))
    if platform:
        from poetry.core.constraints.generic import parse_constraint as parse_names
        from poetry.core.packages.utils.utils import create_nested_marker

        platforms = parse_names(platform)
        if platforms.is_empty():
            raise ValueError("no platform fits")
        markers.append(create_nested_marker("sys_platform", platforms))
    return all_of(*markers, written)


def _spelled_like(old: str, value: Value) -> str | None:
    """The value in the style of the old constraint where that says the same, or else as PEP 440 writes it."""
    text = pep_440(value)
    if text is None or "===" in text:
        return None
    if value.bare:
        return "*"
    if old[:1].isdigit() and re.fullmatch("==[^,]+", text):
        return text.removeprefix("==")
    if re.match(r"\^|~(?!=)", old) and value.floor:
        short = f"{old[0]}{value.floor}"
        if value_of(*poetry_clauses(short)).same(value):
            return short
    return text

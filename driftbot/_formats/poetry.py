"""Poetry's tables of dependencies."""

import re
from functools import partial

from packaging.version import Version

from driftbot._formats.embedded.entry import pep_440
from driftbot._formats.toml.tables import Dependency, add_dependency, dependencies
from driftbot._formats.toml.tree import Keys, Toml
from driftbot._pins.line import Line, opaque_line
from driftbot._pins.values import Value, value_of

_CLAUSE = r"([<>=!~]=|[<>=^~]|)\s*([^\s,<>=^~]+)"


def read_poetry(toml: Toml, table: Keys) -> None:
    for dependency in dependencies(toml, table):
        if dependency.name != "python" and (line := dependency.located() or _line(dependency)):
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
    """The constraint in PEP 440's words. Raises ValueError for one that it has none for, such as a choice."""
    if "|" in constraint or len(constraint) > 200:
        raise ValueError("it is no single range")
    clauses = []
    for operator, version in re.findall(_CLAUSE, constraint):
        if operator in ("^", "~"):
            clauses += [f">={version}", f"<{_next_breaking(operator, version)}"]
        elif version != "*":
            clauses.append(("==" if operator in ("", "=") else operator) + version)
    return clauses


def _next_breaking(operator: str, version: str) -> str:
    """`^` holds the parts up to the first that is not zero, and `~` the first two."""
    release = Version(version).release
    held = min(len(release), 2)
    if operator == "^":
        held = next((count for count, part in enumerate(release, 1) if part), len(release))
    return ".".join(map(str, (*release[: held - 1], release[held - 1] + 1)))


def _marker(dependency: Dependency) -> str:
    fields = dependency.fields
    markers = []
    if python := fields.get("python"):
        choices = [
            " and ".join(map(_python_clause, poetry_clauses(part))) for part in re.split(r"\|+", str(python))
        ]
        markers.append(" or ".join(choices))
    if platform := fields.get("platform"):
        markers.append(f'sys_platform == "{platform}"')
    if written := fields.get("markers"):
        markers.append(str(written))
    markers = [marker for marker in markers if marker]
    if len(markers) == 1:
        return markers[0]
    return " and ".join(f"({marker})" for marker in markers)


def _python_clause(clause: str) -> str:
    version = clause.lstrip("<>=!~")
    operator, version = clause.removesuffix(version), version.removesuffix(".*")
    variable = "python_full_version" if version.count(".") > 1 else "python_version"
    return f'{variable} {operator} "{version}"'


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

"""What Poetry's and Pixi's tables share: a key names the package, and its value holds the versions."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from driftbot._formats import conda_specs
from driftbot._formats.embedded.builder import FoundRequirement
from driftbot._formats.embedded.entry import Spelling, VersionSpan
from driftbot._formats.text import Span
from driftbot._formats.toml.indexes import names_its_source
from driftbot._formats.toml.tree import Keys, Toml, dotted
from driftbot._pins.line import NAME, Line, opaque_line, parse_line
from driftbot._util.records import replace


class Dependency(NamedTuple):
    """One package's value, in any of the forms that it can be written in."""

    name: str
    keys: Keys
    fields: dict[str, Any]
    """A string alone is its `version`."""
    index_options: tuple[str, ...] = ()

    @property
    def version(self) -> str:
        version = self.fields.get("version")
        return version if isinstance(version, str) else ""

    def located(self) -> Line | None:
        """The line for a package that comes from a URL."""
        url = self.fields.get("git") or self.fields.get("url")
        return opaque_line(self.name, f"{self.name} @ {url}", "a URL") if isinstance(url, str) else None

    def line(self, specifier: str, marker: str) -> Line:
        """Raises ValueError if these make no requirement."""
        extras = self.fields.get("extras")
        head = self.name
        if isinstance(extras, list) and extras:
            head += f"[{','.join(map(str, extras))}]"
        return parse_line(f"{head}{specifier}; {marker}" if marker else head + specifier)


def dependencies(toml: Toml, table: Keys) -> Iterator[Dependency]:
    for name, value in toml.get(table).items():
        if not re.fullmatch(NAME, name):
            continue
        if isinstance(value, str):
            yield Dependency(name, (*table, name), {"version": value})
        elif isinstance(value, dict):
            yield Dependency(name, (*table, name), value)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, dict):
                    yield Dependency(name, (*table, name, index), item)


def add_dependency(toml: Toml, table: Keys, dependency: Dependency, line: Line, spelling: Spelling) -> None:
    place = toml.place(dependency.keys)
    if place is None:
        return
    comment_lines = toml.comment_lines(place.name)
    if isinstance(dependency.keys[-1], int) and (array := toml.place(dependency.keys[:-1])):
        comment_lines += [
            comment_line
            for comment_line in toml.comment_lines(array.name)
            if comment_line not in comment_lines
        ]
    requirement = FoundRequirement(
        line=line,
        span=Span(place.name, place.name + 1) if place.value is None else Span(place.name, place.value.stop),
        section=dotted(table),
        comment_lines=comment_lines,
        spelling=spelling,
        published=table == ("tool", "poetry", "dependencies"),
        is_conda=spelling is conda_specs.alone,
        index_options=dependency.index_options,
        on_index=not names_its_source(dependency.fields),
    )
    is_string = isinstance(toml.get(dependency.keys), str)
    if dependency.version and not line.opaque:
        version = toml.string(dependency.keys if is_string else (*dependency.keys, "version"))
        requirement = replace(requirement, version_spans=[VersionSpan(version.span)] if version else [])
    toml.builder.add(requirement)

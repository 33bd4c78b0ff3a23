"""pyproject.toml, hatch.toml, pixi.toml and tox.toml."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.interface import EVERY_LIST, Document, File, Format, ListLayout
from driftbot._formats.toml.arrays import array_entries
from driftbot._formats.toml.indexes import index_options, packages_from_elsewhere
from driftbot._formats.toml.layout import array_layout, spread_arrays
from driftbot._formats.toml.lists import (
    ListKind,
    TomlList,
    check_shape,
    is_section,
    is_tool_file,
    lists_in,
    named_lists,
    usual_section,
)
from driftbot._formats.toml.tree import Toml
from driftbot._pins.edit import PartEdit
from driftbot._pins.entry import Entry

_TABLE_READERS = {
    ListKind.POETRY: "poetry:read_poetry",
    ListKind.PIXI: "pixi:read_pixi",
    ListKind.HATCH_OVERRIDES: "hatch:read_hatch_overrides",
    ListKind.TOX: "tox_toml:read_tox_list",
}
"""`module:function`, within this folder. Each is loaded when a file has such a table."""


@dataclass(frozen=True)
class Pyproject(Format):
    """The arrays and tables of requirements in a project's TOML files."""

    can_add: bool = True
    """Only an array takes new packages, so any other document names a format that says no."""

    def sections(self, file: File) -> list[str]:
        names = (found.section for found in lists_in(Toml(DocumentBuilder(file))))
        return [name for name in names if is_section(file.path, name)]

    def section_fault(self, path: str, section: str) -> str | None:
        if is_section(path, section):
            return None
        if is_tool_file(path):
            return f"is {section!r}, which is no list of requirements that {path} can have"
        return (
            f"is {section!r}; it must be project.dependencies, build-system.requires, "
            "project.optional-dependencies.NAME, dependency-groups.NAME, "
            "or a list of requirements under tool.uv, tool.hatch, tool.pdm, tool.poetry, tool.pixi "
            "or tool.tox"
        )

    def parse(self, file: File, section: str | None) -> Document:
        builder = DocumentBuilder(file)
        toml = Toml(builder)
        section = section or usual_section(toml)
        lists = list(lists_in(toml)) if section == EVERY_LIST else named_lists(toml, section)
        return Document(
            format=Pyproject(can_add=section != EVERY_LIST and bool(lists) and lists[0].kind.is_array),
            path=file.path,
            data=file.data,
            encoding=builder.encoding,
            lines=builder.lines,
            entries=_entries(toml, lists),
            index_options=index_options(toml),
            section=section,
        )

    def spread(self, document: Document, edits: Sequence[PartEdit]) -> str:
        return spread_arrays(document, edits)

    def layout(self, document: Document, *, for_new_lines: bool) -> ListLayout:
        return array_layout(document, last_comma=for_new_lines)


def _entries(toml: Toml, lists: Sequence[TomlList]) -> tuple[Entry, ...]:
    entries: list[Entry] = []
    from_elsewhere = packages_from_elsewhere(toml)
    for found in lists:
        check_shape(toml, found)
        if found.kind.is_array:
            entries += array_entries(toml, found, from_elsewhere)
        else:
            resolve_name(f"{__package__}.{_TABLE_READERS[found.kind]}")(toml, found.keys)
    return (*entries, *toml.builder.entries())

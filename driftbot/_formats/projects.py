"""The project that a file belongs to, and what that project says of how it is installed."""

import posixpath
import re
from contextlib import suppress
from datetime import timedelta
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from driftbot._formats.listing import Read
from driftbot._pins.cells import PYTHONS, Cell
from driftbot._pins.environment import USUAL_SETTINGS, Cutoff, InstallSettings, may_hold
from driftbot._pins.line import Line, parse_line
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.paths import folders_up
from driftbot._util.safe_text import shorten
from driftbot._util.times import moment_of
from driftbot._util.toml import as_list, parse_toml, table_in

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")

_PYTHON_REQUIRES = re.compile(r"""(?m)^[^#\n]*?\bpython_requires["']? *[=:] *["']?([<>=~!][\d.,<>=~!* ]+)""")
_SECONDS_IN = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_SPAN_PART = r"(\d{1,6}(?:\.\d+)?)\s*(w(?:ee)?ks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)"
_ISO_SPAN = r"p(?:\d+w)?(?:\d+d)?(?:t(?:[\d.]+[hms])+)?"

_Table = dict[str, Any]


class LocalProject(Struct, frozen=True):
    """A project in the repository."""

    folder: str = ""
    pythons: tuple[str, ...] = ()
    """The Pythons that it supports, the oldest first. There are none if it does not say."""
    pythons_stated_in: str = ""
    platform_markers: tuple[Line, ...] = ()
    """uv's `environments`, of which one must hold."""
    settings: InstallSettings = USUAL_SETTINGS
    uv_file: str = ""
    """The pyproject.toml whose overrides and constraints apply: its own, or that of its workspace."""
    uv_toml_lines: tuple[tuple[str, str, Line], ...] = ()
    """The overrides and constraints in a uv.toml, each with that file's path and its key."""
    fault: str | None = None
    """Why its settings cannot be read, if they cannot."""
    name: str = ""
    """Its normal name, if its pyproject.toml states one."""

    def supports(self, cell: Cell) -> bool:
        if self.pythons and cell.version not in self.pythons:
            return False
        return not self.platform_markers or any(may_hold(line, cell) for line in self.platform_markers)


def nearest_project(read: Read, folder: str, origin: str) -> LocalProject:
    """The project in the folder, or in the nearest one above it."""
    try:
        return _search(read, folder, origin)
    except BadFile as error:
        return LocalProject(fault=str(error))


def _search(read: Read, start: str, origin: str) -> LocalProject:
    for folder in folders_up(start):
        pyproject = toml_in(read, folder, "pyproject.toml", origin)
        has_setup = any(read(posixpath.join(folder, name)) is not None for name in PROJECT_FILES[1:])
        # A pyproject.toml may hold nothing but a linter's settings.
        is_project = "project" in pyproject or {"uv", "poetry"} & table_in(pyproject, "tool").keys()
        if is_project or has_setup or toml_in(read, folder, "uv.toml", origin):
            return _project(read, folder, pyproject, origin)
    return LocalProject()


def _project(read: Read, folder: str, pyproject: _Table, origin: str) -> LocalProject:
    root, root_pyproject = _workspace_root(read, folder, pyproject, origin)
    uv_file, uv_toml_file = posixpath.join(root, "pyproject.toml"), posixpath.join(root, "uv.toml")
    in_pyproject = table_in(root_pyproject, "tool", "uv")
    uv_toml = toml_in(read, root, "uv.toml", origin)
    # A uv.toml takes the place of the settings in `[tool.uv]`.
    uv = uv_toml or in_pyproject
    own_uv = table_in(pyproject, "tool", "uv")
    named_indexes = [*_items(own_uv, "index"), *_items(uv, "index"), *_items(in_pyproject, "index")]
    sources = _uv_sources(table_in(in_pyproject, "sources") | table_in(own_uv, "sources"), named_indexes)
    settings = _uv_settings(uv, f"{origin} {uv_toml_file if uv_toml else uv_file}")._replace(sources=sources)
    lines = []
    for key in ("override-dependencies", "constraint-dependencies"):
        lines += [(uv_toml_file, f"tool.uv.{key}", line) for line in _lines(_items(uv_toml, key))]
    markers = _lines([f"cell; {marker}" for marker in _items(in_pyproject, "environments")])
    pythons, stated_in = _pythons(read, folder, pyproject)
    settings = _with_poetry_sources(settings, table_in(pyproject, "tool", "poetry"))
    if table_in(pyproject, "tool", "pdm", "resolution").get("allow-prereleases") is True:
        settings = settings._replace(takes_prereleases=True)
    name = canonicalize_name(str(table_in(pyproject, "project").get("name", "")))
    return LocalProject(folder, pythons, stated_in, markers, settings, uv_file, tuple(lines), name=name)


def _workspace_root(read: Read, folder: str, pyproject: _Table, origin: str) -> tuple[str, _Table]:
    """The folder and the pyproject.toml of the uv workspace that has the project, or else its own."""
    if "workspace" in table_in(pyproject, "tool", "uv"):
        return folder, pyproject
    for above in list(folders_up(folder))[1:]:
        root = toml_in(read, above, "pyproject.toml", origin)
        workspace = table_in(root, "tool", "uv", "workspace")
        inner = posixpath.relpath(folder, above or ".")
        is_excluded = _matches(inner, _items(workspace, "exclude"))
        if _matches(inner, _items(workspace, "members")) and not is_excluded:
            return above, root
    return folder, pyproject


def _matches(folder: str, globs: list[Any]) -> bool:
    return any(fnmatchcase(folder, posixpath.normpath(str(glob))) for glob in globs)


def _uv_settings(uv: _Table, where: str) -> InstallSettings:
    default = uv.get("index-url")
    first = _items(uv, "extra-index-url")
    for index in _items(uv, "index"):
        if isinstance(index, dict) and not index.get("explicit"):
            if index.get("default"):
                default = index.get("url")
            else:
                first.append(index.get("url", ""))
    own_cutoffs = table_in(uv, "exclude-newer-package").items()
    return InstallSettings(
        main_index=None if default is None else str(default),
        first_indexes=tuple(map(str, first)),
        has_extra_index=bool(uv.get("find-links")),
        takes_prereleases=uv.get("prerelease") == "allow",
        exclude_newer=_cutoff(uv.get("exclude-newer", False), where),
        exclude_newer_of=tuple(
            (canonicalize_name(name), _cutoff(value, where)) for name, value in own_cutoffs
        ),
    )


def _uv_sources(sources: _Table, indexes: list[Any]) -> tuple[tuple[str, str], ...]:
    """The packages that are taken from a named index, with its address."""
    addresses = _addresses_by_name(indexes)
    found = []
    for package in sources:
        choices = [source for source in _items(sources, package) if isinstance(source, dict)]
        chosen = {addresses.get(str(source["index"]), "") for source in choices if "index" in source}
        if chosen:
            # Where markers choose among indexes, no one address stands for the package.
            found.append((canonicalize_name(package), chosen.pop() if len(chosen) == 1 else ""))
    return tuple(found)


def _with_poetry_sources(settings: InstallSettings, poetry: _Table) -> InstallSettings:
    indexes = [index for index in _items(poetry, "source") if isinstance(index, dict)]
    addresses = _addresses_by_name(indexes)
    sources = dict(settings.sources)
    tables = [table_in(poetry, "dependencies"), table_in(poetry, "dev-dependencies")]
    tables += [table_in(poetry, "group", group, "dependencies") for group in table_in(poetry, "group")]
    for table in tables:
        for package in table:
            for choice in _items(table, package):
                if isinstance(choice, dict) and str(choice.get("source", "pypi")).lower() != "pypi":
                    sources[canonicalize_name(package)] = addresses.get(str(choice["source"]), "")
    primary = [index for index in indexes if index.get("priority", "primary") in ("primary", "default")]
    own = [str(index["url"]) for index in primary if "url" in index]
    # A primary source turns the public index off, unless that is listed too.
    if own and not any("url" not in index for index in indexes):
        settings = settings._replace(main_index=own.pop())
    return settings._replace(
        sources=tuple(sources.items()),
        first_indexes=(*settings.first_indexes, *own),
        has_extra_index=settings.has_extra_index or any(i.get("priority") == "supplemental" for i in indexes),
    )


def _addresses_by_name(indexes: list[Any]) -> dict[str, str]:
    tables = [index for index in reversed(indexes) if isinstance(index, dict)]
    return {str(index.get("name")): str(index.get("url", "")) for index in tables}


def _cutoff(value: object, where: str) -> Cutoff | None:
    """uv's `exclude-newer`: a time, a day, a span such as "5 days" or "P5D", or false for none."""
    if value is False:
        return None
    text = str(value).strip()
    if moment := moment_of(text):
        return moment
    span = text.lower().lstrip("+-").removesuffix(" ago")
    if re.fullmatch(_ISO_SPAN, span):
        span = span[1:].replace("t", "")
    if re.fullmatch(rf"(?:{_SPAN_PART}[\s,]*){{1,5}}", span):
        seconds = sum(float(count) * _SECONDS_IN[unit[0]] for count, unit in re.findall(_SPAN_PART, span))
        return min(timedelta(seconds=seconds), timedelta(days=36500))
    raise BadFile(
        f'{where}: exclude-newer is `{shorten(text, 40)}`; write a date, or a span such as "5 days"'
    )


def _pythons(read: Read, folder: str, pyproject: _Table) -> tuple[tuple[str, ...], str]:
    """The Pythons that the project supports, and the file that says so."""
    path = posixpath.join(folder, "pyproject.toml")
    if required := table_in(pyproject, "project").get("requires-python"):
        return _pythons_in([str(required)]), path
    if required := table_in(pyproject, "tool", "poetry", "dependencies").get("python"):
        from driftbot._formats.poetry import poetry_clauses

        with suppress(ValueError):
            ranges = [",".join(poetry_clauses(part)) for part in re.split(r"\|+", str(required))]
            return _pythons_in(ranges), path
    for name in PROJECT_FILES[1:]:
        path = posixpath.join(folder, name)
        if found := _PYTHON_REQUIRES.search(_text(read, path, path)):
            return _pythons_in([found[1]]), path
    return (), ""


def _pythons_in(ranges: list[str]) -> tuple[str, ...]:
    """The Pythons of which some patch release is in one of the ranges."""
    try:
        specifiers = [SpecifierSet(text).to_range() for text in ranges]
    except InvalidSpecifier:
        return ()
    found = []
    for python in PYTHONS:
        patches = SpecifierSet(f">={python}.0,<={python}.99").to_range()
        if not all(patches.is_disjoint(allowed) for allowed in specifiers):
            found.append(python)
    return tuple(found)


def _text(read: Read, path: str, where: str) -> str:
    data = read(path) or b""
    if len(data) > limits.FILE_BYTES:
        raise BadFile(f"{where}: the limit is {limits.FILE_BYTES:,} bytes")
    return decode(data, where)[0]


def toml_in(read: Read, folder: str, name: str, origin: str) -> _Table:
    """A file that is not there is an empty table."""
    path = posixpath.join(folder, name)
    text = _text(read, path, f"{origin} {path}")
    return parse_toml(text, f"{origin} {path}")


def _items(table: _Table, key: str) -> list[Any]:
    """A key's items, or its one value."""
    return as_list(table.get(key, []))


def _lines(texts: list[Any]) -> tuple[Line, ...]:
    lines = []
    for text in texts:
        with suppress(ValueError):
            lines.append(parse_line(str(text).strip()))
    return tuple(lines)

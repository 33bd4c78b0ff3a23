"""tox's lists of requirements in tox.toml and under `[tool.tox]`."""

from collections.abc import Iterator
from typing import Any

from driftbot._formats.embedded.builder import FoundRequirement
from driftbot._formats.embedded.indexes import INDEX_VARIABLES
from driftbot._formats.embedded.requirement import line_of, version_span
from driftbot._formats.pip_options import PRE, index_options_among, option_for
from driftbot._formats.toml.tree import Keys, Toml, dotted
from driftbot._formats.tox_factors import Factors, names_the_version
from driftbot._pins.deliberate import Varies
from driftbot._pins.markers import all_of
from driftbot._util.toml import as_list


def read_tox_list(toml: Toml, array: Keys) -> None:
    """Only its strings are read. A table stands for what tox takes from elsewhere."""
    items = toml.get(array)
    if not isinstance(items, list):
        return
    top = array[:2] if array[0] == "tool" else ()
    environment = _environment(toml, top, array)
    marker = Factors([environment]).condition(environment).marker
    options = () if array[-1] == "requires" else tuple(_options(toml, top, array))
    section = toml.builder.new_section(dotted(array))
    for index, item in enumerate(items):
        line = line_of(item.strip()) if isinstance(item, str) else None
        if line is None:
            continue
        span, written = toml.span((*array, index)), toml.string((*array, index))
        if names_the_version(environment, line):
            toml.builder.scopes.mark(span, Varies.IN_A_MATRIX)
        version_spans = version_span(toml.builder, written.stripped(), line) if written else []
        if marker and not line.opaque:
            line = line.with_marker(all_of(line.marker, marker))
        requirement = FoundRequirement(
            line=line,
            span=span,
            section=section,
            version_spans=version_spans,
            comment_lines=toml.comment_lines(span.start),
            index_options=options,
        )
        toml.builder.add(requirement)


def _environment(toml: Toml, top: Keys, array: Keys) -> str:
    """The name of the environment that alone installs the list, if there is one."""
    if array[len(top)] != "env":
        return ""
    name = str(array[-2])
    for keys in toml.find(".".join(map(str, (*top, "env.*.deps")))):
        for item in as_list(toml.get(keys)):
            if isinstance(item, dict) and (item.get("env") == name or name in as_list(item.get("of"))):
                return ""
    return name


def _options(toml: Toml, top: Keys, array: Keys) -> Iterator[str]:
    """Its indexes and `--pre`. An environment has what `env_run_base` has, unless it has its own."""

    def setting(key: str) -> list[Any]:
        own = toml.get((*array[:-1], key))
        return as_list(toml.get((*top, "env_run_base", key)) if own is None else own)

    texts = [item for item in (*setting("deps"), *setting("install_command")) if isinstance(item, str)]
    yield from index_options_among(" ".join(texts).split())
    if setting("pip_pre") == [True]:
        yield PRE
    for table in setting("set_env"):
        if isinstance(table, dict):
            for name in sorted(table.keys() & INDEX_VARIABLES.keys()):
                yield from option_for(INDEX_VARIABLES[name], str(table[name]))

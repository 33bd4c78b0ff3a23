"""Travis CI's configs."""

import re

from driftbot._formats.ci.scripts import CiFormat, YamlScripts
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.embedded.variables import Definition
from driftbot._formats.shell.dialects import POSIX
from driftbot._formats.text import Span
from driftbot._formats.yaml_tree import Node, comment_line_of, mapped_text_of, parse_yaml

_PHASE = r"(before_|after_)?(install|script)|before_(cache|deploy)|after_(success|failure|deploy)"
_SETTING = r"""(?<!\S)(\w+)=((?:"[^"]*"|'[^']*'|\S)*)"""


class Travis(CiFormat):
    """The install commands in the phases of the build and of its jobs. Travis runs bash on every system."""

    def read(self, builder: DocumentBuilder) -> None:
        scripts = YamlScripts(builder)
        root = parse_yaml(builder)
        env = root["env"]
        _define(scripts, env["global"], root.span, is_certain=True)
        for rows in (env, env["jobs"], env["matrix"]):
            _define(scripts, rows, root.span, is_certain=False)
        _read_phases(scripts, root)
        for job in [*root["jobs"]["include"].items, *root["matrix"]["include"].items]:
            # The jobs share the build's phases, so they are its branches.
            builder.scopes.branch(job.span, job["name"].text)
            _define(scripts, job["env"], root.span, is_certain=False)
            _read_phases(scripts, job)
        scripts.finish()


def _define(scripts: YamlScripts, rows: Node, reach: Span, *, is_certain: bool) -> None:
    """Only `env.global` holds for every job. Any other row is one cell of a matrix."""
    builder = scripts.builder
    if not is_certain and not rows.pairs:
        scripts.note_matrix(rows)
    for row in filter(scripts.is_new, rows.items or [rows]):
        text = mapped_text_of(builder, row)
        for found in re.finditer(_SETTING, text.text):
            name, value = text.cut(*found.span(1)), text.cut(*found.span(2)).unquoted()
            builder.indexes.note(reach, name.text, value.text)
            comment_lines = comment_line_of(builder, row)
            scripts.shell.variables.define(Definition(name, [value], comment_lines, is_certain=is_certain))


def _read_phases(scripts: YamlScripts, job: Node) -> None:
    for mapping in (job, job["<<"]):
        for name in mapping.pairs:
            if re.fullmatch(_PHASE, name):
                scripts.read(mapping, name, POSIX)

"""CircleCI's configs."""

import re

from driftbot._formats.ci.scripts import CiFormat, YamlScripts
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.shell.dialects import POSIX, POSIX_OR_POWERSHELL, Dialect, dialect_of
from driftbot._formats.text import MappedText, Span
from driftbot._formats.yaml_tree import Node, parse_yaml

_PARAMETER = r"<<[#/^]? *((?:pipeline|parameters|matrix)\.[\w.-]+) *>>"


class CircleCi(CiFormat):
    """The install commands in the `run` steps of jobs, commands and anchors."""

    def read(self, builder: DocumentBuilder) -> None:
        scripts = _CircleScripts(builder)
        root = parse_yaml(builder)
        for key, job in (*root["jobs"].pairs.values(), *root["commands"].pairs.values()):
            scripts.note_job(job, key.text)
            _read_steps(scripts, job, _jobs_dialect(job), job.span)
        _read_steps(scripts, root, POSIX, root.span)
        scripts.finish()


class _CircleScripts(YamlScripts):
    """A shell would take `<< parameters.name >>` for a heredoc, but CircleCI has filled it in by then."""

    def __init__(self, builder: DocumentBuilder) -> None:
        super().__init__(builder)
        self.walked: set[Node] = set()

    def code(self, node: Node) -> MappedText:
        return super().code(node).rewritten(_PARAMETER, lambda found: "${{ " + found[1] + " }}")


def _jobs_dialect(job: Node) -> Dialect | None:
    executor = job["executor"]
    if shell := job["shell"].text or executor["shell"].text:
        return dialect_of(shell)
    machine = f"{executor.text} {executor['name'].text} {job['machine']['image'].text}"
    return POSIX_OR_POWERSHELL if re.search(r"(?<![a-z])win|<<", machine) else POSIX


def _read_steps(scripts: _CircleScripts, holder: Node, default: Dialect | None, reach: Span) -> None:
    for node in holder.walk(scripts.walked):
        run = node["run"]
        scripts.define_all(node["environment"], node.span if "command" in node.pairs else reach)
        for name in ("when", "unless"):
            if node[name]["steps"].items:
                scripts.builder.scopes.branch(node[name].span)
        dialect = dialect_of(run["shell"].text) if run["shell"].text else default
        if dialect and run.pairs:
            scripts.note_step(node, run["name"].text)
            scripts.read(run, "command", dialect, node)
        elif dialect:
            scripts.read(node, "run", dialect, node)

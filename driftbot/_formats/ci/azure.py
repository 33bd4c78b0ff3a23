"""Azure Pipelines and their templates."""

import re

from driftbot._formats.ci.scripts import CiFormat, YamlScripts
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.shell.dialects import (
    CMD,
    CMD_COMMENT_MARKS,
    POSIX,
    POSIX_OR_CMD,
    POWERSHELL,
    UNKNOWN_WINDOWS,
    Dialect,
)
from driftbot._formats.yaml_tree import Node, parse_yaml

_READ_WITH_THEIR_STEP = ("variables", "env", "inputs")
_SHELLS = {"bash": POSIX, "pwsh": POWERSHELL, "powershell": POWERSHELL}


class AzurePipelines(CiFormat):
    """The install commands in script steps, and in the inline scripts of tasks."""

    comment_marks = ("#", *CMD_COMMENT_MARKS)

    def read(self, builder: DocumentBuilder) -> None:
        scripts = YamlScripts(builder)
        root = parse_yaml(builder)
        # `${{ if }}` and `${{ each }}` put steps at any depth.
        waiting = [(root, POSIX_OR_CMD)]
        while waiting:
            node, dialect = waiting.pop()
            if (node.pairs or node.items) and scripts.is_new(node):
                dialect = _pools_dialect(node["pool"]) or dialect
                _note(scripts, node)
                _read_step(scripts, node, dialect)
                inner = [
                    value for name, (_, value) in node.pairs.items() if name not in _READ_WITH_THEIR_STEP
                ]
                waiting += [(child, dialect) for child in reversed([*node.items, *inner])]
        scripts.finish()


def _pools_dialect(pool: Node) -> Dialect | None:
    """That of `script`, which is cmd on Windows and bash elsewhere."""
    name = pool.text or pool["vmImage"].text or pool["name"].text
    if not name:
        return None
    if "$" not in name and re.search(r"(?i)ubuntu|linux|macos", name):
        return POSIX
    if "$" not in name and re.search(r"(?i)windows|win20", name):
        return CMD._replace(comment_mark=None)
    return POSIX_OR_CMD


def _note(scripts: YamlScripts, node: Node) -> None:
    if name := node["job"].text or node["deployment"].text:
        scripts.note_job(node, name, node["displayName"].text)
    else:
        scripts.note_step(node, node["displayName"].text, _condition(node["condition"].text))
    for name, (_, value) in node.pairs.items():
        if re.match(r"\$\{\{\s*(if|else)", name):
            scripts.builder.scopes.branch(value.span, _condition(name))
    scripts.note_matrix(node["strategy"]["matrix"])
    scripts.define_all(node["env"], node.span)
    scripts.define_all(node["variables"], node.span)
    for variable in node["variables"].items:
        scripts.define(variable["name"], variable["value"], node.span, variable)


def _condition(text: str) -> str:
    """With `!` for a negation, as other languages have it."""
    return re.sub(r"\b(ne|not)\(", "!(", text)


def _read_step(scripts: YamlScripts, step: Node, script_dialect: Dialect) -> None:
    for name, dialect in {**_SHELLS, "script": script_dialect}.items():
        scripts.read(step, name, dialect, step)
    task = step["task"].text.partition("@")[0].lower()
    if task and task != "pythonscript":
        dialect = {**_SHELLS, "cmdline": script_dialect}.get(task, UNKNOWN_WINDOWS)
        for name in ("script", "inlineScript", "Inline"):
            scripts.read(step["inputs"], name, dialect, step)

"""GitHub's workflows and composite actions."""

import re

from driftbot._formats.ci.scripts import CiFormat, YamlScripts
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.interface import File
from driftbot._formats.shell.dialects import (
    CMD_COMMENT_MARKS,
    POSIX,
    POSIX_OR_POWERSHELL,
    POWERSHELL,
    UNKNOWN,
    Dialect,
    dialect_of,
)
from driftbot._formats.yaml_tree import Node, is_yaml, parse_yaml

_SCRIPT_INPUT = r"(?i)([\w-]*[_-])?(script|commands?|cmd|run)|CIBW_BEFORE_\w+"


class Workflow(CiFormat):
    """The install commands in `run` steps, and in scripts that are given to actions and called workflows."""

    comment_marks = ("#", *CMD_COMMENT_MARKS)

    def is_worth_parsing(self, file: File) -> bool:
        """A broken one is parsed too, to report it. Outside `.github`, an action.yml may be anything."""
        return super().is_worth_parsing(file) or (file.path.startswith(".github/") and not is_yaml(file))

    def read(self, builder: DocumentBuilder) -> None:
        root = parse_yaml(builder)
        scripts = YamlScripts(builder)
        scripts.define_all(root["env"], root.span)
        _read_job(scripts, root["runs"], root)
        for key, job in root["jobs"].pairs.values():
            scripts.note_job(job, key.text, job["name"].text)
            _read_job(scripts, job, root)
        _read_inputs(scripts, root)
        scripts.finish()


def _read_job(scripts: YamlScripts, job: Node, root: Node) -> None:
    if not scripts.is_new(job):
        return
    default_shell = job["defaults"]["run"]["shell"].text or root["defaults"]["run"]["shell"].text
    runners_dialect = _runners_dialect(job)
    scripts.define_all(job["env"], job.span)
    scripts.note_matrix(job["strategy"]["matrix"])
    _read_inputs(scripts, job)
    for step in job["steps"].items if scripts.is_new(job["steps"]) else []:
        scripts.note_step(step, step["name"].text, step["if"].text)
        scripts.define_all(step["env"], step.span)
        shell = step["shell"].text or default_shell
        if dialect := dialect_of(shell) if shell else runners_dialect:
            scripts.read(step, "run", dialect, step)
        if step["uses"].text.startswith("actions/cache"):
            scripts.shell.variables.harmless.append(step.span)
        # That action's `script` is JavaScript.
        if "github-script" not in step["uses"].text:
            _read_inputs(scripts, step)


def _read_inputs(scripts: YamlScripts, step: Node) -> None:
    """Of a step, a job or the whole workflow."""
    for inputs in filter(scripts.is_new, (step["with"], step["env"])):
        for name in inputs.pairs:
            if re.fullmatch(_SCRIPT_INPUT, name):
                scripts.read(inputs, name, UNKNOWN, step)


def _runners_dialect(job: Node) -> Dialect:
    """A job that may run on Windows gets only what PowerShell and bash read alike."""
    labels = " ".join(node.text for node in job["runs-on"].walk())
    if "${{" in labels:
        return POSIX_OR_POWERSHELL
    if re.search(r"(?i)ubuntu|linux|macos", labels):
        return POSIX
    return POWERSHELL if "windows" in labels.lower() else POSIX_OR_POWERSHELL

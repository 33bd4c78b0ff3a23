"""GitHub's workflows and composite actions."""

import re

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat
from driftbot._formats.embedded.indexes import INDEX_VARIABLES
from driftbot._formats.interface import File
from driftbot._formats.shell.installers import CHEAP_TEST
from driftbot._formats.shell.reader import (
    CMD,
    POSIX,
    POSIX_OR_POWERSHELL,
    POSIX_SHELL,
    POWERSHELL,
    UNKNOWN,
    Dialect,
    Script,
    ShellReader,
    mentions_an_installer,
)
from driftbot._formats.yaml_tree import Node, comment_line_of, is_yaml, mapped_text_of, parse_yaml
from driftbot._pins.deliberate import Oldest, Varies, says_oldest

_PATHS = r"(^|/)(\.(github|gitea|forgejo)/workflows/[^/]+|action)\.ya?ml$"
_EITHER_SHELL = "either bash or pwsh"
_SCRIPT_INPUT = r"(?i)([\w-]*[_-])?(script|commands?|cmd|run)|CIBW_BEFORE_\w+"


class Workflow(EmbeddedFormat):
    """The install commands in `run` steps, and in scripts that are given to actions and called workflows."""

    def takes(self, path: str) -> bool:
        return path.endswith((".yml", ".yaml")) and re.search(_PATHS, path) is not None

    def is_worth_parsing(self, file: File) -> bool:
        """A broken one is parsed too, to report it. Outside `.github`, an action.yml may be anything."""
        return mentions_an_installer(file) or (file.path.startswith(".github/") and not is_yaml(file))

    def read(self, builder: DocumentBuilder) -> None:
        root = parse_yaml(builder)
        reader = _WorkflowReader(builder)
        for job in dict.fromkeys([root["runs"], *(job for _, job in root["jobs"].pairs.values())]):
            default_shell = job["defaults"]["run"]["shell"].text or root["defaults"]["run"]["shell"].text
            reader.read_job(job, default_shell or _runners_shell(job))
        for key, job in root["jobs"].pairs.values():
            builder.scopes.job(job.span, key.text, job["name"].text)
        reader.read_inputs(root)
        reader.define_variables(reader.variables)
        reader.shell.finish()


class _WorkflowReader:
    """Hands a workflow's scripts to the shell's reader, each once, however many aliases lead to it."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.shell = ShellReader(builder)
        self.seen: set[Node] = set()
        self.variables: list[Node] = []
        """Each `env` and `matrix` that has been passed."""

    def read_job(self, job: Node, default_shell: str) -> None:
        self.shell.job_end = job.stop
        self.read_inputs(job)
        self.variables.append(job["strategy"]["matrix"])
        self.builder.scopes.mark(job["strategy"]["matrix"].span, Varies.IN_A_MATRIX)
        for step in job["steps"].items if self.is_new(job["steps"]) else []:
            self.note_scope(step)
            dialect = _dialect(step["shell"].text or default_shell)
            if dialect and "run" in step.pairs:
                self.read_script(step, "run", dialect, step)
            # That action's `script` is JavaScript.
            if "github-script" not in step["uses"].text:
                self.read_inputs(step)

    def note_scope(self, step: Node) -> None:
        if condition := step["if"].text:
            self.builder.scopes.branch(step.span, condition)
        if says_oldest(step["name"].text):
            self.builder.scopes.mark(step.span, Oldest(step["name"].text))

    def read_inputs(self, step: Node) -> None:
        """Of a step, a job or the whole workflow."""
        for name in sorted(step["env"].pairs.keys() & INDEX_VARIABLES.keys()):
            self.builder.indexes.note(step.span, name, step["env"][name].text)
        for inputs in filter(self.is_new, (step["with"], step["env"])):
            for name in inputs.pairs:
                if re.fullmatch(_SCRIPT_INPUT, name):
                    self.read_script(inputs, name, UNKNOWN, step)
        self.variables.append(step["env"])

    def read_script(self, mapping: Node, name: str, dialect: Dialect, step: Node) -> None:
        key, value = mapping.pairs[name]
        if self.is_new(value) and re.search(CHEAP_TEST, value.text):
            comment_lines = comment_line_of(self.builder, key)
            comment_lines += [
                comment_line
                for comment_line in comment_line_of(self.builder, step)
                if comment_line not in comment_lines
            ]
            code = mapped_text_of(self.builder, value)
            self.shell.read(Script(code, dialect, comment_lines, has_own_lines=value.style == "|"))

    def define_variables(self, mappings: list[Node]) -> None:
        """Tell the shell's reader the values of the variables that its commands use."""
        used = self.shell.used_variables()
        for mapping in Node(items=mappings).walk() if used else ():
            for name in sorted(used & mapping.pairs.keys()):
                for node in filter(self.is_new, mapping[name].items or [mapping[name]]):
                    self.shell.define(name, mapped_text_of(self.builder, node))

    def is_new(self, node: Node) -> bool:
        is_new = node not in self.seen
        self.seen.add(node)
        return is_new


def _runners_shell(job: Node) -> str:
    """A job that may run on Windows gets only what PowerShell and bash read alike."""
    labels = " ".join(node.text for node in job["runs-on"].walk())
    if "${{" in labels:
        return _EITHER_SHELL
    if re.search(r"(?i)ubuntu|linux|macos", labels):
        return "bash"
    return "pwsh" if "windows" in labels.lower() else _EITHER_SHELL


def _dialect(shell: str) -> Dialect | None:
    """None for a language that is no shell, such as Python."""
    if re.match(rf"{POSIX_SHELL}\b|msys2", shell):
        return POSIX
    if shell == _EITHER_SHELL:
        return POSIX_OR_POWERSHELL
    if re.match(r"pwsh|powershell", shell):
        return POWERSHELL
    if shell.startswith("cmd"):
        return CMD
    if re.match(r"python|node|perl|ruby|Rscript|julia", shell):
        return None
    return UNKNOWN

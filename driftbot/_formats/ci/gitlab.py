"""GitLab's pipelines."""

import re

from driftbot._formats.ci.scripts import CiFormat, YamlScripts
from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.shell.dialects import POSIX, POSIX_OR_POWERSHELL
from driftbot._formats.text import MappedText, Span
from driftbot._formats.yaml_tree import Node, parse_yaml_documents

_SCRIPT_KEYS = ("before_script", "script", "after_script")


class GitLabCi(CiFormat):
    """The install commands in the scripts of jobs, of templates and of `default`."""

    def read(self, builder: DocumentBuilder) -> None:
        scripts = _GitLabScripts(builder)
        # A component's pipeline follows a document with its `spec`.
        for root in parse_yaml_documents(builder).items:
            for key, job in root.pairs.values():
                _define(scripts, job["variables"], job, root.span)
                scripts.note_job(job, key.text)
                scripts.note_matrix(job["parallel"]["matrix"])
            _define(scripts, root["variables"], root, root.span)
            _read_job(scripts, "", root)
            for name, (_, job) in root.pairs.items():
                _read_job(scripts, name, job)
            # What is left of the hidden keys are lists of commands, for `!reference` and for other files.
            for name, (_, hidden) in root.pairs.items():
                if name.startswith(".") and hidden.items:
                    scripts.read(root, name, POSIX)
        scripts.finish()


class _GitLabScripts(YamlScripts):
    """GitLab fills in `$[[ inputs.name ]]` before a shell sees it."""

    def code(self, node: Node) -> MappedText:
        return super().code(node).rewritten(r"\$\[\[([^\[\]\n]*)\]\]", lambda found: "${{" + found[1] + "}}")


def _define(scripts: YamlScripts, variables: Node, job: Node, pipeline: Span) -> None:
    """Through `extends` and anchors, a template's variables may reach any script."""
    is_template = not any(key in job.pairs for key in ("script", "extends"))
    for name, value in variables.pairs.values() if scripts.is_new(variables) else ():
        scripts.define(name, value["value"] if value.pairs else value, pipeline if is_template else job.span)


def _read_job(scripts: YamlScripts, name: str, job: Node) -> None:
    hints = [name, *(node.text for key in ("tags", "extends") for node in [job[key], *job[key].items])]
    may_be_windows = re.search(r"(?i)windows|(?<![a-z])win(?![a-z])", " ".join(hints))
    for key in _SCRIPT_KEYS:
        scripts.read(job, key, POSIX_OR_POWERSHELL if may_be_windows else POSIX)

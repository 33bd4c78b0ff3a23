"""Finds where a script names an index for the install commands that follow."""

import re
from collections.abc import Sequence

from driftbot._formats.embedded.indexes import INDEX_VARIABLES, IndexVariables
from driftbot._formats.embedded.variables import TEMPLATE
from driftbot._formats.shell.installers import is_speaker
from driftbot._formats.shell.syntax import Command
from driftbot._formats.text import MappedText, Span

_VALUE = rf"""(?P<value>"[^"\n]*"|'[^'\n]*'|(?:{TEMPLATE}|[^\s;&|"'])*)"""
_ASSIGNMENT = re.compile(rf"(?<![\w${{])(?P<variable>{'|'.join(INDEX_VARIABLES)})(?:=| += *){_VALUE}")
_PIP_CONFIG = re.compile(
    rf"""\bconfig\s+(?:--\S+\s+)*set\s+(?:--\S+\s+)*["']?(?:global|install)\.(?P<key>[\w-]+)["']?\s+{_VALUE}"""
)


def note_indexes(
    settings: IndexVariables,
    code: MappedText,
    commands: Sequence[Command],
    functions: Sequence[Span],
    job_end: int,
) -> None:
    """`job_end` is where in the file the effect of a written setting ends, as that of `pip config` does."""
    for found in _PIP_CONFIG.finditer(code.text):
        if not _is_in_a_comment(code.text, found.start()):
            variable = "PIP_" + found["key"].upper().replace("-", "_")
            settings.note(Span(code.starts[found.start()], job_end), variable, found["value"])
    for found in _ASSIGNMENT.finditer(code.text):
        if not _is_in_a_comment(code.text, found.start()):
            for span in _reach(code, found.start(), commands, functions, job_end):
                settings.note(span, found["variable"], found["value"])


def _reach(
    code: MappedText, offset: int, commands: Sequence[Command], functions: Sequence[Span], job_end: int
) -> list[Span]:
    """Where the variable that is set at this offset of the script has that value."""
    start = code.starts[offset]
    for command in reversed(commands):
        if command.words and command.start <= offset and start < command.stop:
            program, stop = command.words[0].value.text, command.stop
            if is_speaker(program):
                # As in `echo "PIP_INDEX_URL=…" >> "$GITHUB_ENV"`.
                is_written = re.compile(r".*[>|]").match(code.text, offset)
                return [Span(start, job_end)] if is_written else []
            if not re.match(r"(?i)set|\$env:", program):
                return [Span(start, stop)]
    # A function that stands above it may be called below.
    return [Span(start, code.span.stop), *(span for span in functions if span.stop <= start)]


def _is_in_a_comment(text: str, offset: int) -> bool:
    return (
        re.search(r"(?<!\S)#|^\s*(@?(?i:rem) |::)", text[text.rfind("\n", 0, offset) + 1 : offset])
        is not None
    )

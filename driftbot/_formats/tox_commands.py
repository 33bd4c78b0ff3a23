"""The install commands in tox's `commands`."""

import re
from collections.abc import Iterator

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder
from driftbot._formats.shell.installers import CHEAP_TEST
from driftbot._formats.shell.reader import Script, ShellReader
from driftbot._formats.shell.words import command_of
from driftbot._formats.text import MappedText, Span
from driftbot._formats.tox_factors import FACTORS, Factors
from driftbot._pins.deliberate import Varies


def read_commands(builder: DocumentBuilder, value: Span, environment: str, factors: Factors) -> None:
    """`value` is where the option's value stands, with its comments."""
    shell = ShellReader(builder)
    builder.scopes.job(value, environment)
    for line in _commands(builder.whole.cut(*value)):
        prefix = re.match(FACTORS, line.text)
        condition = prefix[1].strip() if prefix else ""
        if condition:
            builder.scopes.branch(line.span, condition)
        if any("python" in factors.condition(name).marker for name in (condition, environment)):
            # A command can take no marker, and its version may be the last for that Python.
            builder.scopes.mark(line.span, Varies.IN_A_MATRIX)
        code = line.cut(prefix.end() if prefix else 0).rewritten(r"\A[-!] *", "")
        code = code.rewritten(r"\{(env|base)_?python\}", "python").rewritten(r"\{/\}", "/")
        if code.text:
            script = Script(code, comment_lines=[CommentLine(builder.row(line.span.start))])
            shell.read_command(script, command_of(code))
    shell.variables.finish()


def _commands(value: MappedText) -> Iterator[MappedText]:
    """Each on one line, without comments."""
    code = value.rewritten(r"\r|(?<=\n)[ \t]*+[#;].*\n?|(?<![^\s])#.*", "").rewritten(r"\\[ \t]*\n", " ")
    for line in code.pieces(r"\S.*"):
        if re.search(CHEAP_TEST, line.text):
            yield line.stripped()

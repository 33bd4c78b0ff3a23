"""Dockerfiles."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat
from driftbot._formats.embedded.variables import Definition
from driftbot._formats.interface import File
from driftbot._formats.shebangs import POSIX_SHELL, SHELL_SHEBANG
from driftbot._formats.shell.dialects import POSIX, UNKNOWN_WINDOWS
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer
from driftbot._formats.shell.syntax import Command, Word
from driftbot._formats.text import MappedText, Span

_KEYWORD = r"(?i)\s*(?:ONBUILD\s+)?([a-z]+)\s+(?:--\S+\s+)*"
_JSON_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_EXEC_FORM = rf"\[\s*{_JSON_STRING}(?:\s*,\s*{_JSON_STRING})*+\s*\]\s*"
_HEREDOC = r"""(?<!\S)\d*<<-?[ \t]*(["']?)([A-Za-z_][\w.-]*)\1|\(\([^()]*|"(?:[^"\\]|\\.)*+"|'[^']*'"""
_WINDOWS_IMAGE = r"(?i)windows|nanoserver|servercore"


class _Instruction(Struct, frozen=True):
    """One instruction, with all the lines that belong to it."""

    keyword: str
    row: int
    arguments: MappedText
    """On one line, as Docker joins them."""
    heredocs: MappedText
    """The lines after it that belong to its heredocs."""


class Dockerfile(EmbeddedFormat):
    """The install commands in `RUN`, `CMD` and `ENTRYPOINT` instructions."""

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)

    def read(self, builder: DocumentBuilder) -> None:
        shell = ShellReader(builder)
        escape = _escape_character(builder)
        # On Windows, Docker and the shell each take quotes away, so none can be relied on.
        dialect = UNKNOWN_WINDOWS if escape == "`" else POSIX
        instructions = list(_instructions(builder, escape))
        stages = _stages(builder, instructions)
        named_stages: dict[str, Span] = {}
        for instruction in instructions:
            keyword, arguments = instruction.keyword, instruction.arguments
            if keyword == "FROM":
                shell.job_end = stages[instruction.row].stop
                _start_stage(builder, arguments.text, stages[instruction.row], named_stages)
            if (keyword == "FROM" and re.search(_WINDOWS_IMAGE, arguments.text)) or (
                keyword == "SHELL" and re.search(r"(?i)powershell|pwsh|\bcmd\b", arguments.text)
            ):
                dialect = UNKNOWN_WINDOWS
            elif keyword in ("ARG", "ENV"):
                rest_of_stage = Span(builder.starts[instruction.row], shell.job_end)
                for name, value in _settings(keyword, arguments):
                    shell.variables.define(
                        Definition(name, [value.unquoted()], [CommentLine(instruction.row)])
                    )
                    # An `ARG` before the first `FROM` holds only in a stage that names it again.
                    if instruction.row > min(stages, default=-1):
                        builder.indexes.note(
                            rest_of_stage, name.text, _index_value(keyword, name.text, value)
                        )
            elif keyword in ("RUN", "CMD", "ENTRYPOINT"):
                script = Script(arguments, dialect, [CommentLine(instruction.row)], has_own_lines=False)
                _read_command(shell, script, instruction.heredocs)
        shell.variables.finish()


def _stages(builder: DocumentBuilder, instructions: list[_Instruction]) -> dict[int, Span]:
    """By the row of their `FROM`."""
    rows = [instruction.row for instruction in instructions if instruction.keyword == "FROM"]
    edges = [*(builder.starts[row] for row in rows), len(builder.text)]
    return {row: Span(*pair) for row, pair in zip(rows, pairwise(edges), strict=True)}


def _start_stage(builder: DocumentBuilder, arguments: str, stage: Span, named: dict[str, Span]) -> None:
    names = re.findall(r"(?i)\sAS\s+(\S+)", arguments)
    builder.scopes.job(stage, *names)
    if base := named.get(arguments.lower().partition(" ")[0].strip()):
        builder.indexes.inherit(base, stage)
    named |= dict.fromkeys(map(str.lower, names), stage)


def _settings(keyword: str, arguments: MappedText) -> Iterator[tuple[MappedText, MappedText]]:
    """The variables of an `ARG` or `ENV`, which also has the older form `ENV NAME value`."""
    if keyword == "ENV" and (older := re.match(r"(\w+)[ \t]+", arguments.text)):
        yield arguments.cut(*older.span(1)), arguments.cut(older.end()).stripped()
        return
    for found in re.finditer(r"""(?<!\S)(\w+)(?:=|(?!\S))((?:"[^"]*"|'[^']*'|\S)*)""", arguments.text):
        yield arguments.cut(*found.span(1)), arguments.cut(*found.span(2))


def _index_value(keyword: str, name: str, value: MappedText) -> str:
    """An `ARG` without a value is given one from outside."""
    return f"${name}" if keyword == "ARG" and not value.text else value.text


def _read_command(shell: ShellReader, script: Script, heredocs: MappedText) -> None:
    code = script.code
    if re.fullmatch(_EXEC_FORM, code.text):
        words = [_json_word(string) for string in code.pieces(_JSON_STRING)]
        shell.read_command(script, Command(words, 0, line_start=None, heredoc=None, is_certain=True))
    elif not heredocs.text:
        shell.read(script)
    elif opening := re.match(r"<<-?\s*\S+\s*", code.text):
        # The grammar for bash cannot read a heredoc that stands before its command.
        command = code.cut(opening.end())
        shell.read(script._replace(code=command))
        if _is_run_by_a_shell(heredocs.text, command.text):
            shell.read(script._replace(code=heredocs, has_own_lines=True))
    else:
        starts, stops = [*code.starts, *heredocs.starts], [*code.stops, *heredocs.stops]
        shell.read(script._replace(code=MappedText(code.text + heredocs.text, starts, stops)))


def _is_run_by_a_shell(heredoc: str, command: str) -> bool:
    if command:
        return re.match(rf"{POSIX_SHELL}(?!\S)", command) is not None
    return not heredoc.startswith("#!") or re.match(SHELL_SHEBANG, heredoc) is not None


def _json_word(string: MappedText) -> Word:
    value = string.cut(1, -1).inside('"').rewritten(r"\\u....|\\.", lambda found: json.loads(f'"{found[0]}"'))
    return Word(value, string.cut(0, 0), '"')


def _escape_character(builder: DocumentBuilder) -> str:
    directives = re.match(r"(?:#[ \t]*\w+[ \t]*=.*\n)*", builder.text)
    return "`" if directives and re.search(r"(?i)#\s*escape\s*=\s*`", directives[0]) else "\\"


def _instructions(builder: DocumentBuilder, escape: str) -> Iterator[_Instruction]:
    continuation = rf"{re.escape(escape)}[ \t]*\r?\n(?:[ \t]*(?:#.*|\r)?\n)*+"
    logical_line = re.compile(rf"(?m)^[ \t]*[^#\s](?:{continuation}|.)*+\n?")
    offset = 0
    while found := logical_line.search(builder.text, offset):
        offset = found.end()
        joined = builder.whole.cut(*found.span()).rewritten(continuation, "")
        if keyword := re.match(_KEYWORD, joined.text):
            arguments = joined.cut(keyword.end())
            if keyword[1].upper() in ("RUN", "COPY", "ADD"):
                offset = _end_of_heredocs(builder, arguments.text, offset)
            heredocs = builder.whole.cut(found.end(), offset)
            yield _Instruction(keyword[1].upper(), builder.row(found.start()), arguments, heredocs)


def _end_of_heredocs(builder: DocumentBuilder, arguments: str, offset: int) -> int:
    for opening in re.finditer(_HEREDOC, arguments):
        if name := opening[2]:
            closing = re.compile(rf"(?m)^\t*{re.escape(name)}\r?$\n?").search(builder.text, offset)
            if closing is None:
                raise builder.fault(offset - 1, f"the heredoc {name} has no end")
            offset = closing.end()
    return offset

"""Reads the install commands of a shell script, whichever kind of file it stands in."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder
from driftbot._formats.embedded.entry import SHELL_SPECIALS
from driftbot._formats.embedded.variables import Definition, Variables
from driftbot._formats.interface import File
from driftbot._formats.shebangs import POSIX_SHELL
from driftbot._formats.shell.arguments import read_arguments
from driftbot._formats.shell.dialects import POSIX, UNKNOWN_WINDOWS, Dialect, Grammar
from driftbot._formats.shell.indexes import note_indexes
from driftbot._formats.shell.installers import CHEAP_TEST, is_speaker
from driftbot._formats.shell.syntax import Assignment, Command, Syntax, Unparsed
from driftbot._formats.text import MappedText
from driftbot._util import limits
from driftbot._util.encoding import decode

if TYPE_CHECKING:
    from driftbot._formats.shell.scanner import Scanner

_PLAIN_INSTALL = r"(?m)^[ \t]*+(?:[\w./-]++ ){0,3}pip3? install(?= .*(?:[<>]|[=!~]=))"
_WINDOWS_SHELL = r"(?i)(.*[/\\])?(cmd|pwsh|powershell)(\.exe)?|start-process"
_WINDOWS_CODE_OPTION = r"(?i)//?[ck]|-c(ommand)?|-argumentlist"


class Script(NamedTuple):
    """Shell code, and what its file knows about it."""

    code: MappedText
    dialect: Dialect = POSIX
    comment_lines: Sequence[CommentLine] = ()
    """Those outside the code, such as its workflow step's."""
    has_own_lines: bool = True
    """Whether each of its lines is a line of the file, so that a comment can be put between them."""
    depth: int = 0


def mentions_an_installer(file: File) -> bool:
    """A cheap test that spares most files the parser."""
    text = decode(file.data, file.where)[0].lower()
    if any(word in text for word in ("pipx", "uv", "get-pip")):
        return True
    return "install" in text and re.search("pip(?!e)", text) is not None


class ShellReader:
    """Adds the requirements in a file's scripts to its builder. Each install command is a list of its own.

    A format hands it the file's scripts and variables, and then calls `variables.finish`.
    """

    def __init__(self, builder: DocumentBuilder, *, ignores_case: bool = False) -> None:
        self._builder = builder
        self.job_end = len(builder.text)
        """Where the scripts end that run on the same machine as the one that is read next."""
        self.variables = Variables(builder, ignores_case=ignores_case)

    def read(self, script: Script) -> None:
        if not re.search(CHEAP_TEST, script.code.text):
            return
        if script.depth > limits.SCRIPT_NESTING:
            cause = f"scripts may nest {limits.SCRIPT_NESTING} deep at most"
            raise self._builder.fault(script.code.span.start, cause)
        code = script.code.rewritten(r"\r(?=\n)", "")
        if script.dialect.grammar is Grammar.ANY:
            code = code.rewritten(r"(?s)<#.*?(?:#>|\Z)", "").rewritten(r"(?<=\s)[`^](?=\n)", "\\")
        try:
            syntax = _parsed(script._replace(code=code))
        except Unparsed as fault:
            if script.code is self._builder.whole or script.dialect is POSIX:
                raise self._builder.fault(code.starts[fault.offset], fault.cause) from None
            # A step's shell may have been guessed wrongly, and its fault must not hide the other steps.
            self.read(script._replace(dialect=UNKNOWN_WINDOWS))
        else:
            self._read_statements(script._replace(code=code), syntax)

    def _read_statements(self, script: Script, syntax: "Syntax | Scanner") -> None:
        blocks = list(syntax.blocks())
        for block in blocks:
            note = self._builder.scopes.branch if block.is_branch else self._builder.scopes.named
            note(block.code.span, block.heading)
        commands = []
        for statement in syntax.statements(CHEAP_TEST):
            if isinstance(statement, Command):
                commands.append(statement)
                self.read_command(script, statement)
            else:
                self._read_assignment(script, statement)
        functions = [block.code.span for block in blocks if not block.is_branch]
        note_indexes(self._builder.indexes, script.code, commands, functions, self.job_end)

    def read_command(self, script: Script, command: Command) -> None:
        if not command.words:
            return
        if len(command.words) > limits.COMMAND_WORDS:
            cause = f"a command may have {limits.COMMAND_WORDS:,} words at most"
            raise self._builder.fault(script.code.starts[command.start], cause)
        comment_lines = self._comment_lines(script, script.code.starts[command.start], command.line_start)
        for code, dialect in _inner_scripts(command, script.dialect):
            self.read(Script(code, dialect, comment_lines, has_own_lines=False, depth=script.depth + 1))
        read_arguments(self._builder, self.variables, command, script.dialect, comment_lines)

    def _read_assignment(self, script: Script, assignment: Assignment) -> None:
        if not assignment.name.text:
            return
        words = [word.value for word in assignment.values]
        comment_lines = self._comment_lines(script, assignment.name.span.start, assignment.line_start)
        self.variables.define(
            Definition(assignment.name, words, comment_lines, script.code.span, assignment.is_certain)
        )

    def _comment_lines(self, script: Script, offset: int, line_start: int | None) -> list[CommentLine]:
        """For a statement at this offset of the file. `line_start` counts in the script."""
        own_row = self._builder.row(offset)
        comment_lines = [CommentLine(own_row, takes_first_comment=False), *script.comment_lines]
        mark = script.dialect.comment_mark
        if script.has_own_lines and mark and line_start is not None:
            first_word = re.compile(r"\S").search(script.code.text, line_start)
            assert first_word, "the command itself stands there or later"
            row = self._builder.row(script.code.starts[first_word.start()])
            comment_lines.insert(1, CommentLine(row, mark=mark))
        # Where two are the same line, the outer one knows better what may be written there.
        return list({comment_line.row: comment_line for comment_line in comment_lines}.values())


def _parsed(script: Script) -> "Syntax | Scanner":
    if script.dialect.grammar is Grammar.POWERSHELL:
        from driftbot._formats.shell.powershell import PowerShell

        return PowerShell(script.code)
    if script.dialect.grammar is Grammar.CMD:
        from driftbot._formats.shell.cmd import Cmd

        return Cmd(script.code)
    syntax = Syntax(script.code)
    if script.dialect is POSIX and script.has_own_lines and (lost := syntax.lost(_PLAIN_INSTALL)):
        raise Unparsed(lost, "the shell code around this command cannot be parsed")
    return syntax


def _inner_scripts(command: Command, dialect: Dialect) -> Iterator[tuple[MappedText, Dialect]]:
    """The code that the command hands to another shell."""
    has_shell = has_windows_shell = False
    previous = ""
    for word in command.words:
        if is_speaker(word.value.text) and not has_shell:
            return
        is_shells_code = has_shell and re.fullmatch(r"-[a-z]*c[a-z]*", previous)
        if is_shells_code or (previous == "eval" and word.quote):
            # Where quotes come and go within the word, only a value that needs none is safe.
            code = word.value if word.quote else word.value.without(SHELL_SPECIALS + "\"'")
            yield code, dialect if dialect.grammar is Grammar.BASH else UNKNOWN_WINDOWS
            return
        is_windows_code = has_windows_shell and re.fullmatch(_WINDOWS_CODE_OPTION, previous)
        if word.quote and (is_windows_code or previous.lower() in ("iex", "invoke-expression")):
            yield word.value, UNKNOWN_WINDOWS
            return
        has_shell = has_shell or re.fullmatch(f"{POSIX_SHELL}|su", word.value.text) is not None
        has_windows_shell = has_windows_shell or re.fullmatch(_WINDOWS_SHELL, word.value.text) is not None
        previous = word.value.text
    if has_shell and command.heredoc:
        yield command.heredoc, dialect

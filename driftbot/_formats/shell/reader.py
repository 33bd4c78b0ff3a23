"""Reads the install commands of a shell script, whichever kind of file it stands in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, FoundRequirement
from driftbot._formats.embedded.entry import SHELL_SPECIALS, VersionSpan
from driftbot._formats.embedded.requirement import line_of, quoting_span, version_span
from driftbot._formats.interface import File
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.shell.indexes import note_indexes
from driftbot._formats.shell.installers import (
    CHEAP_TEST,
    Argument,
    installed_by,
    installers_own,
    is_speaker,
    may_parse_again,
)
from driftbot._formats.shell.syntax import TEMPLATE, Command, Syntax, Word
from driftbot._formats.text import MappedText
from driftbot._pins.line import Line
from driftbot._util import limits
from driftbot._util.encoding import decode

POSIX_SHELL = r"(?:\S*/)?(?:ba|da|z|k|a)?sh"

# As a shell, make, just or a workflow writes one: `$A`, `${A[@]}`, `$(A)`, `{{ a }}`, `${{ matrix.a }}`.
_VARIABLE = r"[$({]+\s*(?:\w+\.)*(?P<name>[A-Za-z_][\w-]*)(?:\[[@*]\])?\s*[)}]*"
_ITEM_OF_VARIABLE = rf"""(?:{TEMPLATE}|[^\s"'\\])+"""
_PLAIN_INSTALL = r"(?m)^[ \t]*+(?:[\w./-]++ ){0,3}pip3? install(?= .*(?:[<>]|[=!~]=))"
_LISTED = r"(?:\[[^\]]*\]|,(?!\s*[A-Za-z0-9])|[^,])+"


class Dialect(NamedTuple):
    """What is safe to write for one kind of shell."""

    quotes: str
    """The kinds of quotes that are known to keep `<` and `>` from the shell, the preferred one first."""
    takes_comments: bool = True
    is_windows: bool = False
    redirects_within_words: bool = True
    """Whether the `>` of an unquoted `x>=1` starts a redirection."""


POSIX = Dialect("\"'")
POWERSHELL = Dialect('"', is_windows=True, redirects_within_words=False)
POSIX_OR_POWERSHELL = POWERSHELL._replace(redirects_within_words=True)
CMD = Dialect('"', takes_comments=False, is_windows=True)
UNKNOWN = Dialect("", takes_comments=False)
"""For a script that is handed on, and may be pasted between someone else's quotes."""
UNKNOWN_WINDOWS = UNKNOWN._replace(is_windows=True)


class Script(NamedTuple):
    """Shell code, and what its file knows about it."""

    code: MappedText
    dialect: Dialect = POSIX
    comment_lines: Sequence[CommentLine] = ()
    """Those outside the code, such as its workflow step's."""
    has_own_lines: bool = True
    """Whether each of its lines is a line of the file, so that a comment can be put between them."""
    indent: str | None = None
    """The indent of a new comment, if it is not that of the command."""
    depth: int = 0


def mentions_an_installer(file: File) -> bool:
    """A cheap test that spares most files the parser."""
    text = decode(file.data, file.where)[0].lower()
    return "pipx" in text or "uv" in text or ("install" in text and re.search("pip(?!e)", text) is not None)


class ShellReader:
    """Adds the requirements in a file's scripts to its builder. Each install command is a list of its own.

    A format hands it the file's scripts and variables, and then calls `finish`.
    """

    def __init__(self, builder: DocumentBuilder) -> None:
        self._builder = builder
        self.job_end = len(builder.text)
        """Where the scripts end that run on the same machine as the one that is read next."""
        self._definitions: dict[str, list[Sequence[MappedText]]] = {}
        """For each variable, the words of each value that it is given."""
        self._installed_variables: set[str] = set()
        """Those that stand for whole arguments, as in `pip install $TOOLS`."""
        self._variable_versions: list[tuple[FoundRequirement, str]] = []
        """Requirements such as `numpy==$NUMPY`, each with its variable."""

    def read(self, script: Script) -> None:
        if not re.search(CHEAP_TEST, script.code.text):
            return
        if script.depth > limits.SCRIPT_NESTING:
            cause = f"scripts may nest {limits.SCRIPT_NESTING} deep at most"
            raise self._builder.fault(script.code.span.start, cause)
        code = script.code.rewritten(r"\r(?=\n)", "")
        if script.dialect.is_windows:
            # PowerShell's block comments go, and its and cmd's continuations become those of bash.
            code = code.rewritten(r"(?s)<#.*?(?:#>|\Z)", "").rewritten(r"(?<=\s)[`^](?=\n)", "\\")
        script = script._replace(code=code)
        syntax = Syntax(code)
        if script.dialect is POSIX and script.has_own_lines and (lost := syntax.lost(_PLAIN_INSTALL)):
            raise self._builder.fault(
                code.starts[lost], "the shell code around this command cannot be parsed"
            )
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
                self.define(statement.name, *(word.value for word in statement.values))
        functions = [block.code.span for block in blocks if not block.is_branch]
        note_indexes(self._builder.indexes, code, commands, functions, self.job_end)

    def read_command(self, script: Script, command: Command) -> None:
        if not command.words:
            return
        if len(command.words) > limits.COMMAND_WORDS:
            cause = f"a command may have {limits.COMMAND_WORDS:,} words at most"
            raise self._builder.fault(script.code.starts[command.start], cause)
        comment_lines = self._comment_lines(script, command)
        for code in _inner_scripts(command):
            self.read(
                script._replace(
                    code=code, comment_lines=comment_lines, has_own_lines=False, depth=script.depth + 1
                )
            )
        self._read_arguments(command, script.dialect, comment_lines)

    def define(self, name: str, *words: MappedText) -> None:
        """Note a variable's value, in case a command installs what it holds."""
        if written := [word for word in words if word.text]:
            self._definitions.setdefault(name, []).append(written)

    def used_variables(self) -> set[str]:
        """Those that the install commands so far have named."""
        return self._installed_variables.union(name for _, name in self._variable_versions)

    def finish(self) -> None:
        """Add what depends on variables. None of it is edited, since other code may use them too."""
        for name, values in self._definitions.items():
            if name in self._installed_variables:
                for words in values:
                    self._read_variable(name, words)
        for requirement, name in self._variable_versions:
            # The reason for such a pin is usually written where its variable is set.
            values = self._definitions.get(name, [])
            setting = [self._comment_line_of(values[0])] if len(values) == 1 else []
            self._add(
                replace(requirement, comment_lines=[*setting, *requirement.comment_lines], can_annotate=False)
            )

    def _read_arguments(
        self, command: Command, dialect: Dialect, comment_lines: Sequence[CommentLine]
    ) -> None:
        texts = [word.value.text for word in command.words]
        arguments = installed_by(texts)
        if not arguments:
            return
        if may_parse_again(texts[: arguments[0].position]):
            dialect = dialect._replace(quotes="")
        section = self._builder.new_section("command", numbered=True)
        installer, own_words = installers_own(texts)
        index_options = index_options_among(self._with_options_from_variables(own_words))
        words = (word for found in arguments for word in _requirements(command.words[found.position], found))
        for word in words:
            if variable := re.fullmatch(_VARIABLE, word.value.text):
                self._installed_variables.add(variable["name"])
            line = line_of(word.value.text)
            if line is None:
                continue
            requirement = FoundRequirement(
                line=line,
                span=word.value.span,
                section=section,
                version_spans=self._version_spans(word, line, dialect) if command.is_certain else [],
                comment_lines=comment_lines,
                closers=word.value.closers,
                is_unquoted=word.is_redirected and dialect.redirects_within_words,
                index_options=index_options,
                installer=installer,
            )
            if line.opaque and (variable := re.search(f"[<>=@](?=[${{]){_VARIABLE}", word.value.text)):
                self._variable_versions.append((requirement, variable["name"]))
            else:
                self._add(requirement)

    def _with_options_from_variables(self, words: Sequence[str]) -> Iterator[str]:
        """As in `pip install $PIP_FLAGS`."""
        for word in words:
            variable = re.fullmatch(_VARIABLE, word)
            values = self._definitions.get(variable["name"], []) if variable else []
            parts = [
                part.strip("\"'") for value in values[-10:] for text in value for part in text.text.split()
            ]
            yield from parts if index_options_among(parts) else [word]

    def _read_variable(self, name: str, words: Sequence[MappedText]) -> None:
        section = self._builder.new_section(f"variable {name}")
        items = [item for word in words for item in word.pieces(_ITEM_OF_VARIABLE)]
        index_options = index_options_among(item.text for item in items)
        for item in items:
            if line := line_of(item.text):
                requirement = FoundRequirement(
                    line=line,
                    span=item.span,
                    section=section,
                    comment_lines=[self._comment_line_of(words)],
                    closers=item.closers,
                    can_annotate=False,
                    index_options=index_options,
                )
                self._add(requirement)

    def _comment_line_of(self, words: Sequence[MappedText]) -> CommentLine:
        return CommentLine(self._builder.row(words[0].span.start), takes_first_comment=False)

    def _add(self, requirement: FoundRequirement) -> None:
        """In a Dockerfile or an array, a comment can also stand above the requirement's own line."""
        row = self._builder.row(requirement.span.start)
        if all(comment_line.row != row for comment_line in requirement.comment_lines):
            requirement = replace(
                requirement,
                comment_lines=[CommentLine(row, takes_first_comment=False), *requirement.comment_lines],
            )
        self._builder.add(requirement)

    def _comment_lines(self, script: Script, command: Command) -> list[CommentLine]:
        own_row = self._builder.row(script.code.starts[command.start])
        comment_lines = [CommentLine(own_row, takes_first_comment=False), *script.comment_lines]
        if script.has_own_lines and script.dialect.takes_comments and command.line_start is not None:
            first_word = re.compile(r"\S").search(script.code.text, command.line_start)
            assert first_word, "the command itself stands there or later"
            comment_lines.insert(
                1,
                CommentLine(self._builder.row(script.code.starts[first_word.start()]), indent=script.indent),
            )
        # Where two are the same line, the outer one knows better what may be written there.
        return list({comment_line.row: comment_line for comment_line in comment_lines}.values())

    def _version_spans(self, word: Word, line: Line, dialect: Dialect) -> list[VersionSpan]:
        # PowerShell reads a bare comma as a list, and cmd as a space.
        specials = SHELL_SPECIALS + ("" if dialect is POSIX else ",")
        # A `<` that had lost its quotes would have made the command fail. A `>` would have gone unnoticed.
        if word.quote and (word.quote in dialect.quotes or "<" in line.specifier):
            version_spans = version_span(self._builder, word.value, line)
        elif word.quote and ">" in line.specifier:
            version_spans = version_span(self._builder, word.value, line, specials.replace(">", ""))
        elif word.quote or word.is_plain:
            version_spans = version_span(self._builder, word.value, line, specials)
        else:
            version_spans = []
        if not word.written.text:
            return version_spans
        quoting = quoting_span(word.written.span, line, dialect.quotes, word.written.forbidden)
        return [*quoting, *version_spans] if word.is_redirected else [*version_spans, *quoting]


def _requirements(word: Word, argument: Argument) -> Iterator[Word]:
    """The word, or the parts of it that are requirements."""
    value = word.value.cut(argument.start)
    if not argument.start and not (argument.is_list and "," in value.text):
        yield word
        return
    for part in value.pieces(_LISTED if argument.is_list else r".+"):
        item = part.stripped()
        before, _, after = word.written.text.partition(item.text or "\n")
        if word.is_plain:
            yield Word(item, item, is_redirected=word.is_redirected and not set(item.text).isdisjoint("<>"))
        elif word.quote:
            yield Word(item, item.cut(0, 0), word.quote)
        elif after in ('"', "'") and before == word.value.text[: argument.start] + after:
            yield Word(item.inside(after), word.written.cut(argument.start), after)
        else:
            yield Word(item, item.cut(0, 0))


def _inner_scripts(command: Command) -> Iterator[MappedText]:
    """The code that the command hands to another shell."""
    has_shell = False
    previous = ""
    for word in command.words:
        if is_speaker(word.value.text) and not has_shell:
            return
        is_shells_code = has_shell and re.fullmatch(r"-[a-z]*c[a-z]*", previous)
        if is_shells_code or (previous == "eval" and word.quote):
            # Where quotes come and go within the word, only a value that needs none is safe.
            yield word.value if word.quote else word.value.without(SHELL_SPECIALS + "\"'")
            return
        has_shell = has_shell or re.fullmatch(f"{POSIX_SHELL}|su", word.value.text) is not None
        previous = word.value.text
    if has_shell and command.heredoc:
        yield command.heredoc

"""Reads the install commands of a shell script, whichever kind of file it stands in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from driftbot._formats.interface import File
from driftbot._formats.shell.installers import CHEAP_TEST, Argument, installed_by, is_speaker, names_an_index
from driftbot._formats.shell.syntax import TEMPLATE, Assignment, Command, Syntax, Word
from driftbot._formats.spots.edits import SHELL_SPECIALS, Slot
from driftbot._formats.spots.embedded import line_of, quoting_slot, version_slot
from driftbot._formats.spots.excerpt import Excerpt
from driftbot._formats.spots.page import Page, Perch, Spot
from driftbot._pins.line import Line
from driftbot._util import limits
from driftbot._util.encoding import decode

SCRIPT_NESTING = 10
"""How deep `bash -c` and heredocs may stand within each other."""
POSIX_SHELL = r"(?:\S*/)?(?:ba|da|z|k|a)?sh"

_VARIABLE_ALONE = r"\$?[({]*\s*([A-Za-z_][\w.-]*)(?:\[[@*]\])?\s*[)}]*"
_ITEM_OF_VARIABLE = rf"""(?:{TEMPLATE}|[^\s"'\\])+"""
_LISTED = r"(?:\[[^\]]*\]|,(?!\s*[A-Za-z0-9])|[^,])+"


class Dialect(NamedTuple):
    """What is safe to write for one kind of shell."""

    quotes: str
    """The kinds of quotes that are known to keep `<` and `>` from the shell, the preferred one first."""
    takes_comments: bool = True
    is_windows: bool = False


POSIX = Dialect("\"'")
POWERSHELL = Dialect('"', is_windows=True)
CMD = Dialect('"', takes_comments=False, is_windows=True)
UNKNOWN = Dialect("", takes_comments=False)
"""For a script that is handed on, and may be pasted between someone else's quotes."""
UNKNOWN_WINDOWS = UNKNOWN._replace(is_windows=True)


class Script(NamedTuple):
    """Shell code, and what its file knows about it."""

    code: Excerpt
    dialect: Dialect = POSIX
    perches: Sequence[Perch] = ()
    """Those outside the code, such as its workflow step's."""
    has_own_lines: bool = True
    """Whether each of its lines is a line of the file, so that a comment can be put between them."""
    indent: str | None = None
    """The indent of a new comment, if it is not that of the command."""
    depth: int = 0


def mentions_an_installer(file: File) -> bool:
    """A cheap test that spares most files the parser."""
    text = decode(file.data, file.where)[0]
    return (
        re.search(CHEAP_TEST, text) is not None
        and re.search(r"(?i)install|inject|\brun\b|uvx", text) is not None
    )


class ShellReader:
    """Adds the requirements in a file's scripts to its page. Each install command is a list of its own."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._installed_variables: set[str] = set()
        self._definitions: list[tuple[str, Sequence[Excerpt]]] = []

    def read(self, script: Script) -> None:
        if not re.search(CHEAP_TEST, script.code.text):
            return
        if script.depth > SCRIPT_NESTING:
            raise self._page.fault(script.code.span.start, f"scripts may nest {SCRIPT_NESTING} deep at most")
        code = script.code.rewritten(r"\r(?=\n)", "")
        if script.dialect.is_windows:
            code = code.rewritten(r"(?s)<#.*?(?:#>|\Z)", "").rewritten(r"(?<=\s)[`^](?=\n)", "\\")
        script = script._replace(code=code)
        for statement in Syntax(code).statements(CHEAP_TEST):
            if isinstance(statement, Command):
                self.read_command(script, statement)
            else:
                self._note_assignment(statement)

    def read_command(self, script: Script, command: Command) -> None:
        if not command.words:
            return
        if len(command.words) > limits.LINE_CHARACTERS // 10:
            cause = f"a command may have {limits.LINE_CHARACTERS // 10:,} words at most"
            raise self._page.fault(script.code.starts[command.start], cause)
        perches = self._perches(script, command)
        for inner in _inner_scripts(command):
            self.read(
                script._replace(code=inner, perches=perches, has_own_lines=False, depth=script.depth + 1)
            )
        texts = [word.value.text for word in command.words]
        arguments = installed_by(texts)
        if not arguments:
            return
        section = self._page.new_section("command", numbered=True)
        on_index = not any(map(names_an_index, texts))
        for argument in arguments:
            for word in _requirements(command.words[argument.position], argument):
                if variable := re.fullmatch(_VARIABLE_ALONE, word.value.text):
                    self._installed_variables.add(variable[1].rpartition(".")[2])
                if line := line_of(word.value.text):
                    slots = self._slots(word, line, script.dialect) if command.is_certain else []
                    spot = Spot(
                        line=line, span=word.value.span, section=section, slots=slots, perches=perches
                    )
                    self._add(replace(spot, closers=word.value.closers, on_index=on_index))

    def define(self, name: str, value: Excerpt) -> None:
        """Note a variable's value, in case a command installs what it holds."""
        if value.text:
            self._definitions.append((name, [value]))

    def read_variables(self) -> None:
        """Read the variables that stand for whole arguments. None is edited, as other code may use it."""
        for name, values in self._definitions:
            if name in self._installed_variables and values:
                self._read_variable(name, values)

    def _read_variable(self, name: str, values: Sequence[Excerpt]) -> None:
        section = self._page.new_section(f"variable {name}")
        perches = [Perch(self._page.row(values[0].span.start), takes_first_comment=False)]
        items = [item for value in values for item in value.pieces(_ITEM_OF_VARIABLE)]
        on_index = not any(names_an_index(item.text) for item in items)
        for item in items:
            if line := line_of(item.text):
                spot = Spot(line=line, span=item.span, section=section, perches=perches, on_index=on_index)
                self._add(replace(spot, closers=item.closers, can_annotate=False))

    def _note_assignment(self, assignment: Assignment) -> None:
        values = [word.value for word in assignment.values if word.value.text]
        self._definitions.append((assignment.name, values))

    def _add(self, spot: Spot) -> None:
        """In a Dockerfile or an array, a comment can also stand above the requirement's own line."""
        row = self._page.row(spot.span.start)
        if all(perch.row != row for perch in spot.perches):
            spot = replace(spot, perches=[Perch(row, takes_first_comment=False), *spot.perches])
        self._page.add(spot)

    def _perches(self, script: Script, command: Command) -> list[Perch]:
        own_row = self._page.row(script.code.starts[command.start])
        perches = [Perch(own_row, takes_first_comment=False), *script.perches]
        if script.has_own_lines and script.dialect.takes_comments and command.line_start is not None:
            first_word = re.compile(r"\S").search(script.code.text, command.line_start)
            assert first_word, "the command itself stands there or later"
            perches.insert(
                1, Perch(self._page.row(script.code.starts[first_word.start()]), indent=script.indent)
            )
        # Where two are the same line, the outer one knows better what may be written there.
        return list({perch.row: perch for perch in perches}.values())

    def _slots(self, word: Word, line: Line, dialect: Dialect) -> list[Slot]:
        # PowerShell reads a bare comma as a list, and cmd as a space.
        specials = SHELL_SPECIALS + ("" if dialect is POSIX else ",")
        has_kept_a_range = not set(line.specifier).isdisjoint("<>")
        if word.quote and (word.quote in dialect.quotes or has_kept_a_range):
            slots = version_slot(self._page, word.value, line)
        elif word.quote or word.is_plain:
            slots = version_slot(self._page, word.value, line, specials)
        else:
            slots = []
        if word.written.text:
            slots += quoting_slot(word.written.span, line, dialect.quotes, word.written.forbidden)
        return slots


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
            yield Word(item, item)
        elif word.quote:
            yield Word(item, item.cut(0, 0), word.quote)
        elif after in ('"', "'") and before == word.value.text[: argument.start] + after:
            yield Word(item.inside(after), word.written.cut(argument.start), after)
        else:
            yield Word(item, item.cut(0, 0))


def _inner_scripts(command: Command) -> Iterator[Excerpt]:
    """The code that the command hands to another shell."""
    has_shell = False
    for previous, word in zip([None, *command.words], command.words, strict=False):
        if is_speaker(word.value.text) and not has_shell:
            return
        if has_shell and previous and re.fullmatch(r"-[a-z]*c[a-z]*", previous.value.text):
            # Where quotes come and go within the word, only a value that needs none is safe.
            yield word.value if word.quote else word.value.without(SHELL_SPECIALS + "\"'")
            return
        has_shell = has_shell or re.fullmatch(f"{POSIX_SHELL}|su", word.value.text) is not None
    if has_shell and command.heredoc:
        yield command.heredoc

"""Finds the commands of a batch file for cmd.exe, and their words."""

import re
from collections.abc import Iterator
from itertools import pairwise

from driftbot._formats.embedded.variables import without_templates
from driftbot._formats.shell.scanner import Scanner
from driftbot._formats.shell.syntax import Assignment, Block, Command, Unparsed, Word
from driftbot._formats.text import MappedText
from driftbot._util import limits

_SPACE = re.compile(r"(?:[^\S\n]|\^\n)*+")
_COMMENT = re.compile(r"(?i)(?:rem(?![\w.-])|:).*")
_OPERAND = r'(?:"[^"\n]*"|[^\s"=])++'
_CONDITION = re.compile(
    rf"(?i)if +(?:/i +)?(?:not +)?(?:(?:exist|defined|errorlevel) +{_OPERAND}"
    rf"|{_OPERAND} *(?:==|(?:equ|neq|lss|leq|gtr|geq) ) *{_OPERAND})|else(?![\w.-])"
)
# What stands before a command, and changes nothing about its words.
_PREFIX = re.compile(r'(?i)@|call +(?!:)|for [^(\n]*\((?:"[^"\n]*"|[^"()])*+\) *do(?!\w)')
_REDIRECTION = re.compile(r'\d?(?:>>?|<)(?:&\d|[ =]*(?:"[^"\n]*"|[^\s"&|<>)])*+)')
# What follows the name in an unquoted `x>=1` or `x<2`.
_BOUND = re.compile(r"[<>](?:=[\w%]|\d)[\w.*+%,<>=!~]*+(?![^\s&|)])")
_QUOTED_OR_ESCAPED = r'"[^"\n]*"?|\^.|\^\n(?=\S)'


class Cmd(Scanner):
    """One parsed batch file. cmd reads line by line, so no fault in one line hides another."""

    def __init__(self, script: MappedText) -> None:
        if re.search(r"(?i)enabledelayedexpansion", script.text):
            # `!V!` is then a variable, and a lone `!` is dropped, even within quotes.
            script = script.rewritten(r"!(\w+)!", lambda found: f"%{found[1]}%").without("!")
        super().__init__(script, without_templates(script.text))
        self._blocks += self._labelled_parts()
        self._open: list[tuple[int, str]] = []
        """Where each open bracket stands, and its condition."""
        self._condition = ""
        """The `if` or `else` that the next command or bracket stands under."""
        while self._skip(_SPACE) and self._position < len(self._text):
            self._read_next()

    def _labelled_parts(self) -> Iterator[Block]:
        """`goto` is how a batch file usually branches."""
        starts = [found.start() for found in re.finditer(r"(?m)^[ \t]*:\w", self._text)]
        for start, stop in pairwise([*starts, len(self._text)]):
            part = self._script.cut(start, stop)
            yield Block(part, part.text.split()[0].lstrip(":"))

    def _read_next(self) -> None:
        start, character = self._position, self._text[self._position]
        if character in "\n&|()":
            self._position += 1
            if character == "\n":
                self._line_start, self._condition = self._position, ""
            elif character == "(":
                if len(self._open) == limits.DATA_NESTING:
                    raise Unparsed(start, f"brackets may nest {limits.DATA_NESTING} deep at most")
                self._open.append((start, self._condition))
                self._condition = ""
            elif character == ")" and self._open:
                opening, condition = self._open.pop()
                self._blocks.append(Block(self._script.cut(opening, self._position), condition))
        elif self._skip(_CONDITION):
            # `!` marks a condition as one that is negated.
            self._condition = re.sub(r"(?i)\b(not|neq)\b", "!", self._script.text[start : self._position])
        elif not (self._skip(_COMMENT) or self._skip(_PREFIX)):
            self._read_command()
            if self._condition:
                self._blocks.append(Block(self._script.cut(start, self._position), self._condition))

    def _read_command(self) -> None:
        start = self._position
        ends = r"\s&|<>)" if self._open else r"\s&|<>"
        plain = re.compile(rf"(?:{_QUOTED_OR_ESCAPED}|[^{ends}])++")
        words = []
        while self._skip(_SPACE):
            if self._skip(_REDIRECTION):
                continue
            found = self._skip(plain)
            if found is None:
                break
            bound = self._skip(_BOUND)
            words.append(self._word(found.start())._replace(is_redirected=bound is not None))
        if words and words[0].value.text.lower() == "set":
            self._read_assignment(self._script.cut(start + len("set"), self._position).stripped())
        else:
            self._statements.append(Command(words, start, self._line_start, None, is_certain=True))

    def _read_assignment(self, code: MappedText) -> None:
        code = code.unquoted()
        if name := re.match(r"(\w+)=", code.text):
            value = code.cut(name.end()).unquoted()
            self._statements.append(
                Assignment(code.cut(*name.span(1)), [Word(value, value)], self._line_start)
            )

    def _word(self, start: int) -> Word:
        written = self._script.cut(start, self._position)
        if re.fullmatch(r'"[^"]*"', written.text):
            return Word(written.cut(1, -1).inside('"'), written, '"')
        return Word(written.rewritten(r'\^\n|\^(.)|"', lambda found: found[1] or ""), written)

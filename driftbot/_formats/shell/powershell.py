"""Finds the commands of a PowerShell script and their words.

It knows only strings, comments and brackets, which is enough to tell where each word stands.
"""

import re

from driftbot._formats.embedded.entry import SHELL_SPECIALS, lacking
from driftbot._formats.embedded.variables import without_templates
from driftbot._formats.shell.scanner import Scanner
from driftbot._formats.shell.syntax import Assignment, Block, Command, Unparsed, Word
from driftbot._formats.text import MappedText
from driftbot._util import limits

# PowerShell takes typographic quotes for plain ones.
_PLAIN_MARKS = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u201a\u201b\xa0", "\"\"\"'''' ")
_SPACE = re.compile(r"(?:[^\S\n]|`\s|<#(?s:.*?)(?:#>|\Z)|#.*)*+")
_ASSIGNMENT = re.compile(r"(?i)(?:\[[\w.\[\]]+\] *)*+\$(?:env:|script:|global:)?(\w+) *([+?-]*)=")
_OPENING = re.compile(r"@?[({]")
_CLOSERS = {"(": ")", "{": "}"}
_REDIRECTION = re.compile(r"[\d*]?>>?(?:&\d|(?P<to_file>))")
_LITERAL = re.compile(r"""(?s)@(["'])[^\S\n]*(?=\n).*?\n\1@|'(?:[^']|'')*+'""")
_PLAIN_IN_STRING = re.compile(r'(?s)(?:[^"`$]|`.|""|\$(?!\())*+')
_PLAIN_IN_WORD = re.compile(
    r"""(?:[^\s"'`$@;|&,(){}]|`.|\$\{[^}]*\}|\$(?!\()|@(?!["'({])|,(?=[\w<>=!~]))*+"""
)


class PowerShell(Scanner):
    """One parsed script. Raises `Unparsed` for a string or a bracket that has no end."""

    def __init__(self, script: MappedText) -> None:
        super().__init__(script, without_templates(script.text).translate(_PLAIN_MARKS))
        self._depth = 0
        self._open_strings = 0
        self._heading = Block(script, "")
        """What the next `{ }` is, as far as the words before it tell."""
        # Any edit would break a signature.
        self._is_editable = "\n# SIG # Begin signature block" not in script.text
        self._read_until("")

    def _read_until(self, closer: str) -> list[Word]:
        """Read statements up to the closing bracket, and give all their words."""
        opening, words = self._position, []
        self._depth += 1
        if self._depth > limits.DATA_NESTING:
            raise Unparsed(opening - 1, f"brackets may nest {limits.DATA_NESTING} deep at most")
        while (character := self._next()) != closer:
            if not character:
                raise Unparsed(opening - 1, "this bracket is never closed")
            if character in ")}":
                raise Unparsed(self._position, "this bracket closes nothing")
            if character in "\n;|&,":
                self._position += 1
                if character == "\n" and not self._open_strings:
                    self._line_start = self._position
            else:
                words += self._read_statement()
        self._position += 1
        self._depth -= 1
        return words

    def _next(self) -> str:
        """The next character that is no space and no comment. It is empty at the end."""
        self._skip(_SPACE)
        return self._text[self._position : self._position + 1]

    def _read_statement(self) -> list[Word]:
        line_start = self._line_start
        assignment = self._skip(_ASSIGNMENT)
        start = self._position
        words = self._read_words()
        if words and words[0].quote and "&" not in self._text[max(start - 10, 0) : start]:
            # Strings that nothing calls may yet be joined into a line for a shell.
            words = [_without_new_specials(word) for word in words]
        if assignment:
            # Without quotes, `1.20` is a number and `1.2.3` is nothing.
            is_certain = not assignment[2] and all(word.quote for word in words) and self._is_editable
            name = self._script.cut(*assignment.span(1))
            self._statements.append(Assignment(name, words, line_start, is_certain))
        self._statements.append(
            Command(words, start, line_start if self._is_editable else None, None, self._is_editable)
        )
        return words

    def _read_words(self) -> list[Word]:
        words: list[Word] = []
        is_file_next = False
        while (character := self._next()) and character not in "\n;|&)}":
            start = self._position
            if character == ",":
                self._position += 1
                if not self._goes_on_after_comma():
                    break
            elif redirection := self._skip(_REDIRECTION):
                is_file_next = redirection["to_file"] is not None
            elif opening := self._skip(_OPENING):
                words += self._read_brackets(start, opening[0])
            else:
                word = self._read_word()
                if not is_file_next:
                    words.append(word)
                    self._note_heading(words)
                is_file_next = False
        return words

    def _goes_on_after_comma(self) -> bool:
        """It does in an array, and does not between the parameters of `param( )`."""
        while self._next() == "\n":
            self._position += 1
            if not self._open_strings:
                self._line_start = self._position
        return _ASSIGNMENT.match(self._text, self._position) is None

    def _note_heading(self, words: list[Word]) -> None:
        is_function = len(words) == 2 and words[0].value.text.lower() == "function"
        self._heading = Block(self._script, words[-1].value.text, is_branch=not is_function)

    def _read_brackets(self, start: int, opening: str) -> list[Word]:
        """The items of an array of strings, or else the whole as one word."""
        heading = self._heading
        inner = self._read_until(_CLOSERS[opening[-1]])
        written = self._script.cut(start, self._position)
        if opening == "{":
            self._blocks.append(heading._replace(code=written))
        self._heading = Block(written, written.text[:200]) if heading.is_branch else heading
        if opening.endswith("(") and all(word.quote or word.value.text.startswith("$") for word in inner):
            return inner
        return [Word(written, written.cut(0, 0))]

    def _read_word(self) -> Word:
        start = self._position
        if self._skip_string():
            return self._quoted_word(start)
        while self._skip(_PLAIN_IN_WORD) and (self._skip_string() or self._skip_subexpression()):
            pass
        self._position = max(self._position, start + 1)
        written = self._script.cut(start, self._position)
        if "$(" in written.text or "{{" in written.text:
            return Word(written, written)
        # `@tools` hands on an array's items, as `$tools` does.
        value = written.rewritten(r"\A@(?=\w)", "$").rewritten(r"""`(.)|["']""", lambda found: found[1] or "")
        return Word(value, written)

    def _quoted_word(self, start: int) -> Word:
        written, quote = self._script.cut(start, self._position), self._text[start]
        if quote == "@":
            return Word(written, written.cut(0, 0))
        escape = "('')" if quote == "'" else '`(.)|("")'
        value = written.cut(1, -1).inside(quote).rewritten(escape, lambda found: found[0][-1])
        return Word(value, written, quote)

    def _skip_string(self) -> bool:
        start = self._position
        if self._skip(_LITERAL):
            return True
        if not self._text.startswith(("'", '"', "@'", '@"'), start):
            return False
        if self._text[start] == '"':
            self._position += 1
            self._open_strings += 1
            while self._skip(_PLAIN_IN_STRING) and self._skip_subexpression():
                pass
            self._open_strings -= 1
            if self._text.startswith('"', self._position):
                self._position += 1
                return True
        raise Unparsed(start, "this string has no end")

    def _skip_subexpression(self) -> bool:
        if not self._text.startswith("$(", self._position):
            return False
        self._position += 2
        self._read_until(")")
        return True


def _without_new_specials(word: Word) -> Word:
    value = word.value.without(lacking(SHELL_SPECIALS, word.value.text))
    return Word(value, word.written.cut(0, 0), word.quote) if value.text else word

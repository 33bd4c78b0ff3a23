"""Makefiles."""

import re

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat
from driftbot._formats.embedded.variables import Definition
from driftbot._formats.interface import File
from driftbot._formats.shell.dialects import POSIX
from driftbot._formats.shell.installers import CHEAP_TEST
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer
from driftbot._formats.text import MappedText, Span

_LOGICAL_LINE = r"(?:\\\r?\n|.)++\n?"
_ASSIGNMENT = r"(?:(?:export|override)\s+)*([\w.-]+)\s*(:{1,3}|[?+])?=((?:[^#])*)"
_RULE = r"[^\s#=:][^#=:]*:(?!:*=)"
_FUNCTION_WITH_COMMAS = r"(?<!\$)\$[({](call|if|and|or)\s"
_CONDITIONAL = r"\s*(#|$|(ifn?eq|ifn?def|else|endif)\b)"


class Makefile(EmbeddedFormat):
    """The install commands in recipes."""

    comment_marks = ("#", "@#")

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)

    def read(self, builder: DocumentBuilder) -> None:
        shell = ShellReader(builder)
        rule: list[CommentLine] = []
        is_in_define = False
        for line in builder.whole.pieces(_LOGICAL_LINE):
            row = builder.row(line.span.start)
            if re.match(r" *((export|override) +)*(define|endef)\b", line.text):
                # What a `define` holds may be a recipe, or a help text.
                is_in_define = not line.text.lstrip().startswith("endef")
            elif is_in_define:
                continue
            elif line.text.startswith("\t") and rule:
                # make keeps a comment at the margin to itself, and would echo an indented one.
                comment_lines = [CommentLine(row, indent=""), *rule]
                shell.read(Script(_recipe(line), POSIX, comment_lines, has_own_lines=False))
            elif assignment := re.match(r"\s*" + _ASSIGNMENT, line.text):
                name, value = line.cut(*assignment.span(1)), line.cut(*assignment.span(3))
                words, comment_lines = [value.stripped().unquoted()], [CommentLine(row, indent="")]
                shell.variables.define(
                    Definition(name, words, comment_lines, is_certain=assignment[2] != "+")
                )
                builder.indexes.note(builder.whole.span, assignment[1], assignment[3])
            elif re.match(_RULE, line.text) and not re.match(_CONDITIONAL, line.text):
                rule = [CommentLine(row, takes_first_comment=False)]
                if recipe := re.match(r"[^;#=]*;", line.text):
                    shell.read(
                        Script(
                            _recipe(line.cut(recipe.end())), POSIX, [CommentLine(row)], has_own_lines=False
                        )
                    )
        _note_targets(builder)
        _note_conditionals(builder)
        shell.variables.finish()


def _note_targets(builder: DocumentBuilder) -> None:
    stop = len(builder.text)
    for line in reversed(list(builder.whole.pieces(_LOGICAL_LINE))):
        if re.match(_RULE, line.text) and not re.match(_CONDITIONAL, line.text):
            builder.scopes.job(Span(line.span.start, stop), line.text.partition(":")[0])
            stop = line.span.start


def _note_conditionals(builder: DocumentBuilder) -> None:
    opened: list[re.Match[str]] = []
    for line in re.finditer(r"(?m)^ *(?P<keyword>ifn?eq|ifn?def|else|endif)\b(?P<test>.*)", builder.text):
        if line["keyword"] in ("else", "endif") and opened:
            start = opened.pop()
            condition = "" if "ifn" in start[0] else start["test"]
            builder.scopes.branch(Span(start.start(), line.start()), condition)
        if line["keyword"] != "endif":
            opened.append(line)


def _recipe(line: MappedText) -> MappedText:
    """The line as the shell gets it, but for make's own variables."""
    code = line.rewritten(r"\A[\s@+-]+|(?<=\n)\t", "")
    function = re.search(_FUNCTION_WITH_COMMAS, code.text)
    if function and re.compile(CHEAP_TEST).search(code.text, function.end()):
        # A comma ends a function's argument even within quotes, and a macro may add quotes of its own.
        code = code.without(",\"'")
    # make's function `if` must not be taken for the shell's keyword.
    return code.rewritten(r"(?<!\$)\$\(if\b", "$(IF").rewritten(r"\$\$", "$")

"""justfiles."""

import re

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat
from driftbot._formats.embedded.variables import Definition
from driftbot._formats.interface import File
from driftbot._formats.shebangs import POSIX_SHELL, SHELL_SHEBANG
from driftbot._formats.shell.dialects import POSIX, UNKNOWN_WINDOWS, Dialect
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer
from driftbot._formats.text import MappedText, Span

_STRING = r"""(?s:'''.*?'''|\"\"\".*?\"\"\"|```.*?```)|'[^']*'|"(?:[^"\\]|\\[\s\S])*+"|`[^`]*`"""
_ITEM = (
    rf"(?m)^(?:export[ \t]+)?(?P<variable>[\w-]+)[ \t]*:=(?P<value>(?:{_STRING}|[^#\n'\x22`])*+)"
    r"|^(?P<attributes>(?:\[.*\n){0,20})"
    r"@?(?P<name>[\w-]++)(?>[^\n]*?:(?!=)).*+\n(?P<body>(?:[ \t].*\n?|\r?\n)*+)"
)


class Justfile(EmbeddedFormat):
    """The install commands in recipes."""

    comment_marks = ("#", "@#")

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)

    def read(self, builder: DocumentBuilder) -> None:
        shell = ShellReader(builder)
        dialect = _dialect(builder.text)
        for item in re.finditer(_ITEM, builder.text):
            if item["variable"]:
                if builder.text.startswith(("'", '"', "`"), item.end()):
                    raise builder.fault(item.end(), "this string has no end")
                name, value = (builder.whole.cut(*item.span(part)) for part in ("variable", "value"))
                comment_lines = [CommentLine(builder.row(item.start()))]
                shell.variables.define(Definition(name, [value.stripped().unquoted()], comment_lines))
                builder.indexes.note(builder.whole.span, item["variable"], item["value"])
                continue
            for parameter in builder.whole.cut(item.end("name"), item.start("body")).pieces(r"[\w-]+"):
                shell.variables.define(Definition(parameter, [parameter], is_certain=False))
            body = builder.whole.cut(*item.span("body"))
            builder.scopes.job(Span(*item.span()), item["name"])
            # `just --list` shows the comment above a recipe, so no first one is put there.
            recipe = CommentLine(builder.row(item.start()), takes_first_comment=False)
            if body.text.lstrip().startswith("#!"):
                if re.match(SHELL_SHEBANG, body.text.lstrip()):
                    shell.read(Script(_dedented(body), POSIX, [recipe]))
            elif not re.search(rf"""\bscript\b(?!\(["']{POSIX_SHELL}["'])""", item["attributes"]):
                for line in body.pieces(r"\S(?:\\\r?\n|.)*+"):
                    # just joins a continued line itself, and drops the next one's indent.
                    code = line.rewritten(r"\A[@-]+|\\\r?\n[ \t]*", "")
                    own = CommentLine(
                        builder.row(line.span.start), takes_first_comment=dialect.comment_mark is not None
                    )
                    shell.read(Script(code, dialect, [own, recipe], has_own_lines=False))
        shell.variables.finish()


def _dialect(text: str) -> Dialect:
    for setting in re.finditer(r"(?m)^set[ \t]+(?:windows-)?(?:power)?shell\b(.*)", text):
        if not re.search(rf"""["']{POSIX_SHELL}(\.exe)?["']|false""", setting[1]):
            return UNKNOWN_WINDOWS
    return POSIX


def _dedented(body: MappedText) -> MappedText:
    indent = re.search(r"[ \t]+", body.text)
    return body.rewritten(f"(?m)^{indent[0]}", "") if indent else body

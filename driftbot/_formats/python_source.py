"""A Python file whose strings know their place. It is parsed, and never run."""

import ast
import re
import warnings

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder
from driftbot._formats.text import MappedText, as_ascii
from driftbot._util.errors import BadFile


class PythonSource:
    """One parsed file."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.module = _parse(builder)
        self._rows_in_strings = {
            row
            for node in ast.walk(self.module)
            if isinstance(node, ast.Constant | ast.JoinedStr)
            for row in range(node.lineno, node.end_lineno or 0)
        }

    def source(self, node: ast.expr | ast.stmt) -> MappedText:
        assert node.end_lineno is not None and node.end_col_offset is not None, "the parser sets them"
        start = self.builder.starts[node.lineno - 1] + node.col_offset
        return self.builder.whole.cut(start, self.builder.starts[node.end_lineno - 1] + node.end_col_offset)

    def string(self, node: ast.expr, value: str) -> MappedText:
        """The text of a string literal, which Python reads as `value`."""
        source = self.source(node)
        opening = re.match(r"""[a-zA-Z]*("{3}|'{3}|["'])""", source.text)
        if opening is None:
            return source.cut(0, 0)
        body = source.cut(opening.end(), -len(opening[1]))
        # Implicit joins and escapes are undone, and the result is used only if it is what Python read.
        escapes = r"""\\\r?\n|\r(?=\n)|\\(["'])"""
        joins = rf"""{opening[1]}(?:\s|\\|#.*)*{opening[1]}"""
        body = body.rewritten(escapes, lambda found: found[1] or "").rewritten(joins, "")
        if as_ascii(body.text) == value:
            return body
        return MappedText(value, [source.span.start] * len(value), [source.span.stop] * len(value))

    def comment_lines(self, row: int) -> list[CommentLine]:
        is_inside = row in self._rows_in_strings or self.builder.lines[row - 1].rstrip("\r\n").endswith("\\")
        return [CommentLine(row, takes_first_comment=not is_inside)]


def template_of(node: ast.expr) -> str | None:
    """The text of a string that is put together at run time, with `{}` for what is not known."""
    match node:
        case ast.JoinedStr(values=parts):
            return "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
        case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Add()):
            return text + "{}"
        case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod()):
            return text
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format")):
            return text
    return None


def _parse(builder: DocumentBuilder) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(re.sub(r"\r(?!\n)", " ", as_ascii(builder.text.replace("\f", " "))))
    except SyntaxError as error:
        raise BadFile(
            f"{builder.file.where}:{error.lineno}: not Python that can be parsed: {error.msg}"
        ) from None
    except (RecursionError, MemoryError):
        raise BadFile(f"{builder.file.where}: nests too deep to be parsed") from None

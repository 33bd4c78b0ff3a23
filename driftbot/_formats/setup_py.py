"""setup.py. It is parsed, and never run."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.requirement import has_operator, line_of, version_span
from driftbot._formats.python_source import PythonSource, template_of
from driftbot._formats.python_uses import StringUses
from driftbot._formats.text import MappedText
from driftbot._pins.line import Line

_NO_REQUIREMENTS = (
    r"(?i).*(classifiers|keywords|description|entry_points|provides|obsoletes|macros|flags|message|msg)"
)
_LIST_METHODS = ("append", "add", "insert", "extend")
_ENVIRONMENT = (
    r"(?i)version_info|python_version|platform|machine|os\.name|windows|darwin|linux|(?<![a-z])py[23]"
)


class _Context(NamedTuple):
    """What the code around a value says about it."""

    name: str = "list"
    """The variable, argument or key that it is given to."""
    holder: ast.AST | None = None
    """The list that it is an item of."""
    is_value: bool = False
    """Whether a string here could be a requirement, unlike one that is printed or compared."""
    is_split: bool = False
    """Whether a string here is cut into words, as by `.split()`."""
    is_conditional: bool = False
    """Whether it counts only on some Pythons or platforms, which no marker of its own tells."""


class SetupPy(EmbeddedFormat):
    """The requirements among a setup.py's strings. Each Python list is a list of its own."""

    def read(self, builder: DocumentBuilder) -> None:
        reader = _SetupReader(builder)
        waiting: list[tuple[ast.AST, _Context]] = [(reader.module, _Context())]
        while waiting:
            node, context = waiting.pop()
            if (
                not isinstance(node, ast.expr)
                or not context.is_value
                or not reader.read_string(node, context)
            ):
                waiting += reversed(list(_children(node, context, reader)))


class _SetupReader(PythonSource):
    """Turns the strings of one setup.py into requirements."""

    def __init__(self, builder: DocumentBuilder) -> None:
        super().__init__(builder)
        self._sections: dict[ast.AST, str] = {}
        self._uses = StringUses(self.module)

    def read_string(self, node: ast.expr, context: _Context) -> bool:
        """Add the requirements that the expression is. False if it is no string."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            for item in self._items(node, node.value, context):
                self._add(node, context, item, line_of(item.text))
            return True
        text = template_of(node)
        if text is not None and has_operator(text):
            self._add(node, context, self.source(node), line_of(text))
        return text is not None

    def _items(self, node: ast.expr, value: str, context: _Context) -> list[MappedText]:
        """The string's lines or words, if each is a requirement or a comment."""
        body = self.string(node, value)
        items = [piece.stripped() for piece in body.pieces(r"(?m)^[^#\n]+")]
        if context.is_split:
            items = [word for item in items for word in item.pieces(r"\S+")]
        items = [item for item in items if item.text]
        return items if all(line_of(item.text) for item in items) else []

    def _add(self, node: ast.expr, context: _Context, item: MappedText, line: Line | None) -> None:
        if line is None or line.package == "python":
            return
        holder = context.holder or node
        if holder not in self._sections:
            self._sections[holder] = self.builder.new_section(context.name)
        # setuptools reads an extra called `test:python_version<"3.9"` as having that marker.
        is_conditional = context.is_conditional or ":" in context.name
        is_editable = not is_conditional and not self._uses.is_used_again(item.text)
        requirement = FoundRequirement(
            line=line,
            span=item.span,
            section=self._sections[holder],
            version_spans=version_span(self.builder, item, line) if is_editable else [],
            comment_lines=self.comment_lines(self.builder.row(item.span.start)),
            closers=[self.source(node).span.stop - 3],
            published=True,
        )
        self.builder.add(requirement)


def _children(node: ast.AST, context: _Context, reader: _SetupReader) -> Iterator[tuple[ast.AST, _Context]]:
    """The nodes within this one that could hold requirements, each with its context."""
    inner = context._replace(holder=None, is_value=False, is_split=False)
    value = inner._replace(is_value=True)
    match node:
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            yield from _named(node.value, reader.source(target).text, value)
        case ast.keyword(arg=name):
            is_requirement = re.search("require", f"{context.name} {name}") is not None
            yield from _named(node.value, name or context.name, inner._replace(is_value=is_requirement))
        case ast.Dict():
            for key, item in zip(node.keys, node.values, strict=True):
                name = f"{context.name}.{key.value!s}" if isinstance(key, ast.Constant) else context.name
                yield from _named(item, name, value)
        case ast.List() | ast.Tuple() | ast.Set():
            yield from ((item, value._replace(holder=node)) for item in node.elts)
        case ast.If() | ast.IfExp():
            if re.search(_ENVIRONMENT, reader.source(node.test).text):
                context = context._replace(is_conditional=True)
            branches = [child for child in ast.iter_child_nodes(node) if child is not node.test]
            yield from ((branch, context._replace(holder=None)) for branch in branches)
        case ast.BoolOp():
            yield from ((choice, context._replace(holder=None)) for choice in node.values)
        case ast.Call(func=ast.Attribute(attr="split", value=text), args=[]):
            yield text, context._replace(is_split=True)
        case ast.Call(func=ast.Attribute(attr="split" | "splitlines" | "strip", value=text)):
            yield text, context
        case ast.Call(func=ast.Attribute(attr=method, value=target)) if method in _LIST_METHODS:
            for argument in node.args:
                yield from _named(argument, reader.source(target).text, value)
        case ast.FunctionDef(name=name):
            yield from ((statement, inner._replace(name=name)) for statement in node.body)
        case ast.Return(value=ast.expr() as returned):
            yield returned, value
        case ast.Compare() | ast.Raise() | ast.Assert():
            return
        case _:
            yield from ((child, inner) for child in ast.iter_child_nodes(node))


def _named(node: ast.expr | None, name: str, context: _Context) -> Iterator[tuple[ast.AST, _Context]]:
    name = " ".join(name[:100].split())
    if node is not None and not re.fullmatch(_NO_REQUIREMENTS, name):
        yield node, context._replace(name=name)

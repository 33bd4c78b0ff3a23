"""nox's sessions. The file is parsed, and never run."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftbot._formats.embedded.builder import DocumentBuilder
from driftbot._formats.interface import File
from driftbot._formats.python_script import PythonScript
from driftbot._formats.python_source import PythonSource, template_of
from driftbot._formats.shell.dialects import POSIX
from driftbot._formats.shell.installers import installed_by
from driftbot._formats.shell.reader import Script, ShellReader
from driftbot._formats.shell.syntax import Command, Word
from driftbot._formats.text import MappedText, Span
from driftbot._pins.deliberate import Varies

_RUNNING = ("run", "run_install", "run_always")
_GROWING = ("append", "extend")
_ONE_PYTHON = r"\.python\b|version_info"

_Variable = tuple[ast.AST, str]
"""The function or module that it belongs to, and its name."""


class Noxfile(PythonScript):
    """The arguments of `session.install`, and the install commands in `session.run`."""

    def is_worth_parsing(self, file: File) -> bool:
        return True

    def read(self, builder: DocumentBuilder) -> None:
        _NoxReader(builder).read()


class _Use(NamedTuple):
    """A variable among the arguments of an install command."""

    words: Sequence[Word]
    position: int


class _NoxReader(PythonSource):
    """Hands each call to the shell's reader, as a command whose words need no quotes."""

    def __init__(self, builder: DocumentBuilder) -> None:
        super().__init__(builder)
        self._shell = ShellReader(builder)
        self._values: dict[_Variable, list[ast.expr]] = {}
        self._uses: dict[_Variable, _Use] = {}
        self._reads: dict[_Variable, set[ast.AST]] = {}
        self._harmless_reads: set[ast.AST] = set()
        """Those that install a variable's strings, or add to them."""
        self._sessions: dict[_Variable, list[str]] = {}
        """The names of the sessions that install it."""
        self._locals: dict[ast.AST, set[str]] = {}

    def read(self) -> None:
        for statement in self.module.body:
            scope = statement if isinstance(statement, ast.FunctionDef) else self.module
            nodes = list(ast.walk(statement))
            parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
            stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            self._locals[scope] = parameters | stored
            if isinstance(statement, ast.FunctionDef):
                self.builder.scopes.job(self.source(statement).span, *_names_of(statement))
            for node in nodes:
                self._read_node(node, scope, parameters)
        for variable, use in self._uses.items():
            self._read_variable(variable, use)
        self._shell.variables.finish()

    def _read_node(self, node: ast.AST, scope: ast.AST, parameters: set[str]) -> None:
        match node:
            case ast.Name(ctx=ast.Load()):
                self._reads.setdefault(self._variable(node, scope), set()).add(node)
            case (
                ast.Assign(targets=[ast.Name() as name], value=value)
                | ast.AugAssign(target=ast.Name() as name, value=ast.List() | ast.Tuple() as value)
                | ast.AnnAssign(target=ast.Name() as name, value=ast.expr() as value)
            ):
                self._values.setdefault(self._variable(name, scope), []).append(value)
            case ast.AugAssign(target=ast.Name() as name):
                # A string is built upon.
                self._reads.setdefault(self._variable(name, scope), set()).add(name)
            case ast.Call(func=ast.Attribute(value=ast.Name() as name, attr=method)):
                if method in _GROWING:
                    self._values.setdefault(self._variable(name, scope), []).extend(node.args)
                    self._harmless_reads.add(name)
                elif name.id in parameters and method in ("install", *_RUNNING):
                    self._read_call(node, scope, ["pip", "install"] if method == "install" else [])
            case ast.If():
                self._note_branches(node.test, node.body, node.orelse)
            case ast.IfExp():
                self._note_branches(node.test, [node.body], [node.orelse])

    def _variable(self, name: ast.Name, scope: ast.AST) -> _Variable:
        return scope if name.id in self._locals[scope] else self.module, name.id

    def _note_branches(self, test: ast.expr, *branches: Sequence[ast.stmt | ast.expr]) -> None:
        condition = self.source(test).text
        is_for_one_python = re.search(_ONE_PYTHON, condition) is not None
        for branch in filter(None, branches):
            span = Span(self.source(branch[0]).span.start, self.source(branch[-1]).span.stop)
            self.builder.scopes.branch(span, condition)
            if is_for_one_python:
                self.builder.scopes.mark(span, Varies.IN_A_MATRIX)
            condition = ""

    def _read_call(self, call: ast.Call, scope: ast.AST, program: list[str]) -> None:
        arguments = [item for argument in call.args for item in _items(argument)]
        words = [self._stand_in(call, text) for text in program]
        words += [self._word(argument) for argument in arguments]
        positions = {found.position for found in installed_by([word.value.text for word in words])}
        self._read_command(call, words)
        # A variable's strings are a list of their own, with the command's options.
        others = [self._stand_in(call) if index in positions else word for index, word in enumerate(words)]
        for position, argument in enumerate(arguments, len(program)):
            if position in positions and isinstance(argument, ast.Name):
                variable = self._variable(argument, scope)
                self._uses.setdefault(variable, _Use(others, position))
                self._sessions.setdefault(variable, []).extend(_names_of(scope))
                self._harmless_reads.add(argument)
            elif position in positions and isinstance(argument, ast.IfExp):
                self._read_value(argument, _Use(others, position), is_editable=True)

    def _read_variable(self, variable: _Variable, use: _Use) -> None:
        is_editable = self._reads[variable] <= self._harmless_reads
        for value in self._values.get(variable, []):
            self.builder.scopes.named(self.source(value).span, *self._sessions[variable])
            self._read_value(value, use, is_editable=is_editable)

    def _read_value(self, value: ast.expr, use: _Use, *, is_editable: bool) -> None:
        for choice in (value.body, value.orelse) if isinstance(value, ast.IfExp) else (value,):
            own = [self._word(item) for item in _items(choice)]
            if not is_editable:
                own = [word._replace(quote="") for word in own]
            self._read_command(choice, [*use.words[: use.position], *own, *use.words[use.position + 1 :]])

    def _read_command(self, node: ast.expr, words: list[Word]) -> None:
        start = self.source(node).span.start
        script = Script(self.builder.whole, POSIX, self.comment_lines(self.builder.row(start)))
        self._shell.read_command(script, Command(words, start, None, None, is_certain=True))

    def _word(self, node: ast.expr) -> Word:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value:
            value = self.string(node, node.value)
            return Word(value, value.cut(0, 0), '"')
        return self._stand_in(node, template_of(node) or "{}")

    def _stand_in(self, node: ast.expr, text: str = "{}") -> Word:
        """A word that is not written out, and so cannot be edited."""
        start, stop = self.source(node).span
        value = MappedText(text, [start] * len(text), [stop] * len(text))
        return Word(value, value.cut(0, 0))


def _names_of(session: ast.AST) -> list[str]:
    if not isinstance(session, ast.FunctionDef):
        return []
    names = [session.name]
    for decorator in session.decorator_list:
        for keyword in decorator.keywords if isinstance(decorator, ast.Call) else []:
            if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                names.append(str(keyword.value.value))
    return names


def _items(value: ast.expr) -> Iterator[ast.expr]:
    """The expression, or what the lists that it is made of hold."""
    waiting = [value]
    while waiting:
        match node := waiting.pop():
            case ast.List() | ast.Tuple() | ast.Set():
                waiting += reversed(node.elts)
            case ast.Starred():
                waiting.append(node.value)
            case ast.BinOp(op=ast.Add()) if any(isinstance(s, ast.List) for s in (node.left, node.right)):
                waiting += [node.right, node.left]
            case _:
                yield node

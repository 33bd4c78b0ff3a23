"""Whether a Python file does anything with a string but collect it and hand it on as a requirement.

A string that is cut, joined, compared or searched for may make the program fail once its version changes.
Outside comprehensions, a name is followed through the whole file, whatever its scope.
"""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

_DEEPEST = 6
_HAS_A_VERSION = re.compile(r"[<>=]\s*\d")
_ENDS = r"(?i).*setup|print|len|bool|isinstance|install|run|run_always|run_install|Distribution"
_COPIES = ("list", "tuple", "set", "frozenset", "sorted", "reversed", "copy", "deepcopy", "chain", "union")
_TABLES = ("dict", "OrderedDict", "defaultdict")
_METHODS = {"copy": 0, "values": 0, "items": 0, "union": 0, "get": -1, "pop": -1, "setdefault": -1}
"""Those of a collection that give its content, each with how much deeper the string then lies."""
_PUTS_IN = {"append": 1, "add": 1, "insert": 1, "setdefault": 1, "extend": 0, "update": 0}
_KEEPS_ITS_CONTENT = (*_PUTS_IN, "remove", "discard", "sort", "reverse", "keys", "clear")


class _Holder(NamedTuple):
    """An expression or a name whose value holds the string."""

    place: ast.AST | str
    depth: int
    """How many collections stand round the string there."""


_Next = list[_Holder] | None
"""Where a value goes on to. None if code works on the string's text, or may."""


class StringUses:
    """Follows each string of one module that has a version in it."""

    def __init__(self, module: ast.Module) -> None:
        self._parents: dict[ast.AST, ast.AST] = {}
        self._reads: dict[str, list[ast.AST]] = {}
        strings: dict[ast.AST, str] = {}
        for node in ast.walk(module):
            self._parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                if _HAS_A_VERSION.search(node.value):
                    strings[node] = node.value
            elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                self._reads.setdefault(_name(node), []).append(node)
            elif isinstance(node, ast.AugAssign):
                self._reads.setdefault(_name(node.target), []).append(node.target)
        worked_on = self._worked_on(_Holder(node, 0) for node in strings)
        self._fixed = {text for node, text in strings.items() if _Holder(node, 0) in worked_on}

    def is_used_again(self, requirement: str) -> bool:
        """Whether code works on a string that holds this text, or on one that is a part of it."""
        return any(requirement in text or text in requirement for text in self._fixed)

    def _worked_on(self, starts: Iterable[_Holder]) -> set[_Holder]:
        sources: dict[_Holder, list[_Holder]] = {start: [] for start in starts}
        waiting, found = list(sources), []
        while waiting:
            holder = waiting.pop()
            following = self._next(holder) if holder.depth >= 0 else None
            if following is None:
                found.append(holder)
            for other in following or ():
                other = other._replace(depth=min(other.depth, _DEEPEST))
                if other not in sources:
                    waiting.append(other)
                sources.setdefault(other, []).append(holder)
        worked_on = set()
        while found:
            if (holder := found.pop()) not in worked_on:
                worked_on.add(holder)
                found += sources[holder]
        return worked_on

    def _next(self, holder: _Holder) -> _Next:
        node, depth = holder
        if isinstance(node, str):
            return [_Holder(read, depth) for read in self._reads.get(node, ())]
        parent = self._parents[node]
        match parent:
            case ast.Expr() | ast.If() | ast.While() | ast.Assert() | ast.UnaryOp():
                return []
            case ast.List() | ast.Tuple() | ast.Set() | ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return [_Holder(parent, depth + 1)]
            case ast.Dict(keys=keys, values=values) if node in values:
                return [_Holder(parent, depth + (keys[values.index(node)] is not None))]
            case ast.DictComp(value=value) if value is node:
                return [_Holder(parent, depth + 1)]
            case ast.Starred():
                return [_Holder(parent, depth - 1)]
            case ast.IfExp() | ast.BoolOp():
                return [_Holder(parent, depth)]
            case ast.BinOp(op=ast.Add() | ast.BitOr()) if depth:
                return [_Holder(parent, depth)]
            case ast.Subscript(value=value, slice=index) if depth and value is node:
                is_read = isinstance(parent.ctx, ast.Load)
                return [_Holder(parent, depth - (not isinstance(index, ast.Slice)))] if is_read else []
            case ast.Compare(left=ast.Constant(), comparators=[container]) if depth and container is node:
                return []
            case ast.Assign(targets=targets):
                return _stored_in(targets, depth)
            case ast.AnnAssign(target=target):
                return _stored_in([target], depth)
            case ast.AugAssign(target=target, op=ast.Add() | ast.BitOr()) if depth:
                return _stored_in([target], depth)
            case ast.For(target=target) | ast.comprehension(target=target) if parent.iter is node:
                return self._in_a_loop(parent, target, depth - 1)
            case ast.comprehension():
                return []
            case ast.Return():
                return self._returned(parent, depth)
            case ast.Attribute(attr=method):
                return self._after_method(self._parents[parent], method, depth)
            case ast.keyword(arg=name):
                return _as_argument(self._parents[parent], depth + (name is not None), is_named=True)
            case ast.Call(func=function) if function is node:
                # The name is that of a function which returns the string.
                return [_Holder(parent, depth)]
            case ast.Call():
                return _as_argument(parent, depth, is_named=False)
        return None

    def _in_a_loop(self, loop: ast.AST, target: ast.expr, depth: int) -> _Next:
        # Of a dict's items, the value comes last.
        name = _name(target.elts[-1] if isinstance(target, ast.Tuple) and target.elts else target)
        if not name:
            return None
        if isinstance(loop, ast.For):
            return [_Holder(name, depth)]
        reads = set(self._reads.get(name, ()))
        return [_Holder(node, depth) for node in ast.walk(self._parents[loop]) if node in reads]

    def _returned(self, statement: ast.AST, depth: int) -> _Next:
        while statement in self._parents and not isinstance(statement, ast.FunctionDef):
            statement = self._parents[statement]
        return [_Holder(statement.name, depth)] if isinstance(statement, ast.FunctionDef) else None

    def _after_method(self, call: ast.AST, method: str, depth: int) -> _Next:
        if not isinstance(call, ast.Call):
            return None
        if depth and method in _METHODS:
            return [_Holder(call, depth + _METHODS[method])]
        if depth:
            return [] if method in _KEEPS_ITS_CONTENT else None
        cuts_at_spaces = all(isinstance(a, ast.Constant) and str(a.value).isspace() for a in call.args)
        if cuts_at_spaces and method in ("split", "splitlines", "strip"):
            return [_Holder(call, int(method != "strip"))]
        return None


def _as_argument(call: ast.AST, depth: int, *, is_named: bool) -> _Next:
    if not isinstance(call, ast.Call):
        return None
    name = _name(call.func)
    if re.fullmatch(_ENDS, name):
        return []
    if isinstance(call.func, ast.Attribute) and name in _PUTS_IN:
        return _stored_in([call.func.value], depth + _PUTS_IN[name])
    if depth and (name in _TABLES or (name in _COPIES and not is_named)):
        return [_Holder(call, depth)]
    if depth > 1 and name in ("sum", "from_iterable"):
        return [_Holder(call, depth - 1)]
    return None


def _stored_in(targets: Iterable[ast.expr], depth: int) -> _Next:
    holders = [_variable(target, depth) for target in targets]
    return holders if all(holder.place for holder in holders) else None


def _variable(target: ast.expr, depth: int) -> _Holder:
    """It is `extras` in `extras["test"] += …` and in `extras.setdefault("test", []).append(…)`."""
    while True:
        match target:
            case ast.Subscript(value=outer) | ast.Call(func=ast.Attribute(value=outer)):
                target, depth = outer, depth + 1
            case _:
                return _Holder(_name(target), depth)


def _name(node: ast.AST) -> str:
    """Of a variable or an attribute. Anything else has none."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""

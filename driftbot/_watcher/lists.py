"""Lists of branches or Python versions, out of a file in the target's repository."""

import ast
import warnings
from collections.abc import Iterator

from driftbot._config.schema import FromTarget
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten

_CHANGERS = ("append", "extend", "insert", "update", "add", "remove", "pop", "clear", "discard", "setdefault")


def strings_from(wanted: FromTarget, data: bytes | None, where: str) -> list[str]:
    if data is None:
        raise BadFile(f"{where}: there is no such file")
    if len(data) > limits.FILE_BYTES:
        raise BadFile(
            f"{where}: a file that lists are read from may have {limits.FILE_BYTES:,} bytes at most"
        )
    text = decode(data, where)[0].replace("\r\n", "\n")
    found = (
        _literal(text, wanted.variable, where)
        if wanted.variable
        else _matches(text, wanted.pattern or "", where)
    )
    if not found:
        raise BadFile(f"{where}: {wanted.variable or f'the pattern {wanted.pattern}'} gives nothing")
    return list(dict.fromkeys(found))


def _matches(text: str, pattern: str, where: str) -> list[str]:
    import regex  # unlike re, it can be given a time limit

    try:
        found = regex.finditer(pattern, text, regex.MULTILINE, timeout=limits.PATTERN_SECONDS)
        return [match[1] for match in found if match[1]]
    except TimeoutError:
        raise BadFile(f"{where}: the pattern {pattern} ran for over {limits.PATTERN_SECONDS} s") from None
    except (regex.error, MemoryError) as error:
        raise BadFile(f"{where}: the pattern {pattern} cannot be used: {error!r}") from None


def _literal(text: str, variable: str, where: str) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text.encode(errors="replace").decode())
    except SyntaxError as error:
        raise BadFile(
            f"{where}:{error.lineno}: not Python that can be parsed: {error.msg}; use `pattern`"
        ) from None
    except (RecursionError, MemoryError):
        raise BadFile(f"{where}: nests too deep to be parsed; use `pattern`") from None
    value = None
    for statement in module.body:
        targets = (
            statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", None)]
        )
        if isinstance(statement, ast.Assign | ast.AnnAssign) and any(_is(t, variable) for t in targets):
            value = statement.value or value
        elif (
            value
            and not isinstance(statement, ast.FunctionDef | ast.ClassDef)
            and _changes(statement, variable)
        ):
            raise BadFile(
                f"{where}:{statement.lineno}: {variable} is changed here, so its literal is not its value"
            )
    if value is None:
        raise BadFile(f"{where}: has no top-level variable {variable}")
    return list(_strings(value, f"{where}:{value.lineno}: {variable}"))


def _is(node: ast.AST | None, variable: str) -> bool:
    return isinstance(node, ast.Name) and node.id == variable


def _changes(statement: ast.stmt, variable: str) -> bool:
    for node in ast.walk(statement):
        is_method = isinstance(node, ast.Attribute) and node.attr in _CHANGERS
        if is_method or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            owner = node.value if isinstance(node, ast.Attribute) else node
            while isinstance(owner, ast.Subscript):
                owner = owner.value
            if _is(owner, variable):
                return True
    return False


def _strings(node: ast.expr, where: str) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
        for item in node.values if isinstance(node, ast.Dict) else node.elts:
            yield from _strings(item, where)
    else:
        what = repr(node.value) if isinstance(node, ast.Constant) else f"a {type(node).__name__} expression"
        raise BadFile(f"{where} must be a literal of strings, but holds {shorten(what, 60)}")

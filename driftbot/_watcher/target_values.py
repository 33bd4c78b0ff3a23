"""Values that the config says to read from a file of the target, such as branches or Python versions."""

import ast
import warnings
from collections.abc import Callable, Iterator

from driftbot._config.schema import FromTarget
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile, ReadError
from driftbot._util.names import is_among
from driftbot._util.patterns import first_groups
from driftbot._util.safe_text import shorten
from driftbot._watcher.revisions import Revision

_CHANGERS = ("append", "extend", "insert", "update", "add", "remove", "pop", "clear", "discard", "setdefault")


def values_from(
    target: Revision, wanted: FromTarget, noun: str, is_valid: Callable[[str], object]
) -> list[str]:
    """The values, of which there is at least one. `noun` says in an error what each should have been."""
    values = strings_from(target, wanted)
    for value in values:
        if not is_valid(value):
            raise ReadError(f"{file_label(target, wanted)}: {shorten(value, 80)!r} is no {noun}")
    return values


def file_label(target: Revision, wanted: FromTarget) -> str:
    """What errors call the file."""
    return f"{target.repo}@{target.ref.name} {wanted.file}"


def strings_from(target: Revision, wanted: FromTarget) -> list[str]:
    """What the variable or the pattern gives, less what is excluded. Finding nothing is an error."""
    where = file_label(target, wanted)
    text = _text(target.read(wanted.file), where)
    if wanted.variable:
        found = _literal(text, wanted.variable, where)
    else:
        found = [text[start:stop] for start, stop in first_groups(wanted.pattern or "", text, where)]
    asked = wanted.variable or f"the pattern {wanted.pattern}"
    if not found:
        raise BadFile(f"{where}: {asked} gives nothing")
    kept = [value for value in dict.fromkeys(found) if not is_among(value, wanted.exclude)]
    if not kept:
        raise BadFile(f"{where}: `exclude` leaves nothing of what {asked} gives")
    return kept


def _text(data: bytes | None, where: str) -> str:
    if data is None:
        raise BadFile(f"{where}: there is no such file")
    if len(data) > limits.FILE_BYTES:
        raise BadFile(
            f"{where}: a file that lists are read from may have {limits.FILE_BYTES:,} bytes at most"
        )
    return decode(data, where)[0].replace("\r\n", "\n")


def _literal(text: str, variable: str, where: str) -> list[str]:
    """The strings in the last literal that the module assigns to the variable."""
    value = None
    for statement in _parse(text, where).body:
        if assigned := _assigned_value(statement, variable):
            value = assigned
        elif value and _changes(statement, variable):
            raise BadFile(
                f"{where}:{statement.lineno}: {variable} is changed here, so its literal is not its value"
            )
    if value is None:
        raise BadFile(f"{where}: has no top-level variable {variable}")
    return list(_strings(value, f"{where}:{value.lineno}: {variable}"))


def _parse(text: str, where: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.encode(errors="replace").decode())
    except SyntaxError as error:
        raise BadFile(
            f"{where}:{error.lineno}: not Python that can be parsed: {error.msg}; use `pattern`"
        ) from None
    except (RecursionError, MemoryError):
        raise BadFile(f"{where}: nests too deep to be parsed; use `pattern`") from None


def _assigned_value(statement: ast.stmt, variable: str) -> ast.expr | None:
    if isinstance(statement, ast.Assign) and any(_is_name(name, variable) for name in statement.targets):
        return statement.value
    if isinstance(statement, ast.AnnAssign) and _is_name(statement.target, variable):
        return statement.value
    return None


def _is_name(node: ast.AST, variable: str) -> bool:
    return isinstance(node, ast.Name) and node.id == variable


def _changes(statement: ast.stmt, variable: str) -> bool:
    """Whether the statement, as the module is loaded, may change the variable or something inside it."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    if isinstance(statement, ast.AnnAssign) and statement.value is None:
        return False
    for node in ast.walk(statement):
        is_method = isinstance(node, ast.Attribute) and node.attr in _CHANGERS
        is_written = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if (is_method or is_written) and _is_name(_owner(node), variable):
            return True
    return False


def _owner(node: ast.AST) -> ast.AST:
    """The `a` of `a`, `a.b`, `a[0]` and `a[0].b`."""
    if isinstance(node, ast.Attribute):
        node = node.value
    while isinstance(node, ast.Subscript):
        node = node.value
    return node


def _strings(node: ast.expr, where: str) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.Dict):
        for item in node.values:
            yield from _strings(item, where)
    elif isinstance(node, ast.List | ast.Tuple | ast.Set):
        for item in node.elts:
            yield from _strings(item, where)
    else:
        what = repr(node.value) if isinstance(node, ast.Constant) else f"a {type(node).__name__} expression"
        raise BadFile(f"{where} must be a literal of strings, but holds {shorten(what, 60)}")

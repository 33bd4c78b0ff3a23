"""Reads TOML, with errors that name the cause."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from driftbot._util import limits
from driftbot._util.encoding import lookalike_fault
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten

if TYPE_CHECKING:
    from tomlkit.exceptions import ParseError


LONG_KEY = rf"""(?m)^[ \t\[]*+(?:[\w"' \t-]++\.){{{limits.DATA_NESTING}}}"""
"""The time that tomllib takes to read a dotted key grows with the square of its length."""


def parse_toml(text: str, where: str) -> dict[str, Any]:
    """tomllib is far quicker. tomlkit also reads TOML 1.1, and its errors name the cause."""
    if not re.search(LONG_KEY, text):
        with suppress(ValueError, RecursionError):
            return tomllib.loads(text)
    return _through_tomlkit(text, where)


def _through_tomlkit(text: str, where: str) -> dict[str, Any]:
    import tomlkit
    from tomlkit.exceptions import ParseError, TOMLKitError

    try:
        return tomlkit.parse(text).unwrap()
    except ParseError as error:
        line = "".join(text.splitlines()[error.line - 1 : error.line])
        shown = shorten(line.strip(), 120)
        raise BadFile(f"{where}:{error.line}: not TOML: `{shown}`: {_cause(error, line, text)}") from None
    except (TOMLKitError, ValueError) as error:
        raise BadFile(f"{where}: not TOML: {error}") from None
    except RecursionError:
        raise BadFile(f"{where}: not TOML that can be read: it nests too deep") from None


def _cause(error: "ParseError", line: str, text: str) -> str:
    """A slip that editors and pasting are known for, or else tomlkit's own words."""
    if fault := lookalike_fault(line.partition("#")[0]):
        return fault
    if re.search("\r(?!\n)", text):
        return "its lines end in CR alone; save it with LF or CRLF"
    if line.startswith("```"):
        return "take the Markdown code fence away"
    return str(error).removesuffix(f" at line {error.line} col {error.col}")


def value_at(table: Any, dotted: str) -> Any:
    """What stands under a key such as `tool.uv.index`. None if nothing does."""
    return _under(table, dotted.split("."))


def table_in(table: Any, *keys: str) -> dict[str, Any]:
    """The table under these keys, or an empty one."""
    found = _under(table, keys)
    return found if isinstance(found, dict) else {}


def as_list(value: object) -> list[Any]:
    """A setting's items, where one value may stand for a list of one."""
    return list(value) if isinstance(value, list) else [value]


def _under(table: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table

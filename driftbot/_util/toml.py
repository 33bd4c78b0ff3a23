"""TOML through tomlkit, with errors that name the cause."""

import re

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from driftbot._util.encoding import lookalike_fault
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten


def parse_toml(text: str, where: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except ParseError as error:
        line = "".join(text.splitlines()[error.line - 1 : error.line])
        cause = re.sub(r" at line \d+ col \d+$", "", str(error))
        if fault := lookalike_fault(line.partition("#")[0]):
            cause = fault
        elif re.search("\r(?!\n)", text):
            cause = "its lines end in CR alone; save it with LF or CRLF"
        elif line.startswith("```"):
            cause = "take the Markdown code fence away"
        raise BadFile(f"{where}:{error.line}: not TOML: `{shorten(line.strip(), 120)}`: {cause}") from None
    except (TOMLKitError, ValueError) as error:
        raise BadFile(f"{where}: not TOML: {error}") from None
    except RecursionError:
        raise BadFile(f"{where}: not TOML that can be read: it nests too deep") from None

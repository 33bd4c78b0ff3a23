"""The kinds of shell, and what is safe to write for each."""

import re
from enum import Enum, auto
from typing import NamedTuple

from driftbot._formats.shebangs import POSIX_SHELL

CMD_COMMENT_MARKS = ("rem ", "REM ", "Rem ", "@rem ", "@REM ", "::")


class Grammar(Enum):
    """How a script is parsed."""

    BASH = auto()
    POWERSHELL = auto()
    CMD = auto()
    ANY = auto()
    """As bash, with the continued lines and block comments of the other two."""


class Dialect(NamedTuple):
    """How one kind of shell is read and written."""

    grammar: Grammar
    quotes: str
    """The kinds of quotes that are known to keep `<` and `>` from the shell, the preferred one first."""
    comment_mark: str | None = "#"
    """None if no comment is known to be safe in it."""


POSIX = Dialect(Grammar.BASH, "\"'")
POWERSHELL = Dialect(Grammar.POWERSHELL, "\"'")
CMD = Dialect(Grammar.CMD, '"', "rem")
POSIX_OR_POWERSHELL = Dialect(Grammar.ANY, '"')
POSIX_OR_CMD = Dialect(Grammar.ANY, '"', None)
UNKNOWN = Dialect(Grammar.BASH, "", None)
"""For a script that is handed on, and may be pasted between someone else's quotes."""
UNKNOWN_WINDOWS = Dialect(Grammar.ANY, "", None)


def dialect_of(shell: str) -> Dialect | None:
    """For a shell's name or command line. None for a language that is no shell, such as Python."""
    if re.match(rf"(\S*/env )?{POSIX_SHELL}\b|msys2", shell):
        return POSIX
    if re.match(r"pwsh|powershell", shell):
        return POWERSHELL
    if shell.startswith("cmd"):
        # The comment goes above the step, where YAML has it.
        return CMD._replace(comment_mark=None)
    if re.match(r"(\S*/env |\S*/)?(python|node|perl|ruby|Rscript|julia)", shell):
        return None
    return UNKNOWN

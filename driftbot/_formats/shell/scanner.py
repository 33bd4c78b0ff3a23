"""What the scanners of PowerShell and of cmd share."""

import re
from collections.abc import Iterator

from driftbot._formats.shell.syntax import Assignment, Block, Command
from driftbot._formats.text import MappedText


class Scanner:
    """Goes through a script once, and keeps the statements and blocks that it finds."""

    def __init__(self, script: MappedText, text: str) -> None:
        """`text` is what is scanned. Its offsets are those of the script."""
        self._script = script
        self._text = text
        self._position = 0
        self._line_start = 0
        self._statements: list[Command | Assignment] = []
        self._blocks: list[Block] = []

    def statements(self, pattern: str) -> Iterator[Command | Assignment]:
        for statement in self._statements:
            if isinstance(statement, Assignment) or statement.mentions(pattern):
                yield statement

    def blocks(self) -> Iterator[Block]:
        return iter(self._blocks)

    def _skip(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._text, self._position)
        if found:
            self._position = found.end()
        return found

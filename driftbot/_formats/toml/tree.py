"""What a TOML file means, and where each of its values stands.

tomllib gives the meaning. Neither it nor tomlkit gives positions, so a second pass notes them. By then the
text is known to be valid.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder
from driftbot._formats.text import MappedText, Span
from driftbot._util import limits
from driftbot._util.errors import BadFile
from driftbot._util.toml import LONG_KEY, parse_toml

Keys = tuple[str | int, ...]
"""The way to a value, through tables by key and through arrays by index."""

_STRING = r'''(?s:"""(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5})|"(?:[^"\\]|\\.)*+"|'[^']*\''''
_TOKEN = rf"(?:\s|#.*)*+({_STRING}|[\[\]{{}},=.]|[^\s#\[\]{{}},=.\"']+|\Z)"
_OTHER_VALUE = r"[^,\]}#\n]*"


class ValueSpan(Struct, frozen=True):
    """Where a value stands."""

    name: int
    """Where its key is first written. An item of an array has none, and gives its own start."""
    value: Span | None = None
    """None for a table that is made by a header or a dotted key."""


class Toml:
    """One parsed file."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.root = _meaning(builder)
        self._scanner = _Scanner(builder)

    def place(self, keys: Keys) -> ValueSpan | None:
        return self._scanner.place(keys)

    def get(self, keys: Keys) -> Any:
        """None if there is no such value."""
        node: Any = self.root
        for key in keys:
            if isinstance(key, int):
                node = node[key]
            elif isinstance(node, dict):
                node = node.get(key)
            else:
                return None
        return node

    def find(self, pattern: str, under: Keys = ()) -> Iterator[Keys]:
        """The ways that fit a dotted pattern, in which `*` is any key."""
        step, _, rest = pattern.partition(".")
        table = self.get(under)
        if not isinstance(table, dict):
            return
        for key in table if step == "*" else table.keys() & {step}:
            if rest:
                yield from self.find(rest, (*under, key))
            else:
                yield (*under, key)

    def span(self, keys: Keys) -> Span:
        """Where a string or an array is written."""
        place = self.place(keys)
        if place is None or place.value is None:
            raise BadFile(f"{self.builder.file.where}: cannot tell where {dotted(keys)} stands")
        return place.value

    def string(self, keys: Keys) -> MappedText | None:
        """What stands between a string's quotes, if that is its very text."""
        start, stop = self.span(keys)
        inner = self.builder.whole.cut(start + 1, stop - 1)
        return inner if inner.text and inner.text == self.get(keys) else None

    def comment_lines(self, offset: int) -> list[CommentLine]:
        """A comment can stand above any line that does not start within a string."""
        row = self.builder.row(offset)
        return [] if re.search("\"{3}|'{3}", self.builder.lines[row]) else [CommentLine(row)]


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _meaning(builder: DocumentBuilder) -> dict[str, Any]:
    if long_key := re.search(LONG_KEY, builder.text):
        raise builder.fault(long_key.start(), f"TOML may nest {limits.DATA_NESTING} deep at most")
    return parse_toml(builder.text, builder.file.where)


class _Scanner:
    """Walks over valid TOML, token by token."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self._builder = builder
        self._pattern = re.compile(_TOKEN)
        self._places: dict[Keys, ValueSpan] = {}
        self._table: Keys = ()
        self._repeats: Counter[Keys] = Counter()
        """How many items each array of tables has had so far."""
        self._token, self._start, self._stop = "", 0, 0
        self._advance()

    def place(self, keys: Keys) -> ValueSpan | None:
        """It reads on only as far as it has to, since the lists usually stand near the top."""
        while keys not in self._places and self._token:
            if self._token == "[":
                self._header()
            else:
                self._pair(self._table)
        return self._places.get(keys)

    def _header(self) -> None:
        start = self._start
        is_array = self._builder.text.startswith("[[", start)
        self._advance(2 if is_array else 1)
        table = self._key(())
        self._advance(2 if is_array else 1)
        if is_array:
            self._repeats[table] += 1
            table = (*table, self._repeats[table] - 1)
            self._places[table] = ValueSpan(start)
        self._table = table

    def _advance(self, count: int = 1) -> None:
        for _ in range(count):
            found = self._pattern.match(self._builder.text, self._stop)
            if found is None:
                raise self._builder.fault(self._stop, "cannot tell where the values on this line stand")
            self._token = found[1]
            self._start, self._stop = found.span(1)

    def _key(self, keys: Keys) -> Keys:
        while True:
            keys = (*keys, self._name())
            self._places.setdefault(keys, ValueSpan(self._start))
            self._advance()
            if self._token != ".":
                return keys
            self._advance()

    def _name(self) -> str:
        if "\\" in self._token:
            return next(iter(parse_toml(f"{self._token} = 0", self._builder.file.where)))
        return self._token[1:-1] if self._token.startswith(("'", '"')) else self._token

    def _pair(self, table: Keys) -> None:
        keys = self._key(table)
        self._advance()
        self._value(keys, self._places[keys].name)

    def _value(self, keys: Keys, name: int) -> None:
        start = self._start
        if len(keys) > limits.DATA_NESTING:
            raise self._builder.fault(start, f"TOML may nest {limits.DATA_NESTING} deep at most")
        if self._token in ("[", "{"):
            self._members(keys, is_table=self._token == "{")
        elif not self._token.startswith(("'", '"')):
            # A number or a date can hold dots and spaces.
            rest = re.compile(_OTHER_VALUE).match(self._builder.text, self._stop)
            self._stop = rest.end() if rest else self._stop
        self._places[keys] = ValueSpan(name, Span(start, self._stop))
        self._advance()

    def _members(self, keys: Keys, *, is_table: bool) -> None:
        self._advance()
        index = 0
        while self._token not in ("]", "}", ""):
            if self._token == ",":
                self._advance()
            elif is_table:
                self._pair(keys)
            else:
                self._value((*keys, index), self._start)
                index += 1

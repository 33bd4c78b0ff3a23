"""Finds the commands of a shell script and their words, through tree-sitter's grammar for bash."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import tree_sitter
import tree_sitter_bash
from msgspec import Struct

from driftbot._formats.embedded.variables import without_templates
from driftbot._formats.text import MappedText, Span, as_ascii

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_QUOTING = r"""(?s)'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)"""
# What follows the name in an unquoted `x>=1` or `x<2`.
_BOUND = r"""[<>](?:=["']?[\w$]\S*|["']?\d[\d.*]*(?:(?:a|b|rc|dev|post)\d+)?["']?(?:,\S*)?)"""
# Inside these, a new line that starts with `#` would be no comment, or would end up in a text.
_UNBREAKABLE = (
    "string",
    "raw_string",
    "ansi_c_string",
    "expansion",
    "command_substitution",
    "heredoc_redirect",
)


class Word(NamedTuple):
    """One argument of a command."""

    value: MappedText
    """What the program is given."""
    written: MappedText
    quote: str = ""
    """The kind of quotes that stand round all of it, if any do."""
    is_redirected: bool = False
    """Whether it ends in a bound such as `>=1`, which the shell takes for a redirection."""

    @property
    def is_plain(self) -> bool:
        return self.value.text == self.written.text


class Command(Struct, frozen=True):
    """A simple command. Its offsets count in the script."""

    words: list[Word]
    start: int
    line_start: int | None
    """The nearest line at or before it above which a comment can stand."""
    heredoc: MappedText | None
    is_certain: bool
    """False where the parser had to guess."""

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, word.value.text) for word in self.words)

    @property
    def stop(self) -> int:
        """Where in the file its last word ends."""
        last = self.words[-1]
        return (last.written if last.written.text else last.value).span.stop


class Assignment(Struct, frozen=True):
    """A variable's value, or the items of an array."""

    name: MappedText
    values: list[Word]
    line_start: int | None = None
    """As for a command."""
    is_certain: bool = True
    """False if it adds to the variable, or holds for one command only."""


class Block(NamedTuple):
    """A function's body, or code that runs only under a condition."""

    code: MappedText
    heading: str
    """The function's name, the condition, or the pattern of a `case`."""
    is_branch: bool = True


class Unparsed(Exception):
    """A script cannot be read from this offset on."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset
        self.cause = cause


class Syntax:
    """One parsed script."""

    def __init__(self, script: MappedText) -> None:
        self._script = script
        self._masked = _masked(script.text)
        self._root = _parser().parse(self._masked.encode()).root_node

    def statements(self, pattern: str) -> Iterator[Command | Assignment]:
        """The assignments, and the commands in whose statement the pattern is found."""
        waiting: list[tuple[Node, tuple[Node, ...], bool]] = [(self._root, (), True)]
        wanted = re.compile(pattern)
        while waiting:
            node, redirects, is_certain = waiting.pop()
            if node.type == "variable_assignment":
                yield self._assignment(node)
            elif node.type == "command":
                stop = max(part.end_byte for part in (node, *redirects))
                if wanted.search(self._script.text, node.start_byte, stop):
                    yield self._command(node, redirects, is_certain and not node.has_error)
            if node.type == "redirected_statement":
                redirects = (*redirects, *node.children_by_field_name("redirect"))
            last = node.child_by_field_name("body") if node.type == "redirected_statement" else None
            children = node.named_children
            if node.type in ("list", "pipeline", "negated_command") and children:
                last = children[-1]
            for child in reversed(children):
                # The grammar hangs a redirection on a whole list, though it belongs to the last command.
                own = redirects if child == last else ()
                waiting.append((child, own, is_certain and not node.is_error))

    def blocks(self) -> Iterator[Block]:
        waiting = [self._root]
        while waiting:
            node = waiting.pop()
            yield from self._blocks_of(node)
            if node.type != "command":
                waiting += node.named_children

    def _blocks_of(self, node: "Node") -> Iterator[Block]:
        kinds = [child.type for child in node.children]
        if node.type == "function_definition":
            yield self._block(node, node.child_by_field_name("name"))._replace(is_branch=False)
        elif node.type in ("if_statement", "elif_clause") and "then" in kinds:
            then = node.children[kinds.index("then")]
            others = (child for child in node.children if child.type in ("elif_clause", "else_clause"))
            stop = min((other.start_byte for other in others), default=node.end_byte)
            condition = self._script.text[node.children[0].end_byte : then.start_byte]
            yield Block(self._script.cut(then.start_byte, stop), condition.strip("; \t\n"))
        elif node.type in ("else_clause", "case_item"):
            yield self._block(node, node.child_by_field_name("value"))
        elif node.type == "list" and "||" in kinds:
            yield from (self._block(side, None) for side in node.named_children)
        elif node.type == "list" and kinds[0] == "test_command":
            yield self._block(node.children[-1], node.children[0])

    def _block(self, node: "Node", heading: "Node | None") -> Block:
        text = self._script.text[heading.start_byte : heading.end_byte] if heading else ""
        return Block(self._script.cut(node.start_byte, node.end_byte), text)

    def lost(self, pattern: str) -> int | None:
        """Where the pattern is first found in code that the parser could make no command of."""
        for found in re.finditer(pattern, self._masked) if self._root.has_error else ():
            last = found.end() - 1
            if _is_within(last, self._errors):
                node = self._root.descendant_for_byte_range(last, last + 1)
                if node is None or not _is_argument(node):
                    return last
        return None

    def _command(self, node: "Node", redirects: tuple["Node", ...], is_certain: bool) -> Command:
        parts = [child for child in node.children if child.type not in ("variable_assignment", "comment")]
        parts = [part for part in parts if not part.type.endswith("redirect")]
        spans = [Span(part.start_byte, part.end_byte) for part in parts]
        bounds: set[int] = set()
        heredoc = None
        for redirect in redirects:
            destinations = redirect.children_by_field_name("destination")
            if destinations and spans and (bound := self._bound(redirect, destinations[0], spans[-1])):
                spans.append(bound)
                bounds.add(bound.stop)
            # In `pip install a >log b`, the grammar takes `b` for a second file.
            spans += [Span(part.start_byte, part.end_byte) for part in destinations[1:]]
            for child in redirect.children:
                if child.type == "heredoc_body":
                    heredoc = self._script.cut(child.start_byte, child.end_byte)
        line_start = self._line_start(node.start_byte) if is_certain else None
        return Command(self._words(spans, bounds), node.start_byte, line_start, heredoc, is_certain)

    def _bound(self, redirect: "Node", file: "Node", previous: Span) -> Span | None:
        """The redirection as the rest of the word before it, if it was meant as that word's version."""
        span = Span(previous.stop, file.end_byte)
        text = self._masked[span.start : span.stop]
        # Nobody names a file `=1`, but `x >1` may be meant as it is written.
        if re.match(" +[<>]=", text):
            text = text.lstrip()
        return span if redirect.type == "file_redirect" and re.fullmatch(_BOUND, text) else None

    def _assignment(self, node: "Node") -> Assignment:
        name = self._script.cut(node.start_byte, node.children[0].end_byte)
        value = node.child_by_field_name("value")
        if value is None:
            return Assignment(name, [])
        if value.type == "array":
            items = [child for child in value.named_children if child.type != "comment"]
        else:
            items = [value]
        words = self._words([Span(item.start_byte, item.end_byte) for item in items])
        is_for_a_command = node.parent is not None and node.parent.type == "command"
        is_certain = node.children[1].type == "=" and not is_for_a_command and not node.has_error
        return Assignment(name, words, self._line_start(node.start_byte), is_certain)

    def _words(self, parts: list[Span], bounds: Collection[int] = ()) -> list[Word]:
        """Parts that touch, or have only a continuation between them, are one word to the shell.

        `bounds` has the offsets at which unquoted bounds end.
        """
        spans: list[Span] = []
        for start, stop in parts:
            if spans and not self._masked[spans[-1].stop : start].replace("\\\n", ""):
                start = spans.pop().start
            spans.append(Span(start, stop))
        return [
            self._word(start, stop)._replace(is_redirected=stop in bounds)
            for start, stop in spans
            if start < stop
        ]

    def _word(self, start: int, stop: int) -> Word:
        written = self._script.cut(start, stop)
        quoted = re.fullmatch(_QUOTING, self._masked[start:stop])
        if quoted and quoted[1] is not None:
            return Word(written.cut(1, -1).inside("'"), written, "'")
        if quoted and quoted[2] is not None:
            return Word(written.cut(1, -1).inside('"').rewritten(r'\\([\\"$`\n])', _escaped), written, '"')
        return Word(_unquoted(written, self._masked[start:stop]), written)

    def _line_start(self, offset: int) -> int | None:
        start = self._free_lines[bisect_right(self._free_lines, offset) - 1]
        return None if _is_within(start, self._errors) else start

    @cached_property
    def _errors(self) -> list[Span]:
        return self._outermost(("ERROR",))

    @cached_property
    def _free_lines(self) -> list[int]:
        """The starts of the lines that continue neither the line above nor a string."""
        unbreakable = self._outermost(_UNBREAKABLE)
        line_ends = re.finditer(r"(?<!\\)\n", self._masked)
        return [0, *(end.end() for end in line_ends if not _is_within(end.start(), unbreakable))]

    def _outermost(self, types: Collection[str]) -> list[Span]:
        """Where the nodes of these types stand, in order."""
        spans = []
        waiting = [self._root]
        while waiting:
            node = waiting.pop()
            if node.type in types:
                spans.append(Span(node.start_byte, node.end_byte))
            else:
                waiting += reversed(node.named_children)
        return spans


def _is_within(offset: int, spans: Sequence[Span]) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span.start)
    return index > 0 and offset < spans[index - 1].stop


def _is_argument(node: "Node") -> bool:
    return node.type == "word" and node.parent is not None and node.parent.type == "command"


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_bash.language())


def _parser() -> "Parser":
    """A new one each time, since threads cannot share one."""
    return tree_sitter.Parser(_language())


def _masked(text: str) -> str:
    """The script with what the grammar stumbles over replaced by harmless text of the same length."""
    text = without_templates(as_ascii(text))
    # A comment in backticks is how people annotate a continued line.
    text = re.sub(r"`#[^`\n]*`|\r", lambda found: " " * len(found[0]), text)
    # The grammar would join a line that starts with a backslash to the command above it.
    text = re.sub(r"(?<=[^\\]\n)\\(?=\n)", " ", text)
    text = re.sub(r"(?<=\n)\\(?=\w)", "_", text)
    # It would also take `EOF>file` for the name of a heredoc's end, and so miss all the code that follows.
    text = re.sub(r"(<<-? ?[A-Za-z_]\w*+)(?:[>|&]++|;(?! *(?:then|do)\b))", _padded, text)
    return re.sub(r"\$[<^]", "__", text)


def _padded(found: re.Match[str]) -> str:
    return found[1].ljust(len(found[0]))


def _escaped(found: re.Match[str]) -> str:
    return found[1].strip("\n")


def _unquoted(written: MappedText, masked: str) -> MappedText:
    """A word that has no quotes, or has them round some parts only."""
    marks: set[int] = set()
    for found in re.finditer(_QUOTING, masked):
        marks.add(found.start())
        if found[3] is None or found[3] == "\n":
            marks.add(found.end() - 1)
    if not marks:
        return written
    # A backslash before a letter stays, since that is a path on Windows.
    return written.rewritten(r"""["'\n]|\\(?!\w)""", lambda found: "" if found.start() in marks else found[0])

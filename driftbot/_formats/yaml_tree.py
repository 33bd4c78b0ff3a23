"""YAML as a tree whose strings know their place in the file, built from PyYAML's events."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct, field

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder
from driftbot._formats.embedded.entry import VersionSpan
from driftbot._formats.embedded.requirement import quoting_span, version_span
from driftbot._formats.interface import File
from driftbot._formats.text import MappedText, Span, as_ascii
from driftbot._pins.line import Line
from driftbot._util import limits
from driftbot._util.encoding import lookalike_fault
from driftbot._util.errors import BadFile
from driftbot._util.safe_text import shorten

_PROPERTIES = r"(?:[&!]\S*\s+)*"
# One character's spelling, after any spelling of white space.
_SPELLINGS = {
    '"': r"(?:\s|\\[\snrt]|\\x(?:20|0[9aAdD])|\\u00(?:20|0[9aAdD]))*+(\\x..|\\u.{4}|\\U.{8}|\\.|.)",
    "'": r"\s*+(''|.)",
}


class Node(Struct, eq=False):
    """A string, a list or a mapping. Asking for what it does not have gives an empty node."""

    start: int = 0
    stop: int = 0
    text: str = ""
    style: str = ""
    """For a string: its kind of quotes, or `|` or `>` for a block."""
    is_in_flow: bool = False
    """Whether it stands within `[ ]` or `{ }`."""
    has_alias: bool = False
    """Whether an alias repeats it somewhere else."""
    items: list["Node"] = field(default_factory=list)
    pairs: dict[str, tuple["Node", "Node"]] = field(default_factory=dict)

    def __getitem__(self, key: str) -> "Node":
        return self.pairs[key][1] if key in self.pairs else Node()

    @property
    def span(self) -> Span:
        return Span(self.start, self.stop)

    def walk(self, seen: set["Node"] | None = None) -> Iterator["Node"]:
        """Itself and all that it holds, each node once, however many aliases lead to it."""
        waiting = [self]
        seen = set() if seen is None else seen
        while waiting:
            node = waiting.pop()
            if node not in seen:
                seen.add(node)
                yield node
                waiting += reversed([*node.items, *(value for _, value in node.pairs.values())])


def is_yaml(file: File) -> bool:
    """Far quicker than `parse_yaml`, since it builds nothing."""
    try:
        yaml.CSafeLoader(file.data).raw_parse()
    except yaml.YAMLError:
        return False
    return True


def parse_yaml(builder: DocumentBuilder) -> Node:
    """The file's first document."""
    documents = parse_yaml_documents(builder).items
    return documents[0] if documents else Node()


def parse_yaml_documents(builder: DocumentBuilder) -> Node:
    """A list of the file's documents."""
    try:
        return _tree(builder, yaml.parse(as_ascii(builder.text), Loader=yaml.CSafeLoader))
    except yaml.MarkedYAMLError as error:
        offset = min(error.problem_mark.index, len(builder.text) - 1) if error.problem_mark else 0
        line = builder.lines[builder.row(offset)]
        cause = _usual_slip(builder, builder.row(offset)) or error.problem
        raise builder.fault(offset, f"not YAML: `{shorten(line.strip(), 120)}`: {cause}") from None
    except yaml.YAMLError as error:
        raise BadFile(f"{builder.file.where}: not YAML: {error}") from None


def _usual_slip(builder: DocumentBuilder, row: int) -> str | None:
    """What editors and pasting are known for. The parser may notice it only on the next line."""
    if builder.lines[row].startswith("```"):
        return "take the Markdown code fence away"
    if re.match(r" *\t", builder.lines[row]):
        return "indent with spaces, not tabs"
    if fault := lookalike_fault("".join(builder.lines[max(row - 1, 0) : row + 1])):
        return f"on this line or the one above, {fault}"
    return None


def _tree(builder: DocumentBuilder, events: Iterator[Any]) -> Node:
    """PyYAML's own tree is built by recursion in C, which deep nesting crashes."""
    top = Node()
    open_nodes: list[tuple[Node, bool]] = [(top, False)]
    anchors: dict[str, Node] = {}
    for event in events:
        parent, is_in_flow = open_nodes[-1]
        start, stop, anchor = event.start_mark.index, event.end_mark.index, getattr(event, "anchor", "")
        if isinstance(event, yaml.AliasEvent):
            parent.items.append(anchors.get(anchor, Node()))
            parent.items[-1].has_alias = True
        elif isinstance(event, yaml.NodeEvent):
            node = Node(start, stop, is_in_flow=is_in_flow)
            parent.items.append(node)
            if anchor:
                anchors[anchor] = node
            if isinstance(event, yaml.ScalarEvent):
                node.text, node.style = event.value, event.style or ""
            elif isinstance(event, yaml.CollectionStartEvent):
                open_nodes.append((node, bool(event.flow_style)))
            if len(open_nodes) > limits.DATA_NESTING:
                raise builder.fault(node.start, f"YAML may nest {limits.DATA_NESTING} deep at most")
        elif isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
            parent.stop = stop
            if isinstance(event, yaml.MappingEndEvent):
                pairs = zip(parent.items[::2], parent.items[1::2], strict=True)
                parent.pairs = {key.text: (key, value) for key, value in pairs}
                parent.items = []
    return top


def mapped_text_of(builder: DocumentBuilder, node: Node) -> MappedText:
    """A string's text. The parser says what it means, and where that differs, it is looked up."""
    written = as_ascii(builder.text[node.start : node.stop])
    opening = {"|": r".*", ">": r".*"}.get(node.style, node.style)
    header = re.match(_PROPERTIES + opening, written)
    position = header.end() if header else 0
    if not node.style and written[position:] == node.text:
        mapped = builder.whole.cut(node.start + position, node.stop)
    else:
        mapped = _looked_up(builder, node, written, position)
    if node.style in ("'", '"'):
        return mapped.inside(node.style)
    return mapped.without(",") if node.is_in_flow else mapped


def _looked_up(builder: DocumentBuilder, node: Node, written: str, position: int) -> MappedText:
    """The string's characters, each where it is next spelled in `written`, from `position` on."""
    spelling = re.compile(_SPELLINGS.get(node.style, r"\s*+(.)"))
    characters: list[str] = []
    starts: list[int] = []
    stops: list[int] = []
    for character in node.text:
        if character in " \t\r\n":
            start = position
            if written.startswith(character, position):
                position += 1
        elif found := spelling.match(written, position):
            start, position = found.span(1)
            if position - start == 1:
                character = builder.text[node.start + start]
        else:
            raise builder.fault(node.start, "cannot tell where the parts of this string stand")
        characters.append(character)
        starts.append(node.start + start)
        stops.append(node.start + position)
    return MappedText("".join(characters), starts, stops)


def item_spans(builder: DocumentBuilder, node: Node, item: MappedText, line: Line) -> list[VersionSpan]:
    """For a string that is one requirement. Within `[ ]`, a comma needs quotes."""
    version_spans = version_span(builder, item, line)
    if version_spans and node.is_in_flow and not node.style:
        version_spans += quoting_span(item.span, line, "\"'", "")
    return version_spans


def comment_line_of(builder: DocumentBuilder, node: Node) -> list[CommentLine]:
    """The node's line, if the node starts it. Any other line might start within a string."""
    row = builder.row(node.start)
    before = builder.text[builder.starts[row] : node.start]
    is_first_on_its_line = re.fullmatch(r"[\s\[{-]*", before) is not None
    return [CommentLine(row)] if is_first_on_its_line else []


def listed(
    builder: DocumentBuilder, mapping: Node, key: str
) -> Iterator[tuple[Node, MappedText, list[CommentLine]]]:
    """Each string in the list under the key, with the line that its comments stand above."""
    if key not in mapping.pairs:
        return
    comment_lines = comment_line_of(builder, mapping.pairs[key][0])
    for node in mapping[key].items:
        comment_lines = comment_line_of(builder, node) or comment_lines
        if node.text.strip():
            yield node, mapped_text_of(builder, node).stripped(), comment_lines

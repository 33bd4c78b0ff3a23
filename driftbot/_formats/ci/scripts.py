"""Hands the scripts and variables of a CI service's YAML to the shell's reader."""

import re
from collections.abc import Iterator

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat
from driftbot._formats.embedded.variables import Definition
from driftbot._formats.interface import File
from driftbot._formats.shell.dialects import Dialect
from driftbot._formats.shell.installers import CHEAP_TEST
from driftbot._formats.shell.reader import Script, ShellReader, mentions_an_installer
from driftbot._formats.text import MappedText, Span
from driftbot._formats.yaml_tree import Node, comment_line_of, mapped_text_of
from driftbot._pins.deliberate import Oldest, Varies, says_oldest


class CiFormat(EmbeddedFormat):
    """A file that is parsed only if it names an installer."""

    def is_worth_parsing(self, file: File) -> bool:
        return mentions_an_installer(file)


class YamlScripts:
    """It reads each node once, however many aliases lead to it. A format calls `finish` last."""

    def __init__(self, builder: DocumentBuilder) -> None:
        self.builder = builder
        self.shell = ShellReader(builder)
        self._seen: set[tuple[Node, str]] = set()
        self._matrices: list[Node] = []

    def is_new(self, node: Node, role: str = "") -> bool:
        """Whether it is met for the first time in this role."""
        is_new = (node, role) not in self._seen
        self._seen.add((node, role))
        return is_new

    def read(self, mapping: Node, name: str, dialect: Dialect, step: Node | None = None) -> None:
        """The script under a key, or each of a list of them. A comment may stand above `step` too."""
        if name not in mapping.pairs:
            return
        key, value = mapping.pairs[name]
        outer = comment_line_of(self.builder, key)
        outer += [own for own in comment_line_of(self.builder, step) if own not in outer] if step else []
        for node in self._new_strings(value):
            if re.search(CHEAP_TEST, node.text):
                comment_lines = outer if node is value else self._comment_lines_of_item(node, outer)
                self.shell.read(Script(self.code(node), dialect, comment_lines, node.style == "|"))

    def code(self, node: Node) -> MappedText:
        return mapped_text_of(self.builder, node)

    def note_job(self, job: Node, *names: str) -> None:
        self.shell.job_end = job.stop
        self.builder.scopes.job(job.span, *names)

    def note_step(self, step: Node, name: str, condition: str = "") -> None:
        if condition:
            self.builder.scopes.branch(step.span, condition)
        if says_oldest(name):
            self.builder.scopes.mark(step.span, Oldest(name))

    def note_matrix(self, matrix: Node) -> None:
        self._matrices.append(matrix)
        self.builder.scopes.mark(matrix.span, Varies.IN_A_MATRIX)

    def define_all(self, mapping: Node, reach: Span) -> None:
        """The variables of a mapping such as `env`."""
        for name, value in mapping.pairs.values() if self.is_new(mapping, "variables") else ():
            self.define(name, value, reach)

    def define(self, name: Node, value: Node, reach: Span, line: Node | None = None) -> None:
        """`line` is what a comment stands above, if that is not the name."""
        if not (name.text and value.text):
            return
        self.builder.indexes.note(reach, name.text, value.text)
        definition = Definition(
            mapped_text_of(self.builder, name),
            [mapped_text_of(self.builder, value).stripped()],
            comment_line_of(self.builder, line or name),
            reach,
            is_plain_yaml=not value.style,
            is_shared=value.has_alias,
        )
        self.shell.variables.define(definition)

    def finish(self) -> None:
        variables = self.shell.variables
        for mapping in Node(items=self._matrices).walk():
            for key, value in mapping.pairs.values():
                for node in self._new_strings(value) if variables.is_used(key.text) else ():
                    name, text = mapped_text_of(self.builder, key), mapped_text_of(self.builder, node)
                    variables.define(Definition(name, [text], is_certain=False))
        variables.finish()

    def _new_strings(self, value: Node) -> Iterator[Node]:
        """Itself, or the strings of its lists at any depth."""
        waiting = [value]
        while waiting:
            node = waiting.pop()
            if self.is_new(node):
                waiting += reversed(node.items)
                if node.text:
                    yield node

    def _comment_lines_of_item(self, item: Node, outer: list[CommentLine]) -> list[CommentLine]:
        own = comment_line_of(self.builder, item)
        # Above the key, a comment counts. A new one goes there only for a list on one line.
        return own + [line._replace(takes_first_comment=False) for line in outer] if own else outer

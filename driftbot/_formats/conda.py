"""conda's environment files."""

import re

from driftbot._formats import conda_specs
from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.requirement import listed_line
from driftbot._formats.interface import File
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.text import MappedText
from driftbot._formats.yaml_tree import Node, item_spans, listed, parse_yaml
from driftbot._pins.line import NAME
from driftbot._util.encoding import decode
from driftbot._util.records import replace

_SIGNS = r"(?m)^channels *:|^ *- *(pip|python)\b *([:=<>\d]|\r?$)"


class CondaEnvironment(EmbeddedFormat):
    """conda's own `dependencies`, and the `pip:` list among them."""

    def is_worth_parsing(self, file: File) -> bool:
        if b"dependencies" not in file.data.replace(b"\0", b""):
            return False
        text = decode(file.data, file.where)[0]
        if not re.search(r"(?m)^dependencies *:", text):
            return False
        return bool(
            re.search(r"(?i)conda|(?<![a-z])env(ironment)?s?(?![a-z])", file.path) or re.search(_SIGNS, text)
        )

    def read(self, builder: DocumentBuilder) -> None:
        root = parse_yaml(builder)
        if "dependencies" not in root.pairs:
            raise builder.fault(0, "has no `dependencies`, so it is no conda environment")
        for node, item, comment_lines in listed(builder, root, "dependencies"):
            _read_conda_entry(builder, node, item, comment_lines)
        for mapping in dict.fromkeys(root["dependencies"].items):
            _read_pip_list(builder, mapping)


def _read_pip_list(builder: DocumentBuilder, mapping: Node) -> None:
    index_options = index_options_among(word for node in mapping["pip"].items for word in node.text.split())
    for node, item, comment_lines in listed(builder, mapping, "pip"):
        before_options = item.cut(0, len(re.split(r"\s-", item.text)[0])).stripped()
        if line := listed_line(builder, before_options):
            version_spans = [] if "--hash" in item.text else item_spans(builder, node, item, line)
            requirement = FoundRequirement(
                line=line,
                span=item.span,
                section="pip",
                version_spans=version_spans,
                comment_lines=comment_lines,
                index_options=index_options,
            )
            builder.add(requirement)


def _read_conda_entry(
    builder: DocumentBuilder, node: Node, item: MappedText, comment_lines: list[CommentLine]
) -> None:
    found = re.fullmatch(rf"(?:[\w./-]+::)?({NAME})([\s<>=!~].*)?", item.text[:2000])
    if found is None:
        return
    name, versions = found[1], found[2] or ""
    line = conda_specs.conda_line(name, versions)
    if line is None:
        return
    written = item.cut(found.start(1))
    version_spans = item_spans(builder, node, written, replace(line, specifier=versions))
    if found.start(1):
        # Quotes would have to go round the channel too.
        version_spans = version_spans[:1]
    spelling = conda_specs.after_space if versions.startswith(" ") else conda_specs.after_name
    requirement = FoundRequirement(
        line=line,
        span=item.span,
        section="dependencies",
        version_spans=version_spans,
        comment_lines=comment_lines,
    )
    builder.add(replace(requirement, spelling=spelling, is_conda=True))

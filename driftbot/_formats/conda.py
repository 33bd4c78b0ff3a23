"""conda's environment files."""

import re
from dataclasses import replace

from driftbot._formats import conda_specs
from driftbot._formats.interface import File
from driftbot._formats.shell.installers import names_an_index
from driftbot._formats.spots.edits import Slot
from driftbot._formats.spots.embedded import listed_line
from driftbot._formats.spots.excerpt import Excerpt
from driftbot._formats.spots.page import CommentLine, Page, Spot, SpotFormat
from driftbot._formats.yaml_tree import Node, item_slots, listed, parse_yaml
from driftbot._pins.line import NAME
from driftbot._util.encoding import decode

_SIGNS = r"(?m)^channels *:|^ *- *(pip|python)\b *([:=<>\d]|\r?$)"


class CondaEnvironment(SpotFormat):
    """conda's own `dependencies`, and the `pip:` list among them."""

    def takes(self, path: str) -> bool:
        """Such files have all kinds of names, so `is_worth_parsing` tells them from other YAML."""
        return path.lower().endswith((".yml", ".yaml"))

    def is_worth_parsing(self, file: File) -> bool:
        if b"dependencies" not in file.data.replace(b"\0", b""):
            return False
        text = decode(file.data, file.where)[0]
        if not re.search(r"(?m)^dependencies *:", text):
            return False
        return bool(
            re.search(r"(?i)conda|(?<![a-z])env(ironment)?s?(?![a-z])", file.path) or re.search(_SIGNS, text)
        )

    def read(self, page: Page) -> None:
        root = parse_yaml(page)
        if "dependencies" not in root.pairs:
            raise page.fault(0, "has no `dependencies`, so it is no conda environment")
        for node, item, comment_lines in listed(page, root, "dependencies"):
            _read_conda_entry(page, node, item, comment_lines)
        for mapping in dict.fromkeys(root["dependencies"].items):
            _read_pip_list(page, mapping)


def _read_pip_list(page: Page, mapping: Node) -> None:
    on_index = not any(names_an_index(word) for node in mapping["pip"].items for word in node.text.split())
    for node, item, comment_lines in listed(page, mapping, "pip"):
        before_options = item.cut(0, len(re.split(r"\s-", item.text)[0])).stripped()
        if line := listed_line(page, before_options):
            slots = [] if "--hash" in item.text else item_slots(page, node, item, line)
            spot = Spot(
                line=line,
                span=item.span,
                section="pip",
                slots=slots,
                comment_lines=comment_lines,
                on_index=on_index,
            )
            page.add(spot)


def _read_conda_entry(page: Page, node: Node, item: Excerpt, comment_lines: list[CommentLine]) -> None:
    found = re.fullmatch(rf"(?:[\w./-]+::)?({NAME})([\s<>=!~].*)?", item.text[:2000])
    if found is None:
        return
    name, versions = found[1], found[2] or ""
    line = conda_specs.conda_line(name, versions)
    if line is None:
        return
    written = item.cut(found.start(1))
    slots: list[Slot] = []
    if versions:
        slots = item_slots(page, node, written, replace(line, specifier=versions))
    if found.start(1):
        # Quotes would have to go round the channel too.
        slots = slots[:1]
    spelling = conda_specs.after_space if versions.startswith(" ") else conda_specs.after_name
    spot = Spot(line=line, span=item.span, section="dependencies", slots=slots, comment_lines=comment_lines)
    page.add(replace(spot, spelling=spelling, on_index=False))

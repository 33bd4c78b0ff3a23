"""pre-commit's configs."""

import re

from driftbot._formats.spots.embedded import line_of
from driftbot._formats.spots.page import Page, Spot, SpotFormat
from driftbot._formats.yaml_tree import Node, item_slots, listed, parse_yaml

# A hook's language is usually stated in its own repository, which is not read. These are well known.
_OTHER_LANGUAGES = r"(?i)eslint|prettier|stylelint|commitlint|markdownlint|biome|rubocop|golang"


class PreCommit(SpotFormat):
    """The `additional_dependencies` of Python hooks. Each hook's are a list of their own."""

    def takes(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name.endswith((".yml", ".yaml")) and name.startswith(
            (".pre-commit-config", ".pre-commit-hooks")
        )

    def read(self, page: Page) -> None:
        root = parse_yaml(page)
        # A repository's own .pre-commit-hooks.yaml is a plain list of hooks.
        repositories = {repo["hooks"]: repo["repo"].text for repo in root["repos"].items} | {root: ""}
        seen: set[Node] = set()
        for hooks, repository in repositories.items():
            for hook in hooks.items:
                if _is_python(hook, repository) and hook["additional_dependencies"] not in seen:
                    seen.add(hook["additional_dependencies"])
                    _read_hook(page, hook)


def _is_python(hook: Node, repository: str) -> bool:
    if language := hook["language"].text:
        return language in ("python", "python_venv")
    return not re.search(_OTHER_LANGUAGES, repository)


def _read_hook(page: Page, hook: Node) -> None:
    section = page.new_section(f"hook {hook['id'].text}")
    for node, item, comment_lines in listed(page, hook, "additional_dependencies"):
        if line := line_of(item.text):
            slots = item_slots(page, node, item, line)
            page.add(
                Spot(line=line, span=item.span, section=section, slots=slots, comment_lines=comment_lines)
            )

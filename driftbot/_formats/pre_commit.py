"""pre-commit's configs."""

import re

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.requirement import line_of
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.yaml_tree import Node, item_spans, listed, parse_yaml

# A hook's language is usually stated in its own repository, which is not read. These are well known.
_OTHER_LANGUAGES = r"(?i)eslint|prettier|stylelint|commitlint|markdownlint|biome|rubocop|golang"


class PreCommit(EmbeddedFormat):
    """The `additional_dependencies` of Python hooks. Each hook's are a list of their own."""

    def takes(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name.endswith((".yml", ".yaml")) and name.startswith(
            (".pre-commit-config", ".pre-commit-hooks")
        )

    def read(self, builder: DocumentBuilder) -> None:
        root = parse_yaml(builder)
        # A repository's own .pre-commit-hooks.yaml is a plain list of hooks.
        repositories = {repo["hooks"]: repo["repo"].text for repo in root["repos"].items} | {root: ""}
        seen: set[Node] = set()
        for hooks, repository in repositories.items():
            for hook in hooks.items:
                if _is_python(hook, repository) and hook["additional_dependencies"] not in seen:
                    seen.add(hook["additional_dependencies"])
                    _read_hook(builder, hook)


def _is_python(hook: Node, repository: str) -> bool:
    if language := hook["language"].text:
        return language in ("python", "python_venv")
    return not re.search(_OTHER_LANGUAGES, repository)


def _read_hook(builder: DocumentBuilder, hook: Node) -> None:
    section = builder.new_section(f"hook {hook['id'].text}")
    arguments = hook["additional_dependencies"].items
    index_options = index_options_among(word for node in arguments for word in node.text.split())
    for node, item, comment_lines in listed(builder, hook, "additional_dependencies"):
        if line := line_of(item.text):
            version_spans = item_spans(builder, node, item, line)
            builder.add(
                FoundRequirement(
                    line=line,
                    span=item.span,
                    section=section,
                    version_spans=version_spans,
                    comment_lines=comment_lines,
                    index_options=index_options,
                )
            )

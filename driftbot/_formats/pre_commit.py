"""pre-commit's configs."""

import re

from driftbot._formats.embedded.builder import DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.requirement import line_of
from driftbot._formats.embedded.tagged import TAG, TaggedVersion
from driftbot._formats.hook_repositories import package_at
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.shell.installers import CHEAP_TEST
from driftbot._formats.shell.reader import Script, ShellReader
from driftbot._formats.shell.words import command_of
from driftbot._formats.text import Span
from driftbot._formats.yaml_tree import Node, comment_line_of, item_spans, listed, mapped_text_of, parse_yaml
from driftbot._pins.line import parse_line

# A hook's language is usually stated in its own repository, which is not read. These are well known.
_OTHER_LANGUAGES = r"(?i)eslint|prettier|stylelint|commitlint|markdownlint|biome|rubocop|golang"
_COMMIT = r"[0-9a-f]{40}"
_FROZEN = rf"[ \t]+#[ \t]*(?:frozen:[ \t]*)?({TAG})(?!\S)"
_LONGEST_TAG = 100


class PreCommit(EmbeddedFormat):
    """Each repository's `rev`, each Python hook's `additional_dependencies`, and an `entry` that installs."""

    def read(self, builder: DocumentBuilder) -> None:
        root = parse_yaml(builder)
        for repository in dict.fromkeys(root["repos"].items):
            _read_revision(builder, repository)
        # A repository's own .pre-commit-hooks.yaml is a plain list of hooks.
        repositories = {repo["hooks"]: repo["repo"].text for repo in root["repos"].items} | {root: ""}
        seen: set[Node] = set()
        for hooks, address in repositories.items():
            for hook in hooks.items:
                if _is_python(hook, address) and hook["additional_dependencies"] not in seen:
                    seen.add(hook["additional_dependencies"])
                    _read_hook(builder, hook)
                if hook["entry"] not in seen:
                    seen.add(hook["entry"])
                    _read_entry(builder, hook)


def _read_revision(builder: DocumentBuilder, repository: Node) -> None:
    """A branch is no pin. Nor is a commit, unless a comment names its tag."""
    known, revision = package_at(repository["repo"].text), repository["rev"]
    if known is None or not re.fullmatch(f"{TAG}|{_COMMIT}", revision.text):
        return
    written = mapped_text_of(builder, revision).span
    name, commit = written, None
    if re.fullmatch(_COMMIT, revision.text):
        comment = re.compile(_FROZEN).match(builder.text, revision.stop)
        if comment is None:
            return
        name, commit = Span(*comment.span(1)), written
    tag = builder.text[name.start : name.stop]
    if not re.fullmatch(TAG, tag) or len(tag) > _LONGEST_TAG:
        return
    tagged = TaggedVersion(known[0], tag, name, commit, has_quotes=bool(revision.style))
    comment_lines = [
        *comment_line_of(builder, repository.pairs["rev"][0]),
        *comment_line_of(builder, repository),
    ]
    requirement = FoundRequirement(
        line=parse_line(f"{known[1]}=={tag.removeprefix('v')}"),
        span=Span(written.start, name.stop),
        section=builder.new_section(f"rev of {known[0]}"),
        comment_lines=comment_lines,
        # An alias may give the same text to another repository.
        tagged=None if revision.has_alias else tagged,
    )
    builder.add(requirement)


def _read_entry(builder: DocumentBuilder, hook: Node) -> None:
    """As in `entry: uvx ruff@0.6.0 check`."""
    if re.search(CHEAP_TEST, hook["entry"].text) and hook["language"].text not in ("fail", "pygrep"):
        code = mapped_text_of(builder, hook["entry"])
        shell = ShellReader(builder)
        script = Script(code, comment_lines=comment_line_of(builder, hook.pairs["entry"][0]))
        shell.read_command(script, command_of(code))
        shell.variables.finish()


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

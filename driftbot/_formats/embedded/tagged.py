"""A version that is written as a git tag, or as a tag's commit with the tag in a comment."""

import re

from msgspec import Struct

from driftbot._formats.text import Replacement, Span, as_yaml_string
from driftbot._pins.line import Line
from driftbot._pins.tags import Tag, WantedTag

TAG = r"v?\d+(?:\.\d+)+(?:(?:a|b|rc)\d+)?(?:\.(?:post|dev)\d+)?"
"""`v1` is left out, since such a tag or branch usually moves."""


class TaggedVersion(Struct, frozen=True):
    """Where the tag stands in a YAML file."""

    repository: str
    name: str
    name_span: Span
    commit_span: Span | None
    has_quotes: bool

    def wanted_tag(self, line: Line) -> WantedTag | None:
        """None unless the line is one exact version."""
        exact = re.fullmatch(f"==({TAG})", line.value.text)
        if exact is None:
            return None
        version = exact[1].removeprefix("v")
        # `1.2` and `1.2.0` are the same release.
        other = version + ".0" if version.count(".") == 1 else version.removesuffix(".0")
        prefixes = ("v", "") if self.name.startswith("v") else ("", "v")
        names = (prefix + spelling for spelling in (version, other) for prefix in prefixes)
        return WantedTag(self.repository, tuple(dict.fromkeys(names)))

    def replacements(self, tag: Tag) -> list[Replacement]:
        if self.commit_span is None:
            return [Replacement(self.name_span, self._string(tag.name))]
        return [
            Replacement(self.commit_span, self._string(tag.commit)),
            Replacement(self.name_span, tag.name),
        ]

    def _string(self, text: str) -> str:
        return text if self.has_quotes else as_yaml_string(text)

"""A requirement inside another language, where an edit replaces the version text and no more."""

import re
from collections.abc import Callable

from msgspec import Struct

from driftbot._formats.embedded.tagged import TaggedVersion
from driftbot._formats.interface import LocatedEntry
from driftbot._formats.text import Replacement, Span
from driftbot._pins.line import Line
from driftbot._pins.tags import Tag, WantedTag
from driftbot._pins.values import Value

Spelling = Callable[[Value], str | None]
"""How a language writes a value after a package's name. None if it has no way to."""

SHELL_SPECIALS = "<>*"
"""The characters of a value that a shell acts on, unless they are quoted."""


def lacking(characters: str, text: str) -> str:
    """Those of the characters that the text does not hold, and so has not shown to be safe in its place."""
    return "".join(character for character in characters if character not in text)


def pep_440(value: Value) -> str | None:
    # `===` takes any text, and no such text may reach a script.
    return value.text if re.fullmatch(r"[A-Za-z0-9.*+!_,<>=~-]*", value.text) else None


class VersionSpan(Struct, frozen=True):
    """One way to write a new version: the text to replace, and what is safe there."""

    span: Span
    forbidden: str = ""
    """The characters that the value must not hold here."""
    before: str = ""
    after: str = ""
    """What is written around the value, where the whole requirement is put in quotes."""


class EmbeddedEntry(LocatedEntry, frozen=True, kw_only=True):
    """A requirement of which only the version can change."""

    can_split: bool = False
    version_spans: tuple[VersionSpan, ...]
    """The ways to write a value, the least intrusive first. With none, the entry cannot be edited."""
    spelling: Spelling
    version_row: int
    """The index of the line that holds the version, which in a table need not be the name's."""
    tagged: TaggedVersion | None = None
    """Set in place of `version_spans`, if its version is a git tag."""

    @property
    def number(self) -> int:
        return self.version_row + 1

    def can_hold(self, line: Line) -> bool:
        return line == self.line or bool(self.replacement_for(line) or self.wanted_tag(line))

    def wanted_tag(self, line: Line) -> WantedTag | None:
        return self.tagged.wanted_tag(line) if self.tagged else None

    def replacements_for_tag(self, tag: Tag) -> list[Replacement]:
        assert self.tagged, "only such an entry wants a tag"
        return self.tagged.replacements(tag)

    def replacement_for(self, line: Line) -> Replacement | None:
        """The change that gives the entry this line's value, or None if there is no safe one."""
        if line.opaque or line.marker != self.line.marker or line.extras != self.line.extras:
            return None
        text = self.spelling(line.value)
        if text is None:
            return None
        for option in self.version_spans:
            if set(text).isdisjoint(option.forbidden):
                return Replacement(option.span, option.before + text + option.after)
        return None

    def can_hold_comment(self, comment: str) -> bool:
        """A branch may be called `${{secrets.KEY}}`, which a workflow expands even in a comment."""
        active = set(comment) & set("$`\"'\\{}%")
        return active <= set("".join(self.comments)) and not re.search(r"\$[({]|\{\{|\\$", comment)

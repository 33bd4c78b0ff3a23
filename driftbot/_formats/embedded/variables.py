"""The variables that install commands use. One that has a single value makes a pin where that stands."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, FoundRequirement
from driftbot._formats.embedded.entry import SHELL_SPECIALS, VersionSpan, lacking, pep_440
from driftbot._formats.embedded.requirement import line_of, version_span
from driftbot._formats.embedded.variable_mentions import Mentions, other_mentions
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.text import MappedText, Span, as_yaml_string
from driftbot._pins.line import Line
from driftbot._pins.values import Value
from driftbot._util import limits
from driftbot._util.errors import BadFile
from driftbot._util.records import replace

TEMPLATE = r"\$?\{\{(?:[^{}]|\{\w*\})*+\}\}"
"""An expression that GitHub or just replaces before a shell sees the script."""

# As a shell, make, just, PowerShell, cmd or a CI service writes one. The first group that is set is the name.
_REFERENCE = (
    r"(?i)\$\{\{\s*(?P<space>\w+\.)?([\w.-]+)\s*\}\}|\{\{\s*([\w-]+)\s*\}\}|%(\w+)%|\$\(\$?(?:env:)?([\w.-]+)\)"
    r"|\$\{(?:env:)?(\w+)(?:\[[@*]\]|:?-(?P<default>[\w.]+))?\}|\$(?:env:)?(\w+)"
)
_OWN_NAME_SPACES = (None, "env.", "variables.")
_ITEM = rf"""(?:{TEMPLATE}|[^\s"'\\])+"""


class Definition(NamedTuple):
    """One place where a variable is set."""

    name: MappedText
    words: Sequence[MappedText]
    """Its value, or the items of an array."""
    comment_lines: Sequence[CommentLine] = ()
    reach: Span | None = None
    """The part of the file that sees it, if not all does."""
    is_certain: bool = True
    """False where the variable may hold something else, as after `+=` or in a matrix."""
    is_plain_yaml: bool = False
    """Whether it has no quotes in a place where `1.10` would be the number 1.1."""
    is_shared: bool = False
    """Whether its value is used without its name too, as through a YAML alias."""


class _Use(NamedTuple):
    """A variable in an argument of an install command."""

    word: MappedText
    reference: re.Match[str]
    requirement: FoundRequirement | None
    """What the command says of the argument. None if the variable is all of it."""

    @property
    def span(self) -> Span:
        return self.word.cut(*self.reference.span()).span

    @property
    def can_be_told(self) -> bool:
        """Whether this file's variable gives the value, unlike a matrix or an action's input."""
        is_unquoted = self.requirement is not None and self.requirement.is_unquoted
        return self.reference["space"] in _OWN_NAME_SPACES and not is_unquoted


class PartOfValue(Struct, frozen=True):
    """Spells what a variable must hold, where the rest of the value is written in the command."""

    before: str
    after: str
    is_plain_yaml: bool = False

    def __call__(self, value: Value) -> str | None:
        pattern = re.escape(self.before) + "(.+)" + re.escape(self.after)
        part = re.fullmatch(pattern, pep_440(value) or "")
        if part is None:
            return None
        return as_yaml_string(part[1]) if self.is_plain_yaml else part[1]


class Variables:
    """A format notes its file's definitions and uses in any order, and then calls `finish`."""

    def __init__(self, builder: DocumentBuilder, *, ignores_case: bool = False) -> None:
        self._builder = builder
        self._ignores_case = ignores_case
        self._definitions: dict[str, list[Definition]] = {}
        self._uses: dict[str, list[_Use]] = {}
        self.harmless: list[Span] = []
        """The stretches that take any version that a variable may hold, such as a cache's key."""

    def define(self, definition: Definition) -> None:
        name = self._key(definition.name.text)
        words = [word for word in definition.words if word.text]
        own = re.fullmatch(_REFERENCE, words[0].text) if len(words) == 1 else None
        if own and self._name(own) == name and own["space"] in _OWN_NAME_SPACES:
            # `V=${V:-1.2}` gives a default, and `ENV V=$V` nothing new.
            if not own["default"]:
                return
            words = [words[0].cut(*own.span("default"))]
        if words:
            self._definitions.setdefault(name, []).append(definition._replace(words=words))

    def use(self, word: MappedText, requirement: FoundRequirement | None) -> bool:
        """Note an argument of an install command. True if its requirement is now left to `finish`."""
        references = list(re.finditer(_REFERENCE, word.text[: limits.REQUIREMENT_CHARACTERS]))
        if not references or (requirement is None and references[0][0] != word.text):
            return False
        reference = references[0]
        self._uses.setdefault(self._name(reference), []).append(_Use(word, reference, requirement))
        if reference["default"]:
            name = word.cut(reference.start() + len("${"), reference.start("default")).pieces(r"\w+")
            self.define(Definition(next(name), [word.cut(*reference.span("default"))]))
        return True

    def values_of(self, word: str) -> list[MappedText]:
        """What the word may stand for, if it is a variable that has been set so far."""
        reference = re.fullmatch(_REFERENCE, word)
        definitions = self._definitions.get(self._name(reference), []) if reference else []
        return [value for definition in definitions[-10:] for value in definition.words]

    def is_used(self, name: str) -> bool:
        return self._key(name) in self._uses

    def finish(self) -> None:
        if len(self._uses) > limits.VARIABLES:
            raise BadFile(
                f"{self._builder.file.where}: install commands may use {limits.VARIABLES} variables at most"
            )
        for name, uses in self._uses.items():
            self._add(name, self._definitions.get(name, []), uses)

    def _add(self, name: str, definitions: list[Definition], uses: list[_Use]) -> None:
        mentions = Mentions.SET
        if _has_one_value(definitions, uses):
            mentions = self._other_mentions(name, definitions, uses)
        is_free = mentions is Mentions.NONE and all(_serves_only(item, uses) for item in definitions)
        versions = [use for use in uses if use.requirement]
        if len(versions) < len(uses):
            for definition in definitions:
                self._add_requirements(definition, uses, is_editable=is_free and not versions)
        lines = {None} if mentions is Mentions.SET else {_line_with(use, definitions[0]) for use in versions}
        if None in lines:
            self._add_opaque(definitions, versions)
        else:
            is_for_one = len({(line.package, line.specifier) for line in lines if line}) == 1
            self._add_versions(definitions, versions, is_editable=is_free and is_for_one)

    def _key(self, name: str) -> str:
        return name.lower() if self._ignores_case else name

    def _name(self, reference: re.Match[str]) -> str:
        return self._key(next(filter(None, reference.groups()[1:])))

    def _other_mentions(self, name: str, definitions: list[Definition], uses: list[_Use]) -> Mentions:
        known = [use.span for use in uses]
        known += [Span(item.name.span.start, item.words[-1].span.stop) for item in definitions]
        return other_mentions(self._builder, name, known, self.harmless, ignores_case=self._ignores_case)

    def _add_requirements(self, definition: Definition, uses: list[_Use], *, is_editable: bool) -> None:
        """The variable holds whole arguments, as in `pip install $TOOLS`."""
        section = self._builder.new_section(f"variable {definition.name.text}")
        items: list[MappedText] = []
        for word in definition.words:
            items += [word] if _is_plain_requirement(word.text) else word.pieces(_ITEM)
        index_options = index_options_among(item.text for item in items)
        for item in items:
            line = line_of(item.text)
            if line is None:
                continue
            # How the variable is expanded is not known, so a value gets no special character that it lacks.
            spans = version_span(self._builder, item, line, lacking(SHELL_SPECIALS + ",!", item.text))
            requirement = FoundRequirement(
                line=line,
                span=item.span,
                section=section,
                version_spans=spans if is_editable else [],
                comment_lines=self._comment_lines(definition),
                closers=item.closers,
                index_options=index_options,
                uses=[use.span for use in uses],
            )
            if not (line.opaque and re.fullmatch(_REFERENCE, item.text)):
                self._builder.add(self._builder.with_own_line(requirement))

    def _add_opaque(self, definitions: list[Definition], uses: list[_Use]) -> None:
        # The reason for such a pin is usually written where its variable is set.
        setting = self._comment_lines(definitions[0])[:1] if len(definitions) == 1 else []
        for _, _, requirement in uses:
            assert requirement, "only such uses are given"
            comment_lines = [*setting, *requirement.comment_lines]
            requirement = replace(requirement, comment_lines=comment_lines, can_annotate=False)
            self._builder.add(self._builder.with_own_line(requirement))

    def _add_versions(self, definitions: list[Definition], uses: list[_Use], *, is_editable: bool) -> None:
        taken: set[tuple[str, str]] = set()
        for definition in definitions:
            for requirement in self._versions(definition, uses):
                # A list has a package once, though two jobs may set the variable alike.
                if (requirement.section, requirement.line.package) in taken:
                    section = self._builder.new_section(f"variable {definition.name.text}")
                    requirement = replace(requirement, section=section)
                taken.add((requirement.section, requirement.line.package))
                if not is_editable:
                    requirement = replace(requirement, version_spans=[], is_used_again=True)
                self._builder.add(requirement)

    def _versions(self, definition: Definition, uses: list[_Use]) -> Iterator[FoundRequirement]:
        """One for each package. It joins the list of the first command that installs it."""
        value = definition.words[0]
        by_package: dict[str, list[_Use]] = {}
        for use in sorted(uses, key=lambda use: (use.span < value.span, use.span)):
            if use.requirement and _reaches(definition, use):
                by_package.setdefault(use.requirement.line.package, []).append(use)
        for own in by_package.values():
            first, line = own[0], _line_with(own[0], definition)
            assert line and first.requirement, "`finish` has looked at each use"
            before = first.word.text[len(line.head) : first.reference.start()]
            after = line.specifier[len(before) + len(value.text) :]
            is_written_out = self._builder.text[value.span.start : value.span.stop] == value.text
            place = VersionSpan(value.span, lacking(SHELL_SPECIALS + ",=~!", value.text))
            comment_lines = [*self._comment_lines(definition)]
            for use in own:
                others = use.requirement.comment_lines if use.requirement else ()
                comment_lines += [other._replace(takes_first_comment=False) for other in others]
            requirement = replace(
                first.requirement,
                line=line,
                span=value.span,
                version_spans=[place] if is_written_out else [],
                spelling=PartOfValue(
                    "".join(before.split()), "".join(after.split()), definition.is_plain_yaml
                ),
                comment_lines=comment_lines,
                closers=value.closers,
                uses=[use.span for use in own],
            )
            yield self._builder.with_own_line(requirement)

    def _comment_lines(self, definition: Definition) -> Sequence[CommentLine]:
        row = self._builder.row(definition.name.span.start)
        return definition.comment_lines or [CommentLine(row, takes_first_comment=False)]


def _is_plain_requirement(text: str) -> bool:
    """Such as an array's item `"numpy < 2"`, whose spaces part nothing."""
    line = line_of(text)
    return line is not None and not line.opaque


def _has_one_value(definitions: list[Definition], uses: list[_Use]) -> bool:
    if len(definitions) > limits.LINES_PER_PIN:
        return False
    values = {tuple(word.text for word in definition.words) for definition in definitions}
    if len(values) != 1 or not all(definition.is_certain for definition in definitions):
        return False
    return all(use.can_be_told and any(_reaches(item, use) for item in definitions) for use in uses)


def _serves_only(definition: Definition, uses: list[_Use]) -> bool:
    """One that no install command sees is there for something else, such as a script that its job runs."""
    return not definition.is_shared and any(_reaches(definition, use) for use in uses)


def _reaches(definition: Definition, use: _Use) -> bool:
    return definition.reach is None or definition.reach.start <= use.span.start < definition.reach.stop


def _line_with(use: _Use, definition: Definition) -> Line | None:
    """The requirement that the command is given, if the variable is a part of its version."""
    value = definition.words[0].text
    if len(definition.words) > 1 or (definition.is_plain_yaml and re.fullmatch(r"\d+\.\d+0", value)):
        return None
    start, stop = use.reference.span()
    line = line_of(use.word.text[:start] + value + use.word.text[stop:])
    if line is None or line.opaque:
        return None
    is_in_version = len(line.head) <= start and start + len(value) <= len(line.head + line.specifier)
    return line if is_in_version else None


def without_templates(text: str) -> str:
    """The text with each template replaced by a harmless word of the same length."""
    return re.sub(TEMPLATE, lambda found: "_" * len(found[0]), text)

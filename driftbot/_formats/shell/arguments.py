"""Turns the arguments of an install command into requirements, and says how each can be rewritten."""

import re
from collections.abc import Iterator, Sequence

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, FoundRequirement
from driftbot._formats.embedded.entry import SHELL_SPECIALS, VersionSpan
from driftbot._formats.embedded.requirement import line_of, quoting_span, version_span
from driftbot._formats.embedded.variables import Variables
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.shell.dialects import POSIX, Dialect
from driftbot._formats.shell.installers import Argument, installed_by, installers_own, may_parse_again
from driftbot._formats.shell.syntax import Command, Word
from driftbot._pins.line import Line
from driftbot._pins.values import Value
from driftbot._util.records import replace

# uv's `ruff@0.6.0`. With an interpreter's name it asks for a Python.
_AT_VERSION = r"(?!(?:[cp]?python|pypy|graalpy)[\d.w]*@)[\w.-]+(?:\[[^\]]*\])?@(?:v?\d[\w.+]*|[$%{][^@/]*)"
_LISTED = r"(?:\[[^\]]*\]|,(?!\s*[A-Za-z0-9])|[^,])+"


def read_arguments(
    builder: DocumentBuilder,
    variables: Variables,
    command: Command,
    dialect: Dialect,
    comment_lines: Sequence[CommentLine],
) -> None:
    """Add what the command installs, if anything, as a list of its own."""
    texts = [word.value.text for word in command.words]
    arguments = installed_by(texts)
    if not arguments:
        return
    if may_parse_again(texts[: arguments[0].position]):
        dialect = dialect._replace(quotes="")
    section = builder.new_section("command", numbered=True)
    installer, own_words = installers_own(texts)
    index_options = index_options_among(_with_options_from(variables, own_words))
    words = [
        (found, word) for found in arguments for word in _requirements(command.words[found.position], found)
    ]
    for argument, word in words:
        has_at = argument.takes_at_version and re.fullmatch(_AT_VERSION, word.value.text)
        text = word.value.rewritten("@", "==") if has_at else word.value
        line = line_of(text.text)
        if line is None:
            variables.use(text, None)
            continue
        requirement = FoundRequirement(
            line=line,
            span=text.span,
            section=section,
            comment_lines=comment_lines,
            closers=text.closers,
            is_unquoted=word.is_redirected,
            index_options=index_options,
            installer=installer,
        )
        if line.opaque and variables.use(text, requirement):
            continue
        if command.is_certain and has_at:
            spans = _at_version_spans(builder, word, line)
            requirement = replace(requirement, version_spans=spans, spelling=_at_version)
        elif command.is_certain:
            requirement = replace(requirement, version_spans=_version_spans(builder, word, line, dialect))
        builder.add(builder.with_own_line(requirement))


def _with_options_from(variables: Variables, words: Sequence[str]) -> Iterator[str]:
    """As in `pip install $PIP_FLAGS`."""
    for word in words:
        parts = [part.strip("\"'") for value in variables.values_of(word) for part in value.text.split()]
        yield from parts if index_options_among(parts) else [word]


def _version_spans(builder: DocumentBuilder, word: Word, line: Line, dialect: Dialect) -> list[VersionSpan]:
    # PowerShell reads a bare comma as a list, and cmd as a space.
    specials = SHELL_SPECIALS + ("" if dialect is POSIX else ",")
    # A `<` that had lost its quotes would have made the command fail. A `>` would have gone unnoticed.
    if word.quote and (word.quote in dialect.quotes or "<" in line.specifier):
        version_spans = version_span(builder, word.value, line)
    elif word.quote and ">" in line.specifier:
        version_spans = version_span(builder, word.value, line, specials.replace(">", ""))
    elif word.quote or word.is_plain:
        version_spans = version_span(builder, word.value, line, specials)
    else:
        version_spans = []
    if not word.written.text:
        return version_spans
    quoting = quoting_span(word.written.span, line, dialect.quotes, word.written.forbidden)
    return [*quoting, *version_spans] if word.is_redirected else [*version_spans, *quoting]


def _at_version_spans(builder: DocumentBuilder, word: Word, line: Line) -> list[VersionSpan]:
    if not (word.quote or word.is_plain):
        return []
    return version_span(builder, word.value, replace(line, specifier="@" + line.specifier.removeprefix("==")))


def _at_version(value: Value) -> str | None:
    """Only an exact version can follow `@`."""
    if value.bare:
        return ""
    exact = re.fullmatch(r"==(\w[\w.+]*)", value.text)
    return f"@{exact[1]}" if exact else None


def _requirements(word: Word, argument: Argument) -> Iterator[Word]:
    """The word, or the parts of it that are requirements."""
    value = word.value.cut(argument.start)
    if not argument.start and not (argument.is_list and "," in value.text):
        yield word
        return
    for part in value.pieces(_LISTED if argument.is_list else r".+"):
        item = part.stripped()
        before, _, after = word.written.text.partition(item.text or "\n")
        if word.is_plain:
            yield Word(item, item, is_redirected=word.is_redirected and not set(item.text).isdisjoint("<>"))
        elif word.quote:
            yield Word(item, item.cut(0, 0), word.quote)
        elif after in ('"', "'") and before == word.value.text[: argument.start] + after:
            yield Word(item.inside(after), word.written.cut(argument.start), after)
        else:
            yield Word(item, item.cut(0, 0))

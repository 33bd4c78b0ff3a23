"""setup.cfg and tox.ini. configparser gives no positions, so their lines are followed here as it does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.indexes import INDEX_VARIABLES
from driftbot._formats.embedded.requirement import line_of, listed_line, version_span
from driftbot._formats.pip_options import PRE, index_options_among, option_for
from driftbot._formats.text import MappedText, Span
from driftbot._formats.tox_commands import read_commands
from driftbot._formats.tox_factors import FACTORS, Factors, names_the_version
from driftbot._pins.deliberate import Varies
from driftbot._pins.markers import all_of
from driftbot._util.safe_text import shorten

_PUBLISHED = r"options\.((install|setup)[_-]requires|tests[_-]require)|options\.extras[_-]require\..+"
_TOX = r".+\.deps|(tox:)?tox\.requires"
_COMMANDS = r".+\.(commands(_pre|_post)?|install_command)"
_OTHER_DEPS = r"\{\[([^\]]+)\]deps\}"


class _Option(NamedTuple):
    """A key with its value."""

    name: str
    """With its section, as in `testenv.deps`."""
    indent: int
    values: list[MappedText]
    """One for each line that is not empty."""

    @property
    def section(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def text(self) -> str:
        """The value without its comments."""
        return "\n".join(_code(value).text for value in self.values)


class Ini(EmbeddedFormat):
    """setuptools' requirements and extras, and tox's `deps` and `commands`."""

    comment_marks = ("#", ";")

    def read(self, builder: DocumentBuilder) -> None:
        options = _options(builder)
        tox = _ToxFile(options)
        for option in options:
            if re.fullmatch(_PUBLISHED, option.name):
                _read_published(builder, option)
            elif re.fullmatch(_TOX, option.name):
                _read_tox(builder, option, tox)
            elif re.fullmatch(_COMMANDS, option.name) and option.values:
                value = Span(option.values[0].span.start, option.values[-1].span.stop)
                for name, setting in tox.variables(option.section):
                    builder.indexes.note(value, name, setting)
                read_commands(builder, value, _environment(option.section), tox.factors)


def _options(builder: DocumentBuilder) -> list[_Option]:
    options: list[_Option] = []
    section: str | None = None
    current: _Option | None = None
    for row, written in enumerate(builder.lines):
        line = builder.rows(row, row + 1).stripped()
        indent = len(written) - len(written.lstrip())
        if not line.text or line.text.startswith(Ini.comment_marks):
            continue
        if current and indent > current.indent:
            current.values.append(line)
        elif header := re.match(r"\[(.+)\]", line.text):
            section, current = header[1], None
        elif section and (key := re.match(r"([^=:]+)[=:]", line.text)):
            value = line.cut(key.end()).stripped()
            current = _Option(f"{section}.{key[1].strip()}", indent, [value] if value.text else [])
            options.append(current)
        else:
            cause = "it is neither a section, an option nor an indented value"
            raise builder.fault(line.span.start, f"cannot read `{shorten(line.text, 120)}`: {cause}")
    return options


def _read_published(builder: DocumentBuilder, option: _Option) -> None:
    for value in option.values:
        for item in _published_items(_code(value)):
            if line := listed_line(builder, item):
                version_spans = version_span(builder, item, line)
                comment_lines = [CommentLine(builder.row(item.span.start))]
                builder.add(
                    FoundRequirement(
                        line=line,
                        span=item.span,
                        section=option.name,
                        version_spans=version_spans,
                        comment_lines=comment_lines,
                        published=True,
                    )
                )


def _published_items(value: MappedText) -> Iterator[MappedText]:
    """A semicolon starts a marker or, in a list on one line, the next requirement."""
    if line_of(value.text) or re.search("[\"']", value.text):
        yield value
    else:
        yield from (piece.stripped() for piece in value.pieces("[^;]+"))


class _ToxFile:
    """What the other options of a file say of a list of `deps`."""

    def __init__(self, options: list[_Option]) -> None:
        self._texts = {option.name: option.text for option in options}
        listed = [text for name, text in self._texts.items() if re.fullmatch(r"(tox:)?tox\.env_?list", name)]
        self.factors = Factors([*listed, *{_environment(option.section) for option in options}])
        self._takers: dict[str, set[str]] = {}
        """For each section, those that take in its `deps` with `{[section]deps}`."""
        for option in options:
            for section in re.findall(_OTHER_DEPS, option.text):
                self._takers.setdefault(section, set()).add(option.section)

    def environment(self, section: str) -> str:
        """The name of the environments that alone install the section's `deps`, if it is known."""
        return "" if section in self._takers else _environment(section)

    def index_options(self, section: str) -> tuple[str, ...]:
        """Those of every install that the section's `deps` are part of."""
        options: list[str] = []
        for taker in (section, *sorted(self._takers.get(section, ()))):
            deps = self._texts.get(f"{taker}.deps", "")
            taken = [self._texts.get(f"{other}.deps", "") for other in re.findall(_OTHER_DEPS, deps)]
            options += index_options_among(
                " ".join((deps, *taken, self._setting(taker, "install_command"))).split()
            )
            for name, value in self.variables(taker):
                options += option_for(INDEX_VARIABLES[name], value) if name in INDEX_VARIABLES else []
            options += option_for(PRE, self._setting(taker, "pip_pre").strip())
        return tuple(dict.fromkeys(options))

    def variables(self, section: str) -> list[tuple[str, str]]:
        """What `setenv` gives the section's environments."""
        text = self._setting(section, "setenv") or self._setting(section, "set_env")
        if "{[testenv]set" in text:
            text += "\n" + self._setting("testenv", "setenv") + self._setting("testenv", "set_env")
        return re.findall(r"(\w+)[ \t]*=[ \t]*(\S+)", text)

    def _setting(self, section: str, key: str) -> str:
        """An environment has what `[testenv]` has, unless it has its own."""
        return self._texts.get(f"{section}.{key}", self._texts.get(f"testenv.{key}", ""))


def _environment(section: str) -> str:
    return section.removeprefix("testenv:") if section.startswith("testenv:") else ""


def _read_tox(builder: DocumentBuilder, option: _Option, tox: _ToxFile) -> None:
    requirements: list[FoundRequirement] = []
    conditions: dict[str, set[str]] = {}
    index_options = tox.index_options(option.section) if option.name.endswith(".deps") else ()
    environment = tox.environment(option.section)
    own_marker = tox.factors.condition(environment).marker
    for value in option.values:
        prefix = re.match(FACTORS, value.text)
        factors = prefix[1].strip() if prefix else ""
        item = _code(value.cut(prefix.end()) if prefix else value)
        item = item.cut(0, len(re.split(r"\s-|\\$", item.text)[0])).stripped()
        line = listed_line(builder, item)
        if line is None:
            continue
        row = builder.row(item.span.start)
        is_continuation = builder.lines[row - 1].rstrip().endswith("\\")
        version_spans = [] if re.search(r"--hash|\\$", value.text) else version_span(builder, item, line)
        condition = tox.factors.condition(factors)
        if condition.says_more and not line.value.bare:
            conditions.setdefault(line.package, set()).add(factors)
        if names_the_version(factors, line) or names_the_version(environment, line):
            builder.scopes.mark(item.span, Varies.IN_A_MATRIX)
        if (own_marker or condition.marker) and not line.opaque:
            line = line.with_marker(all_of(line.marker, own_marker, condition.marker))
        section = f"{option.name} ({factors})" if factors else option.name
        comment_lines = [] if is_continuation else [CommentLine(row)]
        requirements.append(
            FoundRequirement(
                line=line,
                span=item.span,
                section=section,
                index_options=index_options,
                version_spans=version_spans,
                comment_lines=comment_lines,
            )
        )
    for requirement in requirements:
        # Such as `django42: Django<5` and `django52: Django<6`.
        is_test_matrix = len(conditions.get(requirement.line.package, ())) > 1
        if is_test_matrix:
            builder.scopes.mark(requirement.span, Varies.IN_A_MATRIX)
        builder.add(requirement)


def _code(value: MappedText) -> MappedText:
    """The value without the comment at its end."""
    return value.cut(0, len(re.split(r"(?:^|\s)#", value.text)[0])).stripped()

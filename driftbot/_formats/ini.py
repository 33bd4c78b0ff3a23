"""setup.cfg and tox.ini. configparser gives no positions, so their lines are followed here as it does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftbot._formats.embedded.builder import CommentLine, DocumentBuilder, EmbeddedFormat, FoundRequirement
from driftbot._formats.embedded.requirement import line_of, listed_line, version_span
from driftbot._formats.pip_options import index_options_among
from driftbot._formats.text import MappedText
from driftbot._pins.deliberate import Varies
from driftbot._util.safe_text import shorten

_PUBLISHED = r"options\.((install|setup)[_-]requires|tests[_-]require)|options\.extras[_-]require\..+"
_TOX = r".+\.deps|(tox:)?tox\.requires"
_FACTORS = r"([\w{}.,! -]+):\s+"


class _Option(NamedTuple):
    """A key with its value."""

    name: str
    """With its section, as in `testenv.deps`."""
    indent: int
    values: list[MappedText]
    """One for each line that is not empty."""


class Ini(EmbeddedFormat):
    """setuptools' requirements and extras, and tox's `deps`."""

    comment_marks = ("#", ";")

    def takes(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name == "setup.cfg" or (name.endswith(".ini") and name.startswith(("tox.", "tox-", "tox_")))

    def read(self, builder: DocumentBuilder) -> None:
        for option in _options(builder):
            if re.fullmatch(_PUBLISHED, option.name):
                _read_published(builder, option)
            elif re.fullmatch(_TOX, option.name):
                _read_tox(builder, option)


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


def _read_tox(builder: DocumentBuilder, option: _Option) -> None:
    requirements: list[FoundRequirement] = []
    conditions: dict[str, set[str]] = {}
    index_options = index_options_among(word for value in option.values for word in _code(value).text.split())
    for value in option.values:
        prefix = re.match(_FACTORS, value.text)
        factors = prefix[1].strip() if prefix else ""
        item = _code(value.cut(prefix.end()) if prefix else value)
        item = item.cut(0, len(re.split(r"\s-|\\$", item.text)[0])).stripped()
        line = listed_line(builder, item)
        if line is None:
            continue
        row = builder.row(item.span.start)
        is_continuation = builder.lines[row - 1].rstrip().endswith("\\")
        version_spans = [] if re.search(r"--hash|\\$", value.text) else version_span(builder, item, line)
        if marker := _python_marker(factors):
            line = line.with_marker(f"({line.marker}) and ({marker})" if line.marker else marker)
        elif factors and not line.value.bare:
            conditions.setdefault(line.package, set()).add(factors)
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


def _python_marker(factors: str) -> str:
    """The marker that says the same as factors which name only Pythons, such as `py38,py39` or `!py312`."""
    if grouped := re.fullmatch(r"py(3?)\{([\d.,]+)\}", factors):
        factors = ",".join(f"py{grouped[1]}{version}" for version in grouped[2].split(","))
    clauses = []
    for factor in factors.split(","):
        found = re.fullmatch(r"(!?)(?:py)?([23])\.?(\d{1,2})", factor.strip())
        if found is None:
            return ""
        operator = "!=" if found[1] else "=="
        clauses.append(f'python_version {operator} "{found[2]}.{found[3]}"')
    return " or ".join(clauses)


def _code(value: MappedText) -> MappedText:
    """The value without the comment at its end."""
    return value.cut(0, len(re.split(r"(?:^|\s)#", value.text)[0])).stripped()

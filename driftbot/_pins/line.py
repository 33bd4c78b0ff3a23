"""One requirement, kept in the pieces it was written in so that an edit can change just one."""

import re

from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from driftbot._pins.cells import Cell, Matrix
from driftbot._pins.markers import cells_where, nesting
from driftbot._pins.values import Value, value_of
from driftbot._util import limits
from driftbot._util.encoding import lookalike_fault
from driftbot._util.records import replace

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"

_HEAD = re.compile(rf"{NAME}(?:\s*\[[^\]]*\])?")


class Line(Struct, frozen=True):
    """One requirement: a package, its versions and its marker."""

    package: str
    head: str
    """The name and extras, as written."""
    specifier: str = ""
    separator: str = ""
    marker: str = ""
    extras: frozenset[str] = frozenset()
    opaque: str = ""
    """What hides the version, if anything does: "a URL" or "a variable". `head` is then the whole text."""

    def __str__(self) -> str:
        return self.head + self.specifier + (self.separator + self.marker if self.marker else "")

    @property
    def value(self) -> Value:
        return value_of(self.specifier)

    def cells(self, matrix: Matrix) -> frozenset[Cell]:
        return cells_where(self.marker, matrix)

    def with_value(self, value: Value) -> "Line":
        if value == self.value:
            return self
        return replace(self, specifier=_spaced_like(self.specifier, value))

    def with_marker(self, marker: str) -> "Line":
        return replace(self, separator=self.separator or "; ", marker=marker)


def _spaced_like(model: str, value: Value) -> str:
    """The value's text with the model's brackets, and its spaces round operators and commas."""
    if (bracketed := re.fullmatch(r"(\s*\()(.*?)(\s*\))", model)) and not value.bare:
        return bracketed[1] + _spaced_like(bracketed[2], value) + bracketed[3]
    spaces = re.match(r"(\s*)[<>=!~]+(\s*)[^,]*(,\s*)?", model)
    if spaces is None or value.bare:
        return value.text
    lead, gap, comma = spaces[1], spaces[2], spaces[3] or f",{spaces[2]}"
    return lead + re.sub(r"===|[<>=!~]=|[<>]", rf"\g<0>{gap}", value.text).replace(",", comma)


def opaque_line(name: str, text: str, why: str) -> Line:
    return Line(canonicalize_name(name), text, opaque=why)


def parse_line(text: str) -> Line:
    """Read a PEP 508 requirement. Raises ValueError with the reason why it is none."""
    if len(text) > limits.REQUIREMENT_CHARACTERS:
        raise ValueError(f"a requirement may have {limits.REQUIREMENT_CHARACTERS:,} characters at most")
    if nesting(text) > limits.MARKER_NESTING:
        raise ValueError(f"a marker may nest {limits.MARKER_NESTING} brackets deep at most")
    if fault := lookalike_fault(text):
        raise ValueError(fault)
    if not text.replace("\t", " ").isprintable():
        raise ValueError("it holds a control character, or a byte that is not UTF-8")
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        if re.match(rf"{NAME}\s*=\s*\d", text):
            raise ValueError("= is not an operator; write ==") from None
        raise ValueError(str(error).splitlines()[0]) from None
    if requirement.url:
        return opaque_line(requirement.name, text, "a URL")
    before, semicolon, marker = text.partition(";")
    head = _HEAD.match(before)
    if head is None or bool(semicolon) != bool(requirement.marker):
        raise ValueError("its version cannot be told from its marker")
    line = Line(
        package=canonicalize_name(requirement.name),
        head=head[0],
        specifier=before[head.end() :].rstrip(),
        separator=text[len(before.rstrip()) : len(text) - len(marker.lstrip())],
        marker=marker.strip(),
        extras=frozenset(map(canonicalize_name, requirement.extras)),
    )
    if line.value.specifiers != requirement.specifier:
        raise ValueError("its versions cannot be read")
    return line

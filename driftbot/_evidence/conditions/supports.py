"""`until.supports`: the pin goes when the package that stood in its way admits the newer versions."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.installed import Install, in_every_cell, may_hold
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR, versioned
from driftbot._index.index import Index
from driftbot._pins.cells import Cell
from driftbot._pins.line import NAME, Line, parse_line
from driftbot._pins.values import Value, value_of
from driftbot._policy.until import Answer, Evidence
from driftbot._session import side_by_side

_COMMENT = re.compile(rf"({NAME})\s+supports\s+(.+)", re.IGNORECASE)
_EXTRA = re.compile(r"""\bextra\s*==\s*['"]([^'"]*)['"]""")
_NEAREST = 24
_SPREAD = 120
_AT_ONCE = 8


@dataclass(frozen=True)
class PackageSupports:
    """It is met when the `by` that would be installed admits `what`, and an earlier one did not."""

    form: ClassVar[CommentForm | None] = CommentForm(
        "numba supports numpy>=2.3", rf"\b[\w.-]+\s+supports\s+[\w.-]+{OPERATOR}"
    )

    by: str
    what: Line

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        if until.supports is None:
            return None
        return cls(canonicalize_name(until.supports.by), parse_line(until.supports.what))

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        found = _COMMENT.fullmatch(text)
        what = versioned(found[2]) if found else None
        return cls(canonicalize_name(found[1]), what) if found and what else None

    def words(self) -> Words:
        return Words(awaited=f"the {self.by} that is installed here admits `{self.what}`")

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        yield in_every_cell(context, self.by, partial(self._judge, context))

    def _judge(self, context: PinContext, install: Install) -> Evidence:
        version = install.version
        if version is None:
            return Evidence(Answer.NO, f"no release of {self.by} can be installed{install.under_limits}")
        lines = self._lines(context.index, install, version)
        if lines is None:
            why = f"the index does not tell which {self.what.package} {self.by} {version} requires"
            return Evidence(Answer.UNKNOWN, why)
        required = self._required(lines, install.system.cell)
        if self._rules_out(required, context.index):
            why = f"{self.by} {version} would be installed{install.under_limits}"
            return Evidence(Answer.NO, f"{why}, and requires `{self.what.package}{required.text}`")
        if not self._was_ruled_out(context, install, version):
            why = f"no earlier release of {self.by} is known to have ruled out `{self.what}`"
            advice = f"name the release that is needed, as in `Until: {self.by}>=VERSION`"
            return Evidence(Answer.UNKNOWN, f"{why}, so its metadata says nothing; {advice}")
        release = replace(install.release(version), allows=f"{self.what.package}{required.text}")
        if required.bare:
            why = f"{release} no longer rules out `{self.what}`"
        elif required.text == self.what.value.text:
            why = f"{release} allows `{release.allows}`"
        else:
            why = f"{release} allows `{release.allows}`, and so `{self.what}`"
        return Evidence(Answer.YES, why, releases=(release,))

    def _rules_out(self, required: Value, index: Index) -> bool:
        """Two ranges can overlap where there is no release, as `<2.3` and `>2.2.6` do."""
        if required.excludes(self.what.value):
            return True
        if required.ceiling is None or self.what.package == "python":
            return False
        wanted = index.project(self.what.package).admitted(self.what.value)
        return bool(wanted) and not any(version in required.ceiling for version in wanted)

    def _was_ruled_out(self, context: PinContext, install: Install, installed: Version) -> bool:
        """Whether an earlier release objected in any of the watch's cells."""

        def objects(version: Version) -> bool:
            lines = self._lines(context.index, install, version) or []
            required = (self._required(lines, cell) for cell in context.snapshot.matrix)
            return any(self._rules_out(value, context.index) for value in set(required))

        earlier = [v for v in install.project.releases if v < installed and not v.is_prerelease]
        # Some packages have thousands of releases, and each one's metadata is a request.
        step = max(1, math.ceil(len(earlier[_NEAREST:]) / _SPREAD))
        sample = earlier[:_NEAREST] + earlier[_NEAREST::step]
        batches = (sample[start : start + _AT_ONCE] for start in range(0, len(sample), _AT_ONCE))
        return any(any(side_by_side(objects, batch)) for batch in batches)

    def _required(self, lines: list[Line], cell: Cell) -> Value:
        """What the lines admit in the cell.

        Where only extras name the other package, they tell which of its versions work, and the pin shows that
        it is installed. So the most generous of them counts.
        """
        if holding := [line for line in lines if may_hold(line, cell)]:
            return value_of(*(line.specifier for line in holding))
        by_extra: dict[str, list[str]] = {}
        for line in lines:
            for extra in map(canonicalize_name, _EXTRA.findall(line.marker)):
                if may_hold(_with_extras(line, {extra}), cell):
                    by_extra.setdefault(extra, []).append(line.specifier)
        optional = [value_of(*specifiers) for specifiers in by_extra.values()]
        return min(optional, key=lambda value: value.excludes(self.what.value), default=value_of())

    def _lines(self, index: Index, install: Install, version: Version) -> list[Line] | None:
        """What a release requires of the other package, or None if that is not known."""
        metadata = index.metadata(self.by, version, install.system)
        # A source archive often states its requirements only when it is built.
        stated = metadata.requires_python if self.what.package == "python" else metadata.requirements
        if not stated and not install.project.described_by(version, install.system).is_wheel:
            return None
        texts = (*metadata.requirements, f"python{metadata.requires_python or ''}")
        extras = {extra for limit in install.limits for extra in limit.line.extras}
        try:
            lines = [parse_line(text) for text in texts if _name_in(text) == self.what.package]
        except ValueError:
            return None
        if any(line.opaque for line in lines):
            return None
        return [_with_extras(line, extras) for line in lines]


def _name_in(requirement: str) -> str | None:
    found = re.match(NAME, requirement)
    return canonicalize_name(found[0]) if found else None


def _with_extras(line: Line, extras: set[str]) -> Line:
    """A cell's `extra` is empty, so a test for an extra that is asked for is turned into a test for that."""

    def settled(test: re.Match[str]) -> str:
        return 'extra == ""' if canonicalize_name(test[1]) in extras else test[0]

    return line.with_marker(_EXTRA.sub(settled, line.marker))

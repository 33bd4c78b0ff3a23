"""`until.supports`: the pin goes when the package that stood in its way admits the newer versions."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from typing import ClassVar, Self

from packaging.utils import canonicalize_name
from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.install import HeldBack, Install, NothingInstalled
from driftbot._evidence.conditions.installed import CannotRead, in_every_cell
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.past import installed_when_capped
from driftbot._evidence.conditions.requirement_text import OPERATOR, versioned
from driftbot._pins.cells import Cell
from driftbot._pins.environment import EXTRA_TEST, may_hold, with_extras
from driftbot._pins.line import NAME, Line, parse_line
from driftbot._pins.values import Value, value_of
from driftbot._policy.until import Answer, Doubt, Evidence, Release
from driftbot._session import side_by_side
from driftbot._util.fact import Fact
from driftbot._util.records import replace

_COMMENT = re.compile(rf"({NAME})\s+supports\s+(.+)", re.IGNORECASE)
_NEAREST = 24
_SPREAD = 120
_AT_ONCE = 8


class RulesOut(Fact, frozen=True):
    """The release that would be installed does not admit the versions."""

    release: Release
    held: HeldBack


class Admits(Fact, frozen=True):
    """The release that would be installed admits the versions."""

    condition: "PackageSupports"
    release: Release
    required: Value


class RequirementsUnknown(Fact, frozen=True):
    """Only a build would tell what the release requires."""

    condition: "PackageSupports"
    release: Release


class NeverRuledOut(Fact, frozen=True):
    """No earlier release objected, so the package does not state its limits."""

    condition: "PackageSupports"


class AllowedAllAlong(Fact, frozen=True):
    """The release of the day when the cap came admitted the versions too, and there is no newer one yet."""

    condition: "PackageSupports"
    release: Release
    day: date


class PackageSupports(Fact, frozen=True):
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
        return Words(awaited=self)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        yield in_every_cell(context, self.by, partial(self._judge, context))

    def _judge(self, context: PinContext, install: Install) -> Evidence:
        version = install.version
        if version is None:
            return Evidence(Answer.NO, NothingInstalled(self.by, install.held_back))
        release, lines = install.release(version), self._lines(install, version)
        if lines is None:
            if cause := install.catalog.metadata(self.by, version, install.system).unreadable:
                return Evidence(Answer.UNKNOWN, CannotRead(cause))
            return Evidence(Answer.UNKNOWN, RequirementsUnknown(self, release))
        required = self._required(lines, install.cell)
        release = replace(release, allows=f"{self.what.package}{required.text}")
        if self._rules_out(required, install):
            return Evidence(Answer.NO, RulesOut(release, install.held_back))
        met = Evidence(Answer.YES, Admits(self, release, required), releases=(release,))
        # The cap came although this metadata allowed the versions, so its limits prove nothing.
        then = installed_when_capped(context, install)
        if then and not self._objects(install, then.version, context.snapshot.matrix, if_unknown=True):
            if _has_moved_on(install, then.version, version):
                return replace(met, needs_trial=Doubt.METADATA_WAS_WRONG)
            return Evidence(Answer.NO, AllowedAllAlong(self, install.release(then.version), then.day))
        if not self._was_ruled_out(context, install, version):
            return Evidence(Answer.UNKNOWN, NeverRuledOut(self))
        return met

    def _rules_out(self, required: Value, install: Install) -> bool:
        """Two ranges can overlap where there is no release, as `<2.3` and `>2.2.6` do."""
        if required.excludes(self.what.value):
            return True
        if required.ceiling is None or self.what.package == "python":
            return False
        wanted = install.catalog.whole_project(self.what.package).admitted(self.what.value)
        return bool(wanted) and not any(version in required.ceiling for version in wanted)

    def _objects(
        self, install: Install, version: Version, cells: Iterable[Cell], *, if_unknown: bool
    ) -> bool:
        """Whether the release rules the versions out in any of the cells."""
        lines = self._lines(install, version)
        if lines is None:
            return if_unknown
        return any(self._rules_out(value, install) for value in {self._required(lines, c) for c in cells})

    def _was_ruled_out(self, context: PinContext, install: Install, installed: Version) -> bool:
        """Whether an earlier release objected in any of the watch's cells."""
        objects = partial(self._objects, install, cells=context.snapshot.matrix, if_unknown=False)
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
            for extra in map(canonicalize_name, EXTRA_TEST.findall(line.marker)):
                if may_hold(with_extras(line, {extra}), cell):
                    by_extra.setdefault(extra, []).append(line.specifier)
        optional = [value_of(*specifiers) for specifiers in by_extra.values()]
        return min(optional, key=lambda value: value.excludes(self.what.value), default=value_of())

    def _lines(self, install: Install, version: Version) -> list[Line] | None:
        """What a release requires of the other package, or None if that is not known."""
        metadata = install.catalog.metadata(self.by, version, install.system)
        # A source archive often states its requirements only when it is built.
        stated = metadata.requires_python if self.what.package == "python" else metadata.requirements
        file = install.catalog.whole_project(self.by).described_by(version, install.system)
        if metadata.unreadable or not (stated or file.is_wheel):
            return None
        texts = (*metadata.requirements, f"python{metadata.requires_python or ''}")
        extras = {extra for limit in install.limits for extra in limit.line.extras}
        try:
            lines = [parse_line(text) for text in texts if _name_in(text) == self.what.package]
        except ValueError:
            return None
        if any(line.opaque for line in lines):
            return None
        return [with_extras(line, extras) for line in lines]


def _has_moved_on(install: Install, then: Version, now: Version) -> bool:
    """Whether `now` is newer than `then`, and is more than a patch of an outdated series."""
    newest = install.project.choose(value_of(), install.system) or now
    is_in_the_same_old_series = then.release[:2] == now.release[:2] < newest.release[:2]
    return now > then and not is_in_the_same_old_series


def _name_in(requirement: str) -> str | None:
    found = re.match(NAME, requirement)
    return canonicalize_name(found[0]) if found else None

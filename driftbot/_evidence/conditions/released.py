"""`until.released`: the pin goes when a certain release can be installed beside it."""

from collections.abc import Iterator
from typing import ClassVar, Self

from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.install import HeldBack, Install, TooNew
from driftbot._evidence.conditions.installed import by_own_lines, in_every_cell
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR, versioned
from driftbot._pins.line import Line, parse_line
from driftbot._pins.releases import Project
from driftbot._policy.until import Answer, Evidence, Release
from driftbot._util.fact import Fact


class NoSuchRelease(Fact, frozen=True):
    """The cell has no release of what is wanted."""

    wanted: Line
    is_out: bool
    too_new: TooNew | None


class ShutOut(Fact, frozen=True):
    """The release is out, but would not be installed."""

    release: Release
    held: HeldBack


class ReleaseIsOut(Fact, frozen=True):
    """The release meets the condition."""

    wanted: Line
    release: Release


class Released(Fact, frozen=True):
    """It is met when every cell would install such a release."""

    form: ClassVar[CommentForm | None] = CommentForm("dvc>=3.67", rf"\b[\w.-]+(?:\[[^\]]*\])?{OPERATOR}")

    wanted: Line

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls(parse_line(until.released)) if until.released else None

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        line = versioned(text)
        return cls(line) if line else None

    def words(self) -> Words:
        return Words(awaited=self)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        # Most conditions wait for a release that is not out, and then nothing needs to be resolved.
        first = by_own_lines(context, self.wanted.package, self._judge)
        if first.answer is Answer.YES:
            yield in_every_cell(context, self.wanted.package, self._judge)
        else:
            yield first

    def _judge(self, install: Install) -> Evidence:
        offered = [version for version in self._released(install.project) if _is_offered(install, version)]
        if not offered:
            is_out = bool(self._released(install.catalog.whole_project(install.package)))
            return Evidence(Answer.NO, NoSuchRelease(self.wanted, is_out, install.too_new(self.wanted.value)))
        admitted = list(install.value.specifiers.filter(offered, prereleases=True))
        if not admitted:
            against = [limit for limit in install.limits if offered[0] not in limit.line.value.specifiers]
            return Evidence(Answer.NO, ShutOut(install.release(offered[0]), HeldBack(tuple(against))))
        version = install.version
        if version is None or version not in admitted:
            version = admitted[0]
            holders = install.holders(version)
            # A pre-release, or one that is no longer the newest, only has to be installable.
            if holders or install.newest in admitted:
                return Evidence(Answer.NO, ShutOut(install.release(version), HeldBack(holders=holders)))
        release = install.release(version)
        why = ReleaseIsOut(self.wanted, release)
        return Evidence(Answer.YES, why, releases=(release,), met_by=self.wanted.specifier)

    def _released(self, project: Project) -> list[Version]:
        specifiers = self.wanted.value.specifiers
        # A pre-release counts only where the requirement names one.
        matching = specifiers.filter(project.releases, prereleases=bool(specifiers.prereleases))
        return [v for v in matching if not all(file.is_yanked for file in project.releases[v])]


def _is_offered(install: Install, version: Version) -> bool:
    file = install.project.offer(version, install.system)
    return file is not None and not file.is_yanked

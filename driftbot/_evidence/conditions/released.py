"""`until.released`: the pin goes when a certain release can be installed beside it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from packaging.version import Version

from driftbot._config.schema import Until
from driftbot._evidence.conditions.installed import Install, in_every_cell
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.conditions.requirement_text import OPERATOR, versioned
from driftbot._pins.line import Line, parse_line
from driftbot._policy.until import Answer, Evidence
from driftbot._util.words import listed


@dataclass(frozen=True)
class Released:
    """It is met when every cell can install such a release, and no other line shuts it out."""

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
        return Words(awaited=f"`{self.wanted}` can be installed here")

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        yield in_every_cell(context, self.wanted.package, self._judge)

    def _judge(self, install: Install) -> Evidence:
        project, specifiers = install.project, self.wanted.value.specifiers
        # A pre-release counts only where the requirement names one.
        matching = specifiers.filter(project.releases, prereleases=bool(specifiers.prereleases))
        released = [v for v in matching if not all(file.is_yanked for file in project.releases[v])]
        if not released:
            return Evidence(Answer.NO, f"`{self.wanted}` is not released")
        offered = [version for version in released if _is_offered(install, version)]
        if not offered:
            return Evidence(Answer.NO, f"no release of `{self.wanted}` can be installed")
        for version in offered:
            if install.value.specifiers.contains(version, prereleases=True):
                release = install.release(version)
                why = f"{release} is out and meets `{self.wanted}`"
                return Evidence(Answer.YES, why, releases=(release,))
        newest = offered[0]
        against = [str(limit) for limit in install.limits if newest not in limit.line.value.specifiers]
        return Evidence(Answer.NO, f"{project.name} {newest} is released, but shut out by {listed(against)}")


def _is_offered(install: Install, version: Version) -> bool:
    file = install.project.offer(version, install.system)
    return file is not None and not file.is_yanked

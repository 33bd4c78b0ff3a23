"""`until.released`: the pin goes when the index has a certain release."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from driftbot._conditions.interface import CommentForm, Inquiry, Words
from driftbot._config.schema import Until
from driftbot._pins.line import Line, parse_line
from driftbot._pins.releases import Project
from driftbot._pins.values import Value
from driftbot._policy.until import Answer, Evidence


@dataclass(frozen=True)
class Released:
    """It is met when the index has a release that the requirement admits."""

    form: ClassVar[CommentForm | None] = None

    wanted: Line

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls(parse_line(until.released)) if until.released else None

    @classmethod
    def from_comment(cls, text: str) -> None:
        """Only the config can state it."""

    def words(self) -> Words:
        return Words(awaited=f"`{self.wanted}` is released")

    def evidence(self, inquiry: Inquiry) -> Iterator[Evidence]:
        index = inquiry.outside.session.index(inquiry.snapshot.watch.install_check)
        yield _judged(index.project(self.wanted.package), self.wanted.value)


def _judged(project: Project, value: Value) -> Evidence:
    if not project.releases:
        return Evidence(Answer.UNKNOWN, f"the index has no package {project.name}")
    # A pre-release counts only where the requirement names one.
    for version in value.specifiers.filter(project.releases, prereleases=bool(value.specifiers.prereleases)):
        if not all(file.is_yanked for file in project.releases[version]):
            return Evidence(Answer.YES, f"{project.name} {version} is released")
    return Evidence(Answer.NO, f"{project.name}{value.text} is not released")

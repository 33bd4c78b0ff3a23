"""What a look at a repository has done outside its watches."""

from enum import StrEnum
from typing import NamedTuple

from driftbot._report.result import Outcome


class Subject(StrEnum):
    """What was written."""

    ONBOARDING = "onboarding pull request"
    CONFIG_ISSUE = "issue about the config"


class Notice(NamedTuple):
    """One write."""

    subject: Subject
    outcome: Outcome
    url: str

    def __str__(self) -> str:
        return f"{self.subject} {self.outcome} {self.url}"

"""What became of one watch on one base branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from driftbot._planning import Plan
from driftbot._policy.results import Finding

Outcome = Literal["opened", "updated", "unchanged", "closed", "refused", "blocked", "none"]


@dataclass(frozen=True)
class Proposal:
    branch: str
    title: str
    body: str
    """Without the marker, which the writer adds."""
    message: str
    """The commit's, without the trailer that names its tree."""


@dataclass(frozen=True)
class Result:
    plan: Plan
    proposal: Proposal | None
    outcome: Outcome | None = None
    url: str | None = None
    held: str | None = None
    """Why something that the plan wants is not done."""
    stuck: Sequence[Finding] = ()
    write_errors: Sequence[str] = ()

    @property
    def findings(self) -> list[Finding]:
        return [*self.stuck, *self.plan.findings]

    @property
    def errors(self) -> list[str]:
        return [*self.plan.snapshot.errors, *self.write_errors]

    def news(self, *, done: bool) -> str | None:
        """The outcome in a phrase. `done` is False for a prediction."""
        words: dict[Outcome | None, str] = {
            "opened": "pull request opened" if done else "a run would open the pull request",
            "updated": "pull request updated" if done else "a run would update the pull request",
            "closed": "pull request closed" if done else "a run would close the pull request",
            "unchanged": "the open pull request stays as it is",
            "refused": "nothing is offered",
            "blocked": "blocked",
        }
        said = words.get(self.outcome, "held back" if self.held else None)
        return said and ": ".join(filter(None, (said, self.held)))

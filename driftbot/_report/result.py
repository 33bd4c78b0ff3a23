"""What became of one watch on one base branch."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from driftbot._policy.findings import Finding
from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._util.fact import Why


class Outcome(StrEnum):
    """What a run did, or would do, about the pull request. docs/reports.md has the table."""

    OPENED = "opened"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    CLOSED = "closed"
    REFUSED = "refused"
    BLOCKED = "blocked"
    NONE = "none"

    @property
    def is_write(self) -> bool:
        """Whether the pull request is opened, updated or closed."""
        return self in (Outcome.OPENED, Outcome.UPDATED, Outcome.CLOSED)


class Proposal(Struct, frozen=True):
    """The words of a pull request, and the branch that it comes from."""

    branch: str
    title: str
    body: str
    """Without the marker, which the writer adds."""
    message: str
    """The commit's, without the trailer that names its tree."""


class Result(Struct, frozen=True):
    """A plan, and what a run did or would do about it."""

    plan: Plan
    proposal: Proposal | None
    outcome: Outcome | None = None
    url: str | None = None
    why: Why | None = None
    """Why something that the plan wants is not done."""
    stuck: Sequence[Finding] = ()
    write_errors: Sequence[str] = ()

    @property
    def held(self) -> str | None:
        """The same in words, with what a person can do about it."""
        if self.why is None:
            return None
        return "; ".join(filter(None, (sentences.describe(self.why), sentences.advice(self.why))))

    @property
    def findings(self) -> list[Finding]:
        return [*self.stuck, *self.plan.findings]

    @property
    def errors(self) -> list[str]:
        return [*self.plan.snapshot.errors, *self.write_errors]

    @property
    def noun(self) -> str:
        """What reports call its pull request."""
        return "Trial" if self.plan.is_trial else "Pull request"

    def news(self, *, done: bool) -> str | None:
        """The outcome in a phrase. `done` is False for a prediction."""
        words: dict[Outcome | None, str] = {
            Outcome.OPENED: "pull request opened" if done else "a run would open the pull request",
            Outcome.UPDATED: "pull request updated" if done else "a run would update the pull request",
            Outcome.CLOSED: "pull request closed" if done else "a run would close the pull request",
            Outcome.UNCHANGED: "the open pull request stays as it is",
            Outcome.REFUSED: "nothing is offered",
            Outcome.BLOCKED: Outcome.BLOCKED,
        }
        if not self.held:
            return words.get(self.outcome)
        return f"{words.get(self.outcome, 'held back')}: {self.held}"

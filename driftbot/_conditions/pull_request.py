"""`until.pr`: the pin goes when a pull request's change stands on every tracked branch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from driftbot._conditions.interface import CommentForm, Inquiry, Words
from driftbot._config.schema import Until
from driftbot._policy.until import Evidence
from driftbot._util.names import PullRef, pull_ref


@dataclass(frozen=True)
class FixHasArrived:
    """It is met on a branch where the pull request's change stands."""

    form: ClassVar[CommentForm | None] = CommentForm("one pull request (owner/repo#123)", r"\w#\d|/pull/\d")

    pull: PullRef
    is_only_a_name: bool = False
    """Beside a probe, it only names the fix for people, and GitHub is not asked."""

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        pull = pull_ref(until.pr or "")
        return cls(pull, is_only_a_name=until.probe is not None) if pull else None

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        pull = pull_ref(text)
        return cls(pull) if pull else None

    def words(self) -> Words:
        return Words(comment=str(self.pull), fix=self.pull)

    def evidence(self, inquiry: Inquiry) -> Iterator[Evidence]:
        if not self.is_only_a_name:
            fixes, home = inquiry.outside.fixes, inquiry.snapshot.watch.repo
            yield from inquiry.on_branches(lambda branch: fixes.evidence(self.pull, branch, home))

"""The condition seam: what each kind of `until` offers, and what it is given to find its answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import ClassVar, Protocol

from driftbot._conditions.fixes import Fixes
from driftbot._config.schema import Until
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked
from driftbot._policy.until import Answer, Evidence, Terms
from driftbot._remote.session import Session
from driftbot._util.names import PullRef


@dataclass
class Outside:
    """What the conditions of one run share: the day, the connections, and the answers so far."""

    session: Session
    today: date
    read: Callable[[Tracked, str], bytes | None]
    """Gives a file beside a tracked one, at the same commit; None if there is no such file."""
    fixes: Fixes
    known: dict[object, Evidence] = field(default_factory=dict)


@dataclass(frozen=True)
class Inquiry:
    """One pin's `until`, with all that its conditions may look at."""

    outside: Outside
    snapshot: Snapshot
    target: Tracked
    rule: Rule
    terms: Terms

    def on_branches(self, ask: Callable[[Tracked], Evidence]) -> Iterator[Evidence]:
        """Put a question to each tracked branch that counts, and to those that the pin follows."""
        names = self.terms.configured.branches if self.terms.configured else None
        counting = [u for u in self.snapshot.upstreams if not names or any(map(u.matches, names))]
        followed = self.rule.sources if self.rule.policy == "follow" else ()
        if not counting:
            yield Evidence(Answer.UNKNOWN, "there is no tracked branch to ask")
        for upstream in self.snapshot.upstreams:
            if upstream in counting or upstream in followed:
                yield replace(ask(upstream), counts=upstream in counting)


@dataclass(frozen=True)
class Words:
    """How a condition is spoken of. Each kind fills in what applies to it."""

    comment: str | None = None
    """The text of an `Until:` comment that says it."""
    awaited: str | None = None
    """A clause that can follow "once"."""
    fix: PullRef | None = None
    """The pull request that it waits for."""


@dataclass(frozen=True)
class CommentForm:
    """How a kind is written in an `Until:` comment."""

    description: str
    """For people, with an example."""
    mark: str
    """A pattern that finds it anywhere in a comment."""


class Condition(Protocol):
    """One thing that must be so before a pin is dropped."""

    form: ClassVar[CommentForm | None]
    """None if only the config can state it."""

    @classmethod
    def from_config(cls, until: Until) -> "Condition | None":
        """The condition of this kind in a config's `until`, if it has one."""

    @classmethod
    def from_comment(cls, text: str) -> "Condition | None":
        """The condition that the text after `Until:` states, if it is of this kind."""

    def words(self) -> Words:
        """How reports and comments speak of it."""

    def evidence(self, inquiry: Inquiry) -> Iterator[Evidence]:
        """Its answers. A failed read raises `ReadError`, and is never an answer."""

"""What every kind of condition offers. See docs/architecture.md for how to add one."""

from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Protocol

from msgspec import Struct, field

from driftbot._config.schema import Until
from driftbot._policy.environments import Environments
from driftbot._policy.rule import Rule
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, Evidence, Unasked, WrittenUntil
from driftbot._session import Session
from driftbot._util.fact import Why
from driftbot._util.names import PullRef
from driftbot._util.records import replace

if TYPE_CHECKING:
    from driftbot._evidence.fixes.tickets import Fixes
    from driftbot._evidence.history.reader import History
    from driftbot._git.checkout import Checkout
    from driftbot._resolve.resolver import Resolver


class Services(Struct, dict=True):
    """What the conditions of one run share: the day, the connections, and the answers so far."""

    session: Session
    today: date
    read: Callable[[TrackedFile, str], bytes | None]
    """Gives a file beside a tracked one, at the same commit; None if there is no such file."""
    checkout: "Checkout | None" = None
    """The working tree that stands in for the targets, if one does."""
    on_dashboard: Collection[str] = ()
    """The names of the watches whose temporary pins a dashboard lists."""
    known: dict[object, Evidence] = field(default_factory=dict)
    _histories: "dict[object, History]" = field(default_factory=dict)

    @cached_property
    def fixes(self) -> "Fixes":
        from driftbot._evidence.fixes.tickets import Fixes

        return Fixes(self.session)

    def history(self, snapshot: Snapshot, *, whole: bool = False) -> "History":
        """The commits behind the snapshot's base. Of a server's, only the newest are read, unless `whole`."""
        from driftbot._evidence.history.reader import History

        watch, store = snapshot.watch, self.session.store
        whole = whole or watch.auto
        key = watch.repo, snapshot.commit, tuple(watch.pattern), whole and not self.checkout
        if key not in self._histories:
            if self.checkout:
                history = History.of_checkout(self.checkout, store, watch.pattern)
            else:
                assert snapshot.commit
                clone = self.session.clone(watch.repo)
                history = History.of_remote(clone, snapshot.commit, store, watch.pattern, whole=whole)
            self._histories[key] = history
        return self._histories[key]


class PinContext(Struct, frozen=True):
    """One pin's `until`, with all that its conditions may look at."""

    services: Services
    snapshot: Snapshot
    target: TrackedFile
    rule: Rule
    terms: WrittenUntil
    package: str
    earlier: tuple[Evidence, ...] = ()
    """The answers of the pin's conditions that were asked before this one."""

    @property
    def resolver(self) -> "Resolver":
        from driftbot._resolve.resolver import resolver_for

        return resolver_for(self.services.session, self.snapshot.watch.install_check)

    @property
    def environments(self) -> Environments:
        return Environments.of(self.snapshot)

    @property
    def history(self) -> "History":
        return self.services.history(self.snapshot)

    @property
    def named_branches(self) -> list[str] | None:
        """The config's `until.branches`."""
        return self.terms.configured.branches if self.terms.configured else None

    def on_branches(
        self, ask: Callable[[TrackedFile], Evidence], among: list[TrackedFile] | None = None
    ) -> Iterator[Evidence]:
        """Put a question to each tracked branch that counts, and to those that the pin follows."""
        upstreams = self.snapshot.upstreams if among is None else among
        names = self.named_branches
        counting = [u for u in upstreams if not names or any(map(u.matches, names))]
        followed = self.rule.sources if self.rule.policy == "follow" else ()
        if not counting:
            yield Evidence(Answer.UNKNOWN, Unasked.NO_TRACKED_BRANCH)
        for upstream in upstreams:
            if upstream in counting or upstream in followed:
                yield replace(ask(upstream), counts=upstream in counting)


class Words(Struct, frozen=True):
    """How a condition is spoken of. Each kind fills in what applies to it."""

    comment: str | None = None
    """The text of the `Until:` comment that a re-sync writes for it."""
    awaited: Why | None = None
    """What it waits for. It is left out where the condition is answered branch by branch."""
    fix: PullRef | None = None
    """The issue or pull request that it waits for."""


class CommentForm(Struct, frozen=True):
    """How a kind is written in an `Until:` comment."""

    example: str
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

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        """Its answers. A failed read raises `ReadError`, and is never an answer."""

"""Asks GitHub about issues and pull requests, and keeps the answers that cannot change."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

import msgspec

from driftbot._config.repos import Repo, locate
from driftbot._evidence.fixes.issues import ClosableIssue, Closers, closers_of
from driftbot._evidence.fixes.landed import LandedFix, landing_of_commit, landing_of_pull
from driftbot._evidence.fixes.search import FixSearch, FixVerdict, SearchedRevision
from driftbot._github import replies
from driftbot._pins.tags import Tag
from driftbot._policy.until import Answer, Evidence
from driftbot._session import Session
from driftbot._util.fact import Fact
from driftbot._util.names import PullRef

T = TypeVar("T")

_MOST_CLOSERS = 3


class TicketState(Enum):
    """Why an issue or pull request has no fix that could be looked for."""

    MISSING = auto()
    MOVED = auto()
    PULL_OPEN = auto()
    PULL_REVERTED = auto()
    PULL_ABANDONED = auto()
    ISSUE_OPEN = auto()
    DUPLICATE = auto()
    NOT_PLANNED = auto()
    FIX_UNKNOWN = auto()


class NoFix(Fact, frozen=True):
    """No change is known to have landed for the issue or pull request."""

    ref: PullRef
    state: TicketState


class _Lineage(msgspec.Struct):
    """A repository's present name, and what it was forked from: directly, and in the first place."""

    full_name: str | None = None
    parent: replies.Repository | None = None
    source: replies.Repository | None = None


class Ticket:
    """One issue or pull request. GitHub is asked about it only as far as a rule needs."""

    def __init__(self, session: Session, ref: PullRef, home: Repo) -> None:
        """`home` is the watch's target, whose installation an App reads other repositories with."""
        self.ref = ref
        self.repo = locate(ref.repo, session.settings.server_url, None)
        self._session = session
        self._home = home
        self._api = session.api(ref.repo, visitor_from=home)
        self._clone = session.clone(self.repo, visitor_from=home)
        self._tags: dict[tuple[str, ...], Tag | None] = {}

    @property
    def is_completed_issue(self) -> bool:
        issue = self._subject
        if not isinstance(issue, ClosableIssue) or issue.state == "open":
            return False
        # Older servers give no reason.
        return issue.state_reason in ("completed", None)

    @cached_property
    def fix(self) -> LandedFix | Evidence:
        """The change that landed, or the answer that holds everywhere if there is none."""
        subject = self._subject
        if subject is None:
            return self._no_fix(Answer.UNKNOWN, TicketState.MISSING)
        if isinstance(subject, ClosableIssue):
            return self._fix_of(subject)
        return subject

    def verdict(self, fix: LandedFix, place: SearchedRevision) -> FixVerdict:
        return self._at(place, ("verdict", fix), FixVerdict, self._search(fix, place).verdict)

    def is_known_at(self, fix: LandedFix, place: SearchedRevision) -> bool:
        """Whether the change's old or new text stands there, as it does in a copy of its repository."""
        return self._at(place, ("fix is known", fix), bool, self._search(fix, place).finds_its_text)

    def is_forked_by(self, repo: Repo) -> bool:
        if repo.slug is None:
            return False
        lineage = self._lineage(repo.slug)
        ancestors = filter(None, (lineage.parent, lineage.source))
        return any(self.repo.is_named(ancestor.full_name) for ancestor in ancestors)

    @property
    def present_repo(self) -> str:
        """Its repository's name today. A comment may be older than a rename."""
        return self._lineage(self.ref.repo).full_name or self.ref.repo

    def _lineage(self, slug: str) -> _Lineage:
        api = self._session.api(slug, visitor_from=self._home)
        key = "lineage", self._session.settings.api_url, slug
        return self._session.store.remember(key, _Lineage, lambda: api.find("", _Lineage) or _Lineage())

    def first_tag(self, names: Sequence[str]) -> Tag | None:
        """The first of these tags that its repository has."""
        asked = tuple(names)
        if asked not in self._tags:
            commits = self._clone.find_tags(names)
            self._tags[asked] = next((Tag(name, commits[name]) for name in names if name in commits), None)
        return self._tags[asked]

    @cached_property
    def _subject(self) -> ClosableIssue | LandedFix | Evidence | None:
        """The issue, or what has become of the pull request, or None if the number is neither."""
        self._session.progress(f"looking up {self.ref}")
        store, is_issue = self._session.store, self._key("is an issue", self.ref.number)
        if not store.get(is_issue, bool) and (landing := self._landing(self.ref.number)):
            return landing
        issue = self._api.find(f"/issues/{self.ref.number}", ClosableIssue)
        if issue is None or issue.pull_request:
            return None
        if issue.number != self.ref.number and issue.state != "open":
            return self._no_fix(Answer.UNKNOWN, TicketState.MOVED)
        store.put(is_issue, True)
        return issue

    def _landing(self, number: int) -> LandedFix | Evidence | None:
        """None if there is no such pull request."""
        ref, store = PullRef(self.ref.repo, number), self._session.store
        # One that GitHub merged stays merged. One that a bot landed is reopened when it is reverted.
        if merged := store.get(self._key("merged", number), LandedFix):
            return merged
        pull = self._api.find(f"/pulls/{number}", replies.Pull)
        if pull is None:
            return None
        if pull.state == "open":
            state = TicketState.PULL_REVERTED if pull.has_label("Merged") else TicketState.PULL_OPEN
            return self._no_fix(Answer.NO, state)
        if pull.merged_at:
            key = self._key("merged", number)
        else:
            key = self._key("closed", number, pull.head.sha, pull.closed_at, pull.updated_at)
        landing = store.remember(key, LandedFix, lambda: landing_of_pull(ref, pull, self._api, self._clone))
        return landing or self._no_fix(Answer.NO, TicketState.PULL_ABANDONED)

    def _fix_of(self, issue: ClosableIssue) -> LandedFix | Evidence:
        if issue.state == "open":
            return self._no_fix(Answer.NO, TicketState.ISSUE_OPEN)
        if not self.is_completed_issue:
            state = TicketState.DUPLICATE if issue.state_reason == "duplicate" else TicketState.NOT_PLANNED
            return self._no_fix(Answer.UNKNOWN, state)
        key = self._key("closers", issue.number, issue.closed_at, issue.updated_at)
        closers = self._session.store.remember(
            key, Closers, lambda: closers_of(issue, self.ref.repo, self._api)
        )
        if landing := closers and self._landing_among(closers):
            return landing
        return self._no_fix(Answer.UNKNOWN, TicketState.FIX_UNKNOWN)

    def _no_fix(self, answer: Answer, state: TicketState) -> Evidence:
        return Evidence(answer, NoFix(self.ref, state))

    def _landing_among(self, closers: Closers) -> LandedFix | None:
        """A pull request tells more than one of its commits, and one for a side branch is a backport."""
        backport = None
        for number in closers.pulls[:_MOST_CLOSERS]:
            if isinstance(landing := self._landing(number), LandedFix):
                if not landing.is_backport:
                    return landing
                backport = landing
        if not (sha := closers.commit):
            return backport
        return self._session.store.remember(
            self._key("closing commit", self.ref.number, sha),
            LandedFix,
            lambda: landing_of_commit(self.ref, sha, self._api, self._clone),
        )

    def _search(self, fix: LandedFix, place: SearchedRevision) -> FixSearch:
        slug = place.repo.slug
        api = self._session.api(slug, visitor_from=self._home) if slug and place.commit else None
        return FixSearch(fix, self._clone, place, self._session.clone(place.repo), api)

    def _at(self, place: SearchedRevision, question: object, kind: type[T], ask: Callable[[], T]) -> T:
        """A commit's answer is kept. A working tree's is not, since its files may change."""
        if place.working_tree:
            return ask()
        return self._session.store.remember((question, place.repo.url, place.commit), kind, ask)

    def _key(self, *parts: object) -> tuple[object, ...]:
        return self._session.settings.api_url, self.ref.repo.lower(), *parts


class Fixes:
    """The issues and pull requests that one run's pins wait for. Each is looked up once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tickets: dict[PullRef, Ticket] = {}

    def ticket(self, ref: PullRef, home: Repo) -> Ticket:
        if ref not in self._tickets:
            self._tickets[ref] = Ticket(self._session, ref, home)
        return self._tickets[ref]

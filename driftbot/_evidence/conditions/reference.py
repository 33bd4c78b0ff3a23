"""`until.pr` and `until.issue`: the pin goes when a fix has arrived where this project would meet it."""

import re
from collections.abc import Iterator
from functools import partial
from typing import ClassVar, Self

from packaging.utils import canonicalize_name

from driftbot._config.schema import Until
from driftbot._evidence.conditions.fix_releases import released_fix
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.fixes.landed import LandedFix
from driftbot._evidence.fixes.search import FixVerdict, SearchedRevision
from driftbot._evidence.fixes.servers import is_github
from driftbot._evidence.fixes.tickets import Ticket
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, Evidence
from driftbot._util.fact import Fact
from driftbot._util.names import SLUG, PullRef
from driftbot._util.records import replace

_ADDRESS = rf"<?https?://(?P<host>[^/\s]+)/(?P<linked>{SLUG})/(?:pull|issues)/"
_REFERENCE = re.compile(rf"(?:{_ADDRESS}|(?P<repo>{SLUG})?#)(?P<number>[0-9]{{1,9}})(?!\w)", re.ASCII)
_MARK = r"<?https?://\S+?/(?:pull|issues)/\d+[\w/#=?-]*|(?:\b[\w.-]+/[\w.-]+)?#\d+"


class OffGitHub(Fact, frozen=True):
    """GitHub cannot be asked: the address names another host, or the target is hosted elsewhere."""

    number: int
    host: str | None = None


class FixOnBranch(Fact, frozen=True):
    """What the search for the fix found on a tracked branch."""

    verdict: FixVerdict


class FixInOwnRepository(Fact, frozen=True):
    """An issue of the target's own is completed, or its pull request has landed."""

    ref: PullRef
    base: str | None = None
    """The branch that was searched. None stands for a completed issue."""
    doubt: FixVerdict | None = None


class FixHasArrived(Fact, frozen=True):
    """It waits for a pull request, or for the fix of an issue. docs/until.md says where it must stand."""

    form: ClassVar[CommentForm | None] = CommentForm("owner/repo#123", _MARK)

    repo: str | None
    """None stands for the target's own."""
    number: int
    host: str | None = None
    """Where it was written as an address."""
    is_only_named: bool = False
    """Beside a probe it only names the fix for people, and GitHub is not asked."""

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls._read(until.pr or "", is_only_named=bool(until.probe))

    @classmethod
    def from_comment(cls, text: str) -> Self | None:
        return cls._read(text)

    @classmethod
    def _read(cls, text: str, *, is_only_named: bool = False) -> Self | None:
        found = _REFERENCE.match(text)
        if found is None:
            return None
        return cls(found["repo"] or found["linked"], int(found["number"]), found["host"], is_only_named)

    @property
    def name(self) -> str:
        return f"{self.repo or ''}#{self.number}"

    def words(self) -> Words:
        fix = PullRef(self.repo, self.number) if self.repo else None
        return Words(comment=self.name, awaited=None if self.is_only_named else self, fix=fix)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        if self.is_only_named:
            return
        home = context.snapshot.watch.repo
        repo = self.repo or home.slug
        if repo is None:
            yield Evidence(Answer.UNKNOWN, OffGitHub(self.number))
        elif self.host and not is_github(self.host, context.services.session.settings.server_url):
            yield Evidence(Answer.UNKNOWN, OffGitHub(self.number, self.host))
        else:
            yield from _by_the_rules(context, context.services.fixes.ticket(PullRef(repo, self.number), home))


class IssueIsFixed(FixHasArrived, frozen=True):
    """The same under the config key `issue`. A comment need not say which of the two a number is."""

    form: ClassVar[CommentForm | None] = None

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls._read(until.issue or "", is_only_named=bool(until.probe))


def _by_the_rules(context: PinContext, ticket: Ticket) -> Iterator[Evidence]:
    until, snapshot = context.terms.configured, context.snapshot
    package = canonicalize_name(until.package) if until and until.package else None
    # A file of the same repository is no branch that another project's fix could reach.
    branches = [upstream for upstream in snapshot.upstreams if upstream.is_on_a_server]
    if context.named_branches:
        yield from context.on_branches(partial(_on_branch, context, ticket))
    elif any(branch.repo.is_named(ticket.ref.repo) for branch in branches):
        yield from context.on_branches(partial(_on_branch, context, ticket), branches)
    elif snapshot.watch.repo.is_named(ticket.ref.repo):
        yield _in_own_repository(context, ticket)
    elif not package and _any_derives_from(context, branches, ticket):
        yield from context.on_branches(partial(_on_branch, context, ticket), branches)
    elif isinstance(fix := ticket.fix, LandedFix):
        yield released_fix(context, ticket, fix, package)
    else:
        yield fix


def _on_branch(context: PinContext, ticket: Ticket, branch: TrackedFile) -> Evidence:
    if isinstance(fix := ticket.fix, Evidence):
        return replace(fix, branch=branch.where)
    found = ticket.verdict(fix, _place(context, branch))
    return Evidence(found.answer, FixOnBranch(found), branch.where)


def _in_own_repository(context: PinContext, ticket: Ticket) -> Evidence:
    base = context.snapshot.base
    if ticket.is_completed_issue:
        return Evidence(Answer.YES, FixInOwnRepository(ticket.ref))
    if isinstance(fix := ticket.fix, Evidence):
        return fix
    found = ticket.verdict(fix, _place(context, context.target))
    # The project's own code moves on, so only a revert or the old text speaks against a merge.
    has_moved_on = found.answer is Answer.UNKNOWN and not found.may_be_undone
    has_landed = fix.merged_into == base or found.is_in_history
    if found.answer is Answer.YES or (has_moved_on and has_landed):
        return Evidence(Answer.YES, FixInOwnRepository(ticket.ref, base))
    return Evidence(found.answer, FixInOwnRepository(ticket.ref, base, found))


def _any_derives_from(context: PinContext, branches: list[TrackedFile], ticket: Ticket) -> bool:
    """Whether a tracked repository is a copy or fork of the ticket's. Comparing text costs no request."""
    if not branches:
        return False
    fix = ticket.fix
    if isinstance(fix, LandedFix) and any(ticket.is_known_at(fix, _place(context, b)) for b in branches):
        return True
    return any(ticket.is_forked_by(repo) for repo in dict.fromkeys(branch.repo for branch in branches))


def _place(context: PinContext, file: TrackedFile) -> SearchedRevision:
    is_at_home = file.same_repo or file is context.target
    if is_at_home and context.services.checkout:
        return SearchedRevision(file.repo, file.commit, working_tree=partial(context.services.read, file))
    return SearchedRevision(file.repo, file.commit)

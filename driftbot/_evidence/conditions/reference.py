"""`until.pr` and `until.issue`: the pin goes when a fix has arrived where this project would meet it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar, Self

from packaging.utils import canonicalize_name

from driftbot._config.schema import Until
from driftbot._evidence.conditions.fix_releases import released_fix
from driftbot._evidence.conditions.interface import CommentForm, PinContext, Words
from driftbot._evidence.fixes.landed import LandedFix
from driftbot._evidence.fixes.search import SearchedRevision
from driftbot._evidence.fixes.servers import is_github
from driftbot._evidence.fixes.tickets import Ticket
from driftbot._policy.tracked import TrackedFile
from driftbot._policy.until import Answer, Evidence
from driftbot._util.names import SLUG, PullRef

_ADDRESS = rf"<?https?://(?P<host>[^/\s]+)/(?P<linked>{SLUG})/(?:pull|issues)/"
_REFERENCE = re.compile(rf"(?:{_ADDRESS}|(?P<repo>{SLUG})?#)(?P<number>[0-9]{{1,9}})(?!\w)", re.ASCII)
_MARK = r"<?https?://\S+?/(?:pull|issues)/\d+[\w/#=?-]*|(?:\b[\w.-]+/[\w.-]+)?#\d+"
_ADVICE = "add an until.probe"


@dataclass(frozen=True)
class FixHasArrived:
    """It waits for a pull request, or for the fix of an issue. docs/until.md has the four rules."""

    form: ClassVar[CommentForm | None] = CommentForm("owner/repo#123", _MARK)

    repo: str | None
    """None stands for the target's own."""
    number: int
    host: str | None = field(default=None, compare=False)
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

    def words(self) -> Words:
        name = f"{self.repo or ''}#{self.number}"
        fix = PullRef(self.repo, self.number) if self.repo else None
        awaited = None if self.is_only_named else f"the fix for `{name}` has arrived here"
        return Words(comment=name, awaited=awaited, fix=fix)

    def evidence(self, context: PinContext) -> Iterator[Evidence]:
        if self.is_only_named:
            return
        home = context.snapshot.watch.repo
        repo = self.repo or home.slug
        if repo is None:
            why = f"the target is not on GitHub, so `#{self.number}` needs its owner/repo"
            yield Evidence(Answer.UNKNOWN, why)
        elif self.host and not is_github(self.host, context.services.session.settings.server_url):
            yield Evidence(
                Answer.UNKNOWN, f"only GitHub can be asked about a fix, and `{self.host}` is not it"
            )
        else:
            yield from _by_the_rules(context, context.services.fixes.item(PullRef(repo, self.number), home))


class IssueIsFixed(FixHasArrived):
    """The same under the config key `issue`. A comment need not say which of the two a number is."""

    form: ClassVar[CommentForm | None] = None

    @classmethod
    def from_config(cls, until: Until) -> Self | None:
        return cls._read(until.issue or "", is_only_named=bool(until.probe))


def _by_the_rules(context: PinContext, item: Ticket) -> Iterator[Evidence]:
    until, snapshot = context.terms.configured, context.snapshot
    package = canonicalize_name(until.package) if until and until.package else None
    # A file next door is no branch that another project's fix could reach.
    branches = [upstream for upstream in snapshot.upstreams if not upstream.same_repo]
    if context.named_branches:
        yield from context.on_branches(partial(_on_branch, context, item))
    elif any(branch.repo.is_named(item.ref.repo) for branch in branches):
        yield from context.on_branches(partial(_on_branch, context, item), branches)
    elif snapshot.watch.repo.is_named(item.ref.repo):
        yield _in_own_repository(context, item)
    elif not package and _any_derives_from(context, branches, item):
        yield from context.on_branches(partial(_on_branch, context, item), branches)
    elif isinstance(fix := item.fix, LandedFix):
        yield released_fix(context, item, fix, package)
    else:
        yield fix


def _on_branch(context: PinContext, item: Ticket, branch: TrackedFile) -> Evidence:
    if isinstance(fix := item.fix, Evidence):
        return replace(fix, branch=branch.where)
    found = item.standing(fix, _place(context, branch))
    why = f"{found.why}; {_ADVICE}" if found.answer is Answer.UNKNOWN else found.why
    return Evidence(found.answer, why, branch.where)


def _in_own_repository(context: PinContext, item: Ticket) -> Evidence:
    name, base = f"`{item.ref}`", context.snapshot.base
    if item.is_completed_issue:
        return Evidence(Answer.YES, f"{name} is closed as completed")
    if isinstance(fix := item.fix, Evidence):
        return fix
    found = item.standing(fix, _place(context, context.target))
    # The project's own code moves on, so only a revert or the old text speaks against a merge.
    has_moved_on = found.answer is Answer.UNKNOWN and not found.may_be_undone
    has_landed = fix.merged_into == base or found.is_in_history
    if found.answer is Answer.YES or (has_moved_on and has_landed):
        return Evidence(Answer.YES, f"{name} has landed on `{base}`")
    return Evidence(found.answer, f"{name} has landed, but on `{base}` {found.why}")


def _any_derives_from(context: PinContext, branches: list[TrackedFile], item: Ticket) -> bool:
    """Whether a tracked repository is a copy or a fork of the item's. The text is asked first: it is free."""
    if not branches:
        return False
    fix = item.fix
    if isinstance(fix, LandedFix) and any(item.is_known_at(fix, _place(context, b)) for b in branches):
        return True
    return any(item.is_forked_by(repo) for repo in dict.fromkeys(branch.repo for branch in branches))


def _place(context: PinContext, file: TrackedFile) -> SearchedRevision:
    is_at_home = file.same_repo or file is context.target
    if is_at_home and context.services.checkout:
        return SearchedRevision(file.repo, file.commit, working_tree=partial(context.services.read, file))
    return SearchedRevision(file.repo, file.commit)

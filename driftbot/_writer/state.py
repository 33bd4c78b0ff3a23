"""How a watch's branch and pull requests stand, and what should happen next. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL, Refusal
from driftbot._remote import replies
from driftbot._report.result import Outcome
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed
from driftbot._writer.marker import Marker, files_digest, pins_digest

_BOUNCES = 3
# A close alone would refuse the change.
_LET_GO = f"label it {RETRY_LABEL} and close it"


class Ours(NamedTuple):
    """A pull request of driftbot's, with the marker from its body."""

    pull: replies.Pull
    marker: Marker


class Ending(Enum):
    """How a pull request ended, which depends on who closed it."""

    MERGED = auto()
    """Its changes landed. If a person undoes them, they are refused."""
    REFUSED = auto()
    """A person closed it, so its changes are not offered again."""
    BOUNCED = auto()
    """Another bot closed it. Its changes are offered again, but not for ever."""
    WITHDRAWN = auto()
    """driftbot closed it, or a person lifted the refusal with the label. Nothing follows from it."""


class Finished(NamedTuple):
    """A pull request of ours that is no longer open."""

    ours: Ours
    ending: Ending


@dataclass(frozen=True)
class Branch:
    """How the branch of a pull request stands to the base."""

    head: str
    fork: str = ""
    """Where it left the base."""
    tree: str = ""
    ahead: bool = True
    behind: bool = False
    files: Mapping[str, str | None] = field(default_factory=dict)
    """The blobs that it has changed since it left the base."""
    tips: tuple[str, ...] = ()
    """The head, and the commits before it from which only clean merges of the base lead to it."""
    foreign: tuple[str, ...] = ()
    """People's commits that still count."""
    orphaned: bool = False
    """Those commits are the base's own, from before a force push."""


@dataclass(frozen=True)
class State:
    """One branch, and all the pull requests that have come from it."""

    branch: Branch | None
    open: Ours | None
    stranger: replies.Pull | None
    """An open pull request from our branch that is not ours."""
    finished: Sequence[Finished]

    @cached_property
    def refusals(self) -> list[Refusal]:
        return _refusals_from(self.finished)

    @property
    def offered(self) -> set[str]:
        """The packages in the open pull request."""
        return {change.package for change in self.open.marker.changes} if self.open else set()


class Step(NamedTuple):
    """What to do next, and why something that the plan wants is held back."""

    outcome: Outcome
    why: str | None = None


def next_step(plan: Plan, state: State) -> Step:
    """The table in docs/pull-requests.md, after its first row: the reads have succeeded."""
    if obstacle := _obstacle(plan, state):
        return Step(Outcome.BLOCKED, obstacle)
    offered = state.offered
    unknown = [d.package for d in plan.decisions if d.reason is Reason.UNKNOWN and d.package in offered]
    if unknown:
        return Step(Outcome.UNCHANGED, f"what to do with {shorten(listed(unknown), 200)} cannot be told now")
    refused = [f"{d.package}: {d.detail}" for d in plan.decisions if d.reason is Reason.REFUSED]
    held = shorten("; ".join(refused), 600) or None
    if not plan.changes:
        if state.open:
            return Step(Outcome.CLOSED, held)
        return Step(Outcome.REFUSED if refused else Outcome.NONE, held)
    if state.open is None:
        if why := _bounced_too_often(plan, state):
            return Step(Outcome.BLOCKED, why)
        return Step(Outcome.OPENED, held)
    if _is_current(plan, state) and state.open.marker.pins == pins_digest(plan):
        return Step(Outcome.UNCHANGED, held)
    return Step(Outcome.UPDATED, held)


def _obstacle(plan: Plan, state: State) -> str | None:
    """Why the branch is not ours to write, and how a person can hand it back."""
    name = plan.snapshot.watch.branch_for(plan.snapshot.base)
    if state.branch and state.branch.orphaned:
        way_out = "delete the branch"
        if state.open:
            way_out += f", and label its pull request {RETRY_LABEL}"
        return f"{name} holds commits that a force push took out of the base; {way_out}"
    if state.branch and state.branch.foreign:
        way_out = f"merge the pull request, or {_LET_GO}," if state.open else "delete the branch"
        commit = state.branch.foreign[0][:12]
        return f"the branch {name} holds a person's commit ({commit}); {way_out} to hand it back"
    if state.stranger:
        return f"pull request {state.stranger.number} comes from {name} and is not driftbot's; close it"
    if state.open and state.open.marker.watch != plan.snapshot.watch.name:
        pull, marker = state.open
        return (
            f"pull request {pull.number} on {name} belongs to the watch `{marker.watch}`; put {{watch}} "
            f"in pull_request.branch, or if that watch is gone, {_LET_GO}"
        )
    return None


def _bounced_too_often(plan: Plan, state: State) -> str | None:
    """Why the change is not offered once more, if another bot keeps closing it."""
    pins = pins_digest(plan)
    latest = state.finished[-_BOUNCES:]
    bounced = [ours for ours, ending in latest if ending is Ending.BOUNCED and ours.marker.pins == pins]
    if len(bounced) < _BOUNCES:
        return None
    way_out = f"see why, then label pull request {bounced[-1].pull.number} {RETRY_LABEL}"
    return f"another bot closed this change {_BOUNCES} times in a row; {way_out}"


def _is_current(plan: Plan, state: State) -> bool:
    """Whether the open pull request describes its branch, and the base has not changed the files since."""
    if not (state.open and state.branch):
        return False
    marker = state.open.marker
    return marker.commit in state.branch.tips and marker.files == files_digest(plan)


def parents_for(plan: Plan, state: State, base: str) -> list[str]:
    """The new commit's parents. The base is merged in only where that is needed."""
    branch = state.branch
    if branch is None or not branch.ahead:
        return [base]
    if branch.behind and not (
        _is_current(plan, state) and branch.files.keys() == {c.path for c in plan.changes}
    ):
        return [branch.head, base]
    return [branch.head]


def _refusals_from(finished: Sequence[Finished]) -> list[Refusal]:
    """`finished` is in the order in which they ended.

    A merged change that is wanted again has been undone by a person, unless a later pull request of ours
    changed the package. If that one started from the same lines, the earlier had been undone before it.
    """
    lasting: list[Refusal] = []
    latest: dict[str, Refusal | None] = {}
    for (pull, marker), ending in finished:
        for change in marker.changes:
            if ending is Ending.REFUSED:
                lasting.append(Refusal(change, pull.number, merged=False))
            elif ending is Ending.MERGED:
                if (earlier := latest.get(change.package)) and earlier.change.before == change.before:
                    lasting.append(earlier)
                lifted = pull.has_label(RETRY_LABEL)
                latest[change.package] = None if lifted else Refusal(change, pull.number, merged=True)
    return [*lasting, *filter(None, latest.values())]

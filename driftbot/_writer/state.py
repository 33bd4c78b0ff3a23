"""How a watch's branch and pull requests stand, and what should happen next. No I/O."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from driftbot._github import replies
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL, Refusal
from driftbot._report import sentences
from driftbot._report.result import Outcome
from driftbot._util.safe_text import shorten
from driftbot._util.words import listed
from driftbot._writer.marker import Marker, files_digest, lacks_signoff, pins_digest
from driftbot._writer.trials import Checks, Verdict, is_due_again, needs_a_person, next_try, waiting_for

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

    def order(self) -> tuple[str, int]:
        """Sorts pull requests as they ended."""
        return self.ours.pull.closed_at or "", self.ours.pull.number


@dataclass(frozen=True)
class Branch:
    """How the branch of a pull request stands to the base."""

    head: str
    fork: str = ""
    """Where it left the base."""
    tree: str = ""
    message: str = ""
    """That of its last commit, leaving out clean merges of the base. It is empty if it could not be read."""
    ahead: bool = True
    behind: bool = False
    files: Mapping[str, str | None] = field(default_factory=dict)
    """The blobs that it has changed since it left the base."""
    tips: tuple[str, ...] = ()
    """The head, and the commits before it from which only clean merges of the base lead to it."""
    single: bool = False
    """Apart from clean merges of the base, it is one commit of ours that no finished pull request held."""
    rebases_wrongly: bool = False
    """It holds a merge of ours, which a rebase leaves out, or a finished pull request's earlier commits."""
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

    def offered(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Those that are about a pin in the open pull request. A change that names no file stands for any."""
        changes = self.open.marker.changes if self.open else []
        places = {(change.package, change.file) for change in changes}
        return [d for d in decisions if (d.package, d.file) in places or (d.package, "") in places]


class Step(NamedTuple):
    """What to do next, and why something that the plan wants is held back."""

    outcome: Outcome
    why: str | None = None
    way_out: str | None = None
    """What a person can do about that."""
    stuck: bool = False
    """Nothing moves until a person acts."""
    mark_ready: bool = False
    """The update ends a trial that has passed, and needs no commit."""

    @property
    def held(self) -> str | None:
        return f"{self.why}; {self.way_out}" if self.way_out else self.why

    @property
    def needs_commit(self) -> bool:
        return self.outcome in (Outcome.OPENED, Outcome.UPDATED) and not self.mark_ready


def next_step(plan: Plan, state: State, checks: Checks | None, now: datetime) -> Step:
    """The table in docs/pull-requests.md, after its first row: the reads have succeeded.

    `checks` are those of an open trial that has not passed yet.
    """
    if blocked := _obstacle(plan, state):
        return blocked
    if unknown := _unknown(plan, state):
        return Step(Outcome.UNCHANGED, f"what to do with {shorten(listed(unknown), 200)} cannot be told now")
    refused = [
        f"{d.package}: {sentences.describe(d.detail)}" for d in plan.decisions if d.reason is Reason.REFUSED
    ]
    held = shorten("; ".join(dict.fromkeys(refused)), 600) or None
    if not plan.changes:
        if state.open:
            return Step(Outcome.CLOSED, held)
        return Step(Outcome.REFUSED if refused else Outcome.NONE, held)
    if state.open is None:
        waiting = _bounced_too_often(plan, state) or _bounced_trial(plan, state, now)
        return waiting or Step(Outcome.OPENED, held)
    if checks:
        return _trial_step(plan, state, checks, now)
    return Step(Outcome.UNCHANGED if _is_current(plan, state) else Outcome.UPDATED, held)


def _unknown(plan: Plan, state: State) -> list[str]:
    """The packages and files of the open pull request that could not be decided or read in this run."""
    if state.open is None:
        return []
    packages = [d.package for d in state.offered(plan.whole.decisions) if d.reason is Reason.UNKNOWN]
    marker = state.open.marker
    needed = [*(change.file for change in marker.changes), *marker.aligned_with]
    files = [file for file in needed if file in plan.snapshot.unreadable]
    return list(dict.fromkeys((*packages, *files)))


def _trial_step(plan: Plan, state: State, checks: Checks, now: datetime) -> Step:
    assert state.open and state.open.marker.trial and state.branch
    trial, versions = state.open.marker.trial, plan.trial_versions
    if checks.verdict is Verdict.FAILED:
        # A failed trial does not follow the base, since each commit would run the checks again.
        outdated = state.open.marker.commit not in state.branch.tips
    else:
        outdated = not _is_current(plan, state)
    if outdated:
        return Step(Outcome.UPDATED)
    if checks.verdict is Verdict.PASSED:
        return Step(Outcome.UPDATED, mark_ready=True)
    if is_due_again(trial, versions, now):
        return Step(Outcome.UPDATED)
    why, way_out = waiting_for(trial, checks, versions)
    return Step(Outcome.UNCHANGED, why, way_out, stuck=needs_a_person(trial, checks, now))


def _blocked(why: str, way_out: str) -> Step:
    return Step(Outcome.BLOCKED, why, way_out, stuck=True)


def _obstacle(plan: Plan, state: State) -> Step | None:
    """The step if the branch is not ours to write."""
    name = plan.branch
    if state.branch and state.branch.orphaned:
        way_out = "delete the branch"
        if state.open:
            way_out += f", and label its pull request {RETRY_LABEL}"
        return _blocked(f"{name} holds commits that a force push took out of the base", way_out)
    if state.branch and state.branch.foreign:
        way_out = f"merge the pull request, or {_LET_GO}," if state.open else "delete the branch"
        commit = state.branch.foreign[0][:12]
        return _blocked(f"the branch {name} holds a person's commit ({commit})", f"{way_out} to hand it back")
    if state.stranger:
        why = f"pull request {state.stranger.number} comes from {name} and is not driftbot's"
        return _blocked(why, "close it")
    if state.open and state.open.marker.watch != plan.snapshot.watch.name:
        pull, marker = state.open
        return _blocked(
            f"pull request {pull.number} on {name} belongs to the watch `{marker.watch}`",
            f"put {{watch}} in pull_request.branch, or if that watch is gone, {_LET_GO}",
        )
    return None


def _bounced_too_often(plan: Plan, state: State) -> Step | None:
    """The step if another bot keeps closing this very change."""
    pins = pins_digest(plan)
    latest = state.finished[-_BOUNCES:]
    bounced = [ours for ours, ending in latest if ending is Ending.BOUNCED and ours.marker.pins == pins]
    if len(bounced) < _BOUNCES:
        return None
    way_out = f"see why, then label pull request {bounced[-1].pull.number} {RETRY_LABEL}"
    return _blocked(f"another bot closed this change {_BOUNCES} times in a row", way_out)


def _bounced_trial(plan: Plan, state: State, now: datetime) -> Step | None:
    """The step if another bot has closed the draft, as stale bots do. A new one would be another try."""
    if not (plan.is_trial and state.finished):
        return None
    (pull, marker), ending = state.finished[-1]
    trial, versions = marker.trial, plan.trial_versions
    if ending is not Ending.BOUNCED or trial is None or trial.passed or is_due_again(trial, versions, now):
        return None
    why = f"another bot closed the trial's draft, and it runs again {next_try(trial, versions)}"
    return Step(Outcome.NONE, why, f"label pull request {pull.number} {RETRY_LABEL} to have it run now")


def _is_current(plan: Plan, state: State) -> bool:
    """Whether the open pull request offers the plan's pins, in files that the base has not changed since."""
    if not (state.open and state.branch):
        return False
    marker = state.open.marker
    if marker.commit not in state.branch.tips:
        return False
    if state.branch.rebases_wrongly and not marker.no_rebase:
        return False
    if state.branch.message and lacks_signoff(plan, state.branch.message):
        return False
    return marker.pins == pins_digest(plan) and marker.files == files_digest(plan)


def refusals_in(states: Iterable[State]) -> list[Refusal]:
    """The changes that people have turned down, in the finished pull requests of these branches.

    A merged change that is wanted again has been undone by a person, unless a later pull request of ours
    changed the package in that file. If that one started from the same lines, the earlier had been undone
    before it.
    """
    finished = sorted((item for state in states for item in state.finished), key=Finished.order)
    lasting: list[Refusal] = []
    # For each package, the merged changes that no later one has replaced.
    latest: dict[str, list[Refusal]] = {}
    for (pull, marker), ending in finished:
        merged = ending is Ending.MERGED
        refusals = [Refusal(change, pull.number, merged) for change in marker.changes]
        if ending is Ending.REFUSED:
            lasting += refusals
        if not merged:
            continue
        for change in marker.changes:
            earlier = latest.get(change.package, [])
            replaced = [item for item in earlier if _same_file(item.change.file, change.file)]
            lasting += [item for item in replaced if item.change.before == change.before]
            latest[change.package] = [item for item in earlier if item not in replaced]
        if not pull.has_label(RETRY_LABEL):
            for refusal in refusals:
                latest[refusal.change.package].append(refusal)
    return [*lasting, *(refusal for refusals in latest.values() for refusal in refusals)]


def _same_file(one: str, other: str) -> bool:
    """A change that names no file stands for any."""
    return one == other or not one or not other

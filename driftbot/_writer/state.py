"""How a watch's branch and pull requests stand. No I/O."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, field

from driftbot._github import replies
from driftbot._policy.decisions import Decision
from driftbot._policy.refusals import RETRY_LABEL, Change, Refusal
from driftbot._writer.marker import Marker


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


class Branch(Struct, frozen=True):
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


class State(Struct, frozen=True):
    """One branch, and all the pull requests that have come from it."""

    branch: Branch | None
    open: Ours | None
    stranger: replies.Pull | None
    """An open pull request from our branch that is not ours."""
    finished: Sequence[Finished]
    has_offshoots: bool = False
    """Whether other branches continue its name with `--`, as those of packages and drafts do."""

    def offered(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Those that are about a pin in the open pull request. A change that names no file stands for any."""
        changes = self.open.marker.changes if self.open else []
        places = {(change.package, change.file) for change in changes}
        return [d for d in decisions if (d.package, d.file) in places or (d.package, "") in places]


def refusals_in(states: Iterable[State], wanted: Mapping[str, Change]) -> list[Refusal]:
    """The changes that people have turned down, in the finished pull requests of these branches.

    A merged change that is wanted again has been undone by a person, unless a later pull request of ours
    changed the package in that file. If that one started from the same lines, the earlier had been undone
    before it. `wanted` are the plan's changes by digest, which is all that a full marker keeps of some.
    """
    finished = sorted((item for state in states for item in state.finished), key=Finished.order)
    lasting: list[Refusal] = []
    # For each package, the merged changes that no later one has replaced.
    latest: dict[str, list[Refusal]] = {}
    for (pull, marker), ending in finished:
        merged = ending is Ending.MERGED
        changes = marker.all_changes(wanted)
        refusals = [Refusal(change, pull.number, merged) for change in changes]
        if ending is Ending.REFUSED:
            lasting += refusals
        if not merged:
            continue
        for change in changes:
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

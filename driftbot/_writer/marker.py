"""How driftbot knows its own pull requests and commits. Stored formats: see docs/formats.md."""

import base64
import hashlib
import re
import zlib
from collections.abc import Mapping

import msgspec

from driftbot._github import replies
from driftbot._policy.breakage import Hold
from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import Change, change_of
from driftbot._policy.verdict import TrialRecord
from driftbot._util.records import replace

_MARKER = re.compile(r"(?m)^<!-- driftbot:1 ([A-Za-z0-9+/=]+) -->[ \t\r]*$")
_MOST_CHARACTERS = 18_000
_MOST_FILES = 50
_DIGEST_LENGTH = 8
_MOST_DIGESTS = 2_500
SIGNED_OFF_BY = "Signed-off-by: "
BLOCKED_MARK = "<!-- driftbot:blocked -->"


class Marker(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a pull request offers, hidden at the end of its body."""

    watch: str
    base: str
    commit: str
    """The branch's head when the body was written."""
    pins: str
    """A digest of the values that the pull request proposes."""
    files: str
    """A digest of the base's edited files, as they were read."""
    changes: list[Change] = []
    unfinished: bool = False
    """Its labels and reviewers are still to be added."""
    withdrawn: int = 0
    """Which closing of the pull request was driftbot's own, counted from 1."""
    branch: str = ""
    package: str | None = None
    """The package that it is named after, if it is one of several for its watch."""
    no_rebase: bool = False
    """Its body says that it must not be rebased."""
    trial: TrialRecord | None = None
    hold: Hold | None = None
    aligned_with: list[str] = []
    """The files that its aligned packages take their versions from."""
    stale_locks: list[str] = []
    """The locks that its commit could not renew."""
    more_changes: str = ""
    """The digests of the changes for which there is no room, one after another."""

    def __str__(self) -> str:
        packed = base64.b64encode(zlib.compress(msgspec.json.encode(self), 9)).decode()
        if len(packed) > _MOST_CHARACTERS and self.changes:
            room = len(self.changes) * 3 // 4
            digests = "".join(map(change_digest, self.changes[room:])) + self.more_changes
            more = digests[: _MOST_DIGESTS * _DIGEST_LENGTH]
            return str(replace(self, changes=self.changes[:room], more_changes=more))
        return f"<!-- driftbot:1 {packed} -->"

    def all_changes(self, known: Mapping[str, Change]) -> list[Change]:
        """Its changes, with those of `known`, which goes by digest, for which it had no room."""
        digests = re.findall("." * _DIGEST_LENGTH, self.more_changes)
        return [*self.changes, *(known[digest] for digest in digests if digest in known)]


def marker_for(plan: Plan, commit: str) -> Marker:
    return Marker(
        plan.snapshot.watch.name,
        plan.snapshot.base,
        commit,
        pins_digest(plan),
        files_digest(plan),
        changes_for(plan),
        branch=plan.branch,
        package=plan.package,
        hold=plan.hold,
        aligned_with=_aligned_with(plan),
        stale_locks=[lock.path for lock in plan.stale_locks][:_MOST_FILES],
    )


def changes_for(plan: Plan) -> list[Change]:
    """Closing a hold refuses its caps, and none of the watch's other edits."""
    if plan.hold:
        return []
    return [change_of(decision, plan.snapshot) for decision in plan.edited]


def change_digest(change: Change) -> str:
    return _digest(change)[:_DIGEST_LENGTH]


def _aligned_with(plan: Plan) -> list[str]:
    aligned = {decision.package for decision in plan.edited if decision.reason is Reason.ALIGNED}
    files = {d.file for d in plan.decisions if d.package in aligned and not d.edit}
    return sorted(files)[:_MOST_FILES]


def pins_digest(plan: Plan) -> str:
    """Open pull requests hold this digest, so it must stay the same for the same edit."""
    pins: list[object] = []
    for decision in plan.edited:
        values = decision.values_after(plan.snapshot.matrix)
        by_cell = {str(cell): value.canonical for cell, value in values.items()}
        pins.append((decision.package, decision.action, by_cell))
        if plan.hold or (decision.edit and decision.edit.is_mirrored):
            # A mirror also follows markers, and lines that hold in no tested cell. A hold adds lines.
            pins.append(decision.after)
    return _digest(pins)


def files_digest(plan: Plan) -> str:
    """A lock counts however its renewal ends, since that changes with the index."""
    locks = {lock.path: lock.change.old for lock in plan.locks} | {s.path: s.old for s in plan.stale_locks}
    edited = [(change.path, change.old) for change in plan.changes if change.path not in locks]
    return _digest([*edited, *sorted(locks.items())])


def read_marker(body: str | None) -> Marker | None:
    found = _MARKER.findall(body or "")
    try:
        packed = base64.b64decode(found[-1])
        return msgspec.json.decode(zlib.decompressobj().decompress(packed, 2**22), type=Marker)
    except (IndexError, ValueError, zlib.error, msgspec.DecodeError, RecursionError):
        return None


def with_marker(body: str | None, marker: Marker) -> str:
    return f"{_MARKER.sub('', body or '').rstrip()}\n\n{marker}"


def with_trailer(message: str, tree: str) -> str:
    return f"{message}\nDriftbot-Tree: {tree}\n"


def pull_trailer(number: int) -> str:
    return f"Driftbot-Pull: {number}"


def trial_trailer(trial: TrialRecord) -> str:
    return f"Driftbot-Trial: {_digest(sorted(trial.versions.items()))}"


def signoff_trailer(plan: Plan) -> str | None:
    signoff = plan.snapshot.watch.pull_request.signoff
    return f"{SIGNED_OFF_BY}{signoff}" if isinstance(signoff, str) else None


def signoff_by_author(commit: replies.NewCommit) -> str:
    """A sign-off must name the author, and only a commit tells whom GitHub takes for that."""
    return f"{SIGNED_OFF_BY}{commit.author.name} <{commit.author.email}>"


def lacks_signoff(plan: Plan, message: str) -> bool:
    if plan.snapshot.watch.pull_request.signoff is True:
        return f"\n{SIGNED_OFF_BY}" not in message
    trailer = signoff_trailer(plan)
    return trailer is not None and trailer not in message.splitlines()


def has_tree_trailer(message: str) -> bool:
    return any(line.startswith("Driftbot-Tree: ") for line in message.splitlines())


def is_own_commit(message: str, tree: str) -> bool:
    """An amended commit keeps the trailer but not the tree, so it is a person's."""
    return f"Driftbot-Tree: {tree}" in message.splitlines()


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:20]

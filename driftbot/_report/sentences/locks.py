"""The words for locks."""

from collections.abc import Callable, Sequence

from driftbot._policy import locks
from driftbot._report.sentences.dispatch import advice, describe, fixed_sentences
from driftbot._util.words import listed

_MOST_MOVES = 40

fixed_sentences(
    {
        locks.NotRenewed.TURNED_OFF: "lock.renew is false",
        locks.NotRenewed.OTHER_KIND: "driftbot does not renew locks of this kind",
        locks.NotRenewed.UNKNOWN_COMMAND: "its header does not say with which options it was compiled",
        locks.NotRenewed.OUT_OF_DATE: "its tool gives other versions even without the edit",
        locks.NotRenewed.WOULD_RECORD_MACHINE: "it would record a path or a version that holds only here",
    }
)


@describe.register
def _tool_failed(fact: locks.ToolFailed) -> str:
    return f"{fact.tool} failed: {fact.error}"


@describe.register
def _build_needed(fact: locks.BuildNeeded) -> str:
    return f"only running its code would tell what {fact.package} requires; lock.build = true allows that"


@describe.register
def _unknown_option(fact: locks.UnknownOption) -> str:
    return f"the command in its header has {fact.option}, which driftbot does not hand on"


@describe.register
def _unknown_version(fact: locks.UnknownLockVersion) -> str:
    return f"driftbot cannot write version {fact.version} of its format"


@describe.register
def _input_outside(fact: locks.InputOutside) -> str:
    return f"it is made from {fact.path}, which is not in the repository"


@describe.register
def _out_of_reach(fact: locks.OutOfReach) -> str:
    return (
        f"the App follows nothing that may lead outside the repository and its own package index, "
        f"and {fact.path} has `{fact.text}`"
    )


@describe.register
def _input_stale(fact: locks.InputStale) -> str:
    return f"it is made from {fact.path}, which is stale"


@describe.register
def _left_stale(fact: locks.LockLeftStale) -> str:
    return f"{fact.path} cannot be renewed with the edit: {describe(fact.why)}"


@advice.register
def _renew_by_hand(fact: locks.LockLeftStale) -> str | None:
    return f"after the edit, run `{fact.command}`"


@describe.register
def _no_trial(fact: locks.NoTrialWithStaleLock) -> str:
    return f"no trial starts, as {fact.path} cannot be renewed and CI would install the old release from it"


@describe.register
def _unsolvable(fact: locks.UnsolvableLock) -> str:
    return f"the edit is held back, as {fact.path} could not be solved with it: {fact.explanation}"


@describe.register
def _too_young(fact: locks.TooYoungToLock) -> str:
    return f"the edit waits for min_age, as {fact.path} would need {listed(fact.releases)}"


@describe.register
def _fix_not_locked(fact: locks.FixNotLocked) -> str:
    return f"the edit rests on `{fact.fix}`, to which {fact.path} cannot move"


def moves(moved: Sequence[locks.Move], show: Callable[[str], str] = str) -> str:
    """`show` marks up a name or a version."""
    words = [_move(move, show) for move in moved[:_MOST_MOVES]]
    if len(moved) > _MOST_MOVES:
        words.append(f"and {len(moved) - _MOST_MOVES} more")
    return "; ".join(words) or "no version moves"


def _move(move: locks.Move, show: Callable[[str], str]) -> str:
    before, after = (", ".join(map(show, versions)) for versions in (move.before, move.after))
    if not before:
        return f"{show(move.package)} {after} is new"
    if not after:
        return f"{show(move.package)} {before} goes"
    return f"{show(move.package)} {before} → {after}"

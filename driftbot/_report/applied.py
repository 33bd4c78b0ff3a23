"""What `apply` says of the edits that it has written."""

from collections.abc import Iterator, Sequence

from driftbot._policy.locks import RenewedLock, StaleLock
from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._report.result import Result
from driftbot._report.sentences.locks import moves
from driftbot._util.safe_text import explain
from driftbot._util.words import some_of

_MOST_NAMES = 5


def unread_lines(results: Sequence[Result]) -> list[str]:
    """One line for each file that may hold pins and could not be read, since its edits are missing."""
    causes: dict[str, str] = {}
    for result in results:
        causes |= result.plan.snapshot.unreadable
    return [explain(f"{path}: not read: {cause}") for path, cause in causes.items()]


def applied_lines(result: Result) -> list[str]:
    """One line for each edit. A result with errors has written nothing."""
    if result.errors:
        return []
    if not result.plan.changes:
        return [f"{result.plan.snapshot.watch.name}: no edits", *_trial_lines(result.plan)]
    edits = [
        explain(
            f"{decision.file}: {decision.action} {decision.package}: {sentences.describe(decision.detail)}"
        )
        for decision in result.plan.edited
    ]
    locks = map(explain, lock_lines(result.plan.locks, result.plan.stale_locks))
    return [*edits, *locks, *_trial_lines(result.plan)]


def _trial_lines(plan: Plan) -> Iterator[str]:
    if packages := some_of([decision.package for decision in plan.trials], _MOST_NAMES):
        yield (
            f"{plan.snapshot.watch.name}: not lifted until CI has passed a trial, "
            f"which `driftbot run` opens: {packages}"
        )


def lock_lines(renewed: Sequence[RenewedLock], stale_locks: Sequence[StaleLock]) -> Iterator[str]:
    for lock in renewed:
        if lock.has_changed:
            yield f"{lock.path}: renewed: {moves(lock.moves)}"
    for stale in stale_locks:
        yield f"{stale.path}: stale: {sentences.describe(stale.why)}; run `{stale.command}`"

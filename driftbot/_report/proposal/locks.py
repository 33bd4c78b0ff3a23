"""What a pull request says of the locks that its edits concern."""

from collections.abc import Iterator

from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._report.markup import block, code, prose
from driftbot._report.proposal.length import bullets
from driftbot._report.sentences.locks import moves
from driftbot._util.safe_text import one_line


def commands_to_run(plan: Plan) -> Iterator[str]:
    """The body opens with these, since the pull request cannot be merged without them."""
    if not plan.stale_locks:
        return
    commands = "\n".join(one_line(lock.command) for lock in plan.stale_locks)
    yield "**Before you merge, run this on the branch, push the result and mark it ready:**"
    yield block(commands, "sh")
    causes = [(lock.path, sentences.describe(lock.why)) for lock in plan.stale_locks]
    yield bullets([f"{code(path)} is stale: {prose(cause)}." for path, cause in causes])


def what_moved(plan: Plan) -> Iterator[str]:
    if changed := [lock for lock in plan.locks if lock.has_changed]:
        yield "Renewed in the same commit:"
        yield bullets([f"{code(lock.path)}: {moves(lock.moves, code)}" for lock in changed])

"""What `apply` says of the edits that it has written."""

from collections.abc import Sequence

from driftbot._report import sentences
from driftbot._report.result import Result
from driftbot._util.safe_text import explain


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
        return [f"{result.plan.snapshot.watch.name}: no edits"]
    return [
        explain(
            f"{decision.file}: {decision.action} {decision.package}: {sentences.describe(decision.detail)}"
        )
        for decision in result.plan.edited
    ]

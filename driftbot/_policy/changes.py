"""From decisions to the changes of files."""

from collections.abc import Iterable

from driftbot._formats.changes import FileChange, apply_edits
from driftbot._policy.decisions import Decision


def changes_of(decisions: Iterable[Decision]) -> tuple[FileChange, ...]:
    """The files as they are after the edits of just these decisions."""
    return apply_edits((decision.target.listing, decision.edit) for decision in decisions if decision.edit)

"""The finding for a requirement whose bound a shell takes for a redirection."""

from collections.abc import Iterator

from driftbot._policy.decisions import Decision
from driftbot._policy.findings import Finding, FindingKind
from driftbot._util.fact import Fact


class Unquoted(Fact, frozen=True):
    """A command such as `pip install x>=1` has no quotes round its requirement."""

    requirement: str


def unquoted(decision: Decision, where: str) -> Iterator[Finding]:
    """An edit of the requirement quotes it, and so mends this."""
    for entry in decision.pin.entries:
        if entry.is_unquoted:
            yield Finding(
                FindingKind.UNQUOTED,
                decision.package,
                where,
                (),
                Unquoted(str(entry.line)),
                pin=decision.pin,
                place=entry.place,
                is_mended=decision.edit is not None and decision.edit.changes(entry),
            )

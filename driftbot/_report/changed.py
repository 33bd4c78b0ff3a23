"""What `changed` prints."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from driftbot._evidence.ci.differences import VersionChange
from driftbot._evidence.ci.install_log import InstallLog
from driftbot._pins.cells import Cell
from driftbot._report.json_text import to_json
from driftbot._report.screen import padded
from driftbot._util.safe_text import explain
from driftbot._util.times import spelled
from driftbot._util.words import counted, some_of

_MOST_JOBS_NAMED = 4


class Side(NamedTuple):
    """One install: a log file, a job, or a time alone."""

    name: str | None
    time: datetime | None
    url: str | None
    log: InstallLog | None
    is_resolved: bool = False
    """Whether a job's versions are the resolver's as of its start, because the logs show none."""


class InstallComparison(NamedTuple):
    good: Side
    bad: Side
    changes: Sequence[VersionChange]
    cell: Cell | None
    """What was resolved for, if anything was."""
    other_jobs: Sequence[str]
    """Those that could be compared too."""


class NoFailure(NamedTuple):
    """A workflow has not failed since its newest pass."""

    workflow: str
    base: str


def as_text(found: InstallComparison | NoFailure) -> str:
    if isinstance(found, NoFailure):
        return _no_failure(found)
    lines = [f"good: {_side(found.good)}", f"bad:  {_side(found.bad)}", *_notes(found)]
    if not found.changes:
        return "\n".join([*lines, "No package changed."])
    order = ", the likeliest first" if len(found.changes) > 1 else ""
    lines.append(f"{counted(len(found.changes), 'package')} changed{order}:")
    rows = [(change.package, change.before or "absent", change.after or "absent") for change in found.changes]
    for change, (package, before, after) in zip(found.changes, padded(rows), strict=True):
        remark = "named in the error" if change.named else ""
        lines.append(f"  {package}  {before} -> {after}  {remark}".rstrip())
    return "\n".join(lines)


def as_json(found: InstallComparison | NoFailure) -> str:
    if isinstance(found, NoFailure):
        document = {"format": 1, "changes": [], "notes": [_no_failure(found)]}
    else:
        document = {"format": 1, "changes": [change._asdict() for change in found.changes]}
        if notes := list(_notes(found)):
            document["notes"] = notes
    return to_json(document).removesuffix("\n")


def _no_failure(found: NoFailure) -> str:
    return explain(f"{found.workflow} has not failed on {found.base} since its newest pass.")


def _side(side: Side) -> str:
    parts = [side.name, spelled(side.time) if side.time else None, side.url]
    return explain(", ".join(filter(None, parts)))


def _notes(found: InstallComparison) -> Iterator[str]:
    if found.bad.is_resolved:
        yield "The logs show no versions, so both sides are resolved as of each job's start."
    if found.cell:
        yield f"Resolved for Python {found.cell.python} on {found.cell.platform}."
    if found.bad.log and found.bad.log.is_outage:
        yield "The error speaks of the runner or the network, so no package may be to blame."
    pythons = [side.log.python for side in (found.good, found.bad) if side.log and side.log.python]
    if len(set(pythons)) > 1:
        yield f"Python changed too, from {pythons[0]} to {pythons[1]}."
    if found.other_jobs:
        yield explain(f"--job compares another job: {some_of(found.other_jobs, _MOST_JOBS_NAMED)}.")

"""What `bisect` prints: its progress, and its answer as text or JSON."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from driftbot._pins.cells import Cell
from driftbot._pins.entry import Place
from driftbot._policy.blame import Blame, Culprit, Flaky, RunOutcome
from driftbot._policy.capping import NoPlace
from driftbot._policy.locks import Renewal
from driftbot._policy.requested import Requested
from driftbot._report.applied import lock_lines
from driftbot._report.json_text import to_json
from driftbot._report.sentences import describe
from driftbot._resolve.resolution import Resolution
from driftbot._util.safe_text import explain
from driftbot._util.times import spelled
from driftbot._util.words import counted, listed

_ERROR_LINES = 6
_OUTCOMES = {RunOutcome.PASSES: "passes", RunOutcome.FAILS: "fails", RunOutcome.CANNOT_TELL: "cannot tell"}


class WrittenCaps(NamedTuple):
    """What `--write` has done."""

    places: dict[str, Place]
    unplaced: dict[str, NoPlace]
    locks: Renewal


def opening_line(requested: Requested, added: Sequence[str], cell: Cell) -> str:
    locations = [re.sub(r"^\.(?=\[|$)", "the project", location) for location in requested.locations]
    names = [*locations, *dict.fromkeys(wanted.path for wanted in requested.lists), *added]
    return explain(f"Installing {listed(names)} on Python {cell.python}, as of:")


def attempt_line(
    time: datetime,
    bounds: Sequence[tuple[str, str]],
    outcome: RunOutcome,
    *,
    was_built: bool,
    is_repeat: bool,
) -> str:
    remarks = []
    if bounds:
        remarks.append(f"with {listed([package + bound for package, bound in bounds])}")
    if not was_built:
        remarks.append("(a build fails)")
    if is_repeat:
        remarks.append("(second run)")
    return " ".join([f"  {spelled(time):16}  {_OUTCOMES[outcome]:6}", *remarks]).rstrip()


def why_stopped(seconds: float | None) -> str:
    if seconds is None:
        return "the command exits with 125"
    return f"the command was stopped after {seconds:g} s"


def why_unresolved(resolution: Resolution) -> str:
    if resolution.unavailable:
        return f"no release of {listed(sorted(resolution.unavailable))} fits at that time"
    return resolution.deadlocks[0].explanation


def as_text(verdict: Blame, written: WrittenCaps | None) -> str:
    if verdict.why_not:
        lines = [explain(f"No release is to blame: {describe(verdict.why_not).rstrip('.')}.")]
        if verdict.error and not isinstance(verdict.why_not, Flaky):
            lines += [
                f"  {explain(line)}"
                for line in verdict.error[-_ERROR_LINES:]
                if explain(line) not in lines[0]
            ]
        return "\n".join(lines)
    lines = [_accusation(culprit) for culprit in verdict.culprits]
    caps = {culprit.package: culprit.package + culprit.bound for culprit in verdict.culprits}
    lines.append(
        f"With {listed(list(caps.values()))} the command passes. That took {counted(verdict.runs, 'run')}."
    )
    if written is None:
        lines.append(f"--write adds the {'cap' if len(caps) == 1 else 'caps'}.")
        return "\n".join(lines)
    lines += [explain(f"{place}: added {caps[package]}") for package, place in written.places.items()]
    lines += [
        f"Not written: {caps[package]}, as {describe(why)}." for package, why in written.unplaced.items()
    ]
    return "\n".join([*lines, *map(explain, _about_locks(written.locks))])


def _about_locks(locks: Renewal) -> Iterator[str]:
    yield from lock_lines(locks.renewed, locks.stale)
    if locks.obstacle:
        yield describe(locks.obstacle)


def _accusation(culprit: Culprit) -> str:
    released = f", released on {culprit.released}," if culprit.released else ""
    sentences = [f"{culprit.package} {culprit.bad}{released} broke it; {culprit.good} is good."]
    if culprit.untested:
        sentences.append(f"{listed(list(map(str, culprit.untested)))} could not be tried.")
    if culprit.required_by:
        sentences.append(f"It comes with {listed(culprit.required_by)}.")
    return " ".join(sentences)


def as_json(verdict: Blame, written: WrittenCaps | None) -> str:
    places = written.places if written else {}
    culprits = []
    for culprit in verdict.culprits:
        fields = {
            "package": culprit.package,
            "good": str(culprit.good),
            "bad": str(culprit.bad),
            "released": str(culprit.released) if culprit.released else None,
            "cap": culprit.package + culprit.bound,
            "required_by": list(culprit.required_by),
        }
        if culprit.untested:
            fields["untested"] = list(map(str, culprit.untested))
        if written:
            fields["written"] = str(places[culprit.package]) if culprit.package in places else None
        culprits.append(fields)
    document = {"format": 1, "verified": bool(culprits), "runs": verdict.runs, "culprits": culprits}
    if written and (notes := list(_about_locks(written.locks))):
        document["notes"] = list(map(explain, notes))
    if verdict.why_not:
        document["reason"] = explain(describe(verdict.why_not))
    return to_json(document).removesuffix("\n")

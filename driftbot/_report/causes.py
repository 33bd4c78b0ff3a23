"""Findings as people read them: one cause is one item, however many cells, branches and places it touches."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from driftbot._pins.cells import describe
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.severity import Rated, Severity
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._report.names import some_of
from driftbot._report.next_steps import is_upstreams, next_step
from driftbot._util.words import counted, listed

_SHARED_BY_PACKAGES = (FindingKind.UNRESOLVABLE, FindingKind.STUCK)
_MOST_WORDINGS = 3
_MOST_PLACES = 3
_MOST_PACKAGES = 12
_MOST_OF_A_KIND = 5
_FEWEST_TO_FOLD = 3


@dataclass(frozen=True)
class Cause:
    """The findings of one kind about one package. It can also be a fold, which stands for several causes."""

    severity: Severity
    accepted: bool
    findings: Sequence[Finding]
    """Those in the target come first."""
    text: str
    next: str
    folded: Sequence["Cause"] = ()

    @property
    def kind(self) -> FindingKind:
        return self.findings[0].kind

    @property
    def label(self) -> str:
        return "accepted" if self.accepted else self.severity

    @property
    def needs_a_person(self) -> bool:
        return self.severity is not Severity.NOTE and not self.accepted


def causes(findings: Iterable[Rated], snapshot: Snapshot) -> list[Cause]:
    """The gravest come first, and among equals, those that can be mended in the target."""
    groups: dict[object, list[Rated]] = {}
    for rated in sorted(findings, key=_urgency):
        finding = rated.finding
        is_shared = finding.kind in _SHARED_BY_PACKAGES or not finding.package
        subject = finding.fact.summary() if is_shared else finding.package
        groups.setdefault((finding.kind, subject, rated.severity, rated.accepted), []).append(rated)
    found = []
    for group in groups.values():
        own = [rated.finding for rated in group]
        found.append(
            Cause(group[0].severity, group[0].accepted, own, _text(own, snapshot), next_step(own[0]))
        )
    return found


def _urgency(rated: Rated) -> tuple[bool, int, bool, bool]:
    is_stuck = rated.finding.kind is FindingKind.STUCK
    return rated.accepted, rated.severity.rank, not is_stuck, is_upstreams(rated.finding)


def to_list(found: Sequence[Cause], snapshot: Snapshot, *, everything: bool) -> list[Cause]:
    """What a report lists: everything, or else what needs a person, with long runs of one kind folded."""
    if everything:
        return list(found)
    runs: dict[object, list[Cause]] = {}
    for cause in found:
        if cause.needs_a_person:
            runs.setdefault((cause.severity, cause.kind, is_upstreams(cause.findings[0])), []).append(cause)
    shown = []
    for run in runs.values():
        # A fault in upstream's own file is less this reader's business, so it gets less room.
        kept = 0 if is_upstreams(run[0].findings[0]) else _MOST_OF_A_KIND
        if len(run) - kept < _FEWEST_TO_FOLD:
            shown += run
        else:
            shown += [*run[:kept], _fold(run[kept:], snapshot)]
    return shown


def tally(found: Sequence[Cause]) -> str:
    """Such as `1 error, 2 notes and 1 accepted`. It is empty if there is nothing to count."""
    numbers = Counter(cause.severity for cause in found if not cause.accepted)
    parts = [counted(numbers[severity], severity) for severity in Severity if numbers[severity]]
    if accepted := [cause for cause in found if cause.accepted]:
        parts.append(f"{len(accepted)} accepted")
    return listed(parts)


def _fold(run: Sequence[Cause], snapshot: Snapshot) -> Cause:
    findings = [finding for cause in run for finding in cause.findings]
    names = some_of(
        [finding.package or finding.file or finding.where for finding in findings], _MOST_PACKAGES
    )
    if is_upstreams(findings[0]):
        text = f"{names} [{_scope(findings, snapshot, exact=False)}]"
        advice = "Have these mended upstream, or accept the ones that you know of."
    else:
        text = f"{len(run)} more: {names}"
        advice = "Treat them like those above."
    return Cause(run[0].severity, False, findings, text, advice, run)


def _text(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    by_wording: dict[str, list[Finding]] = {}
    for finding in findings:
        by_wording.setdefault(finding.fact.summary(), []).append(finding)
    parts = []
    for wording, same in list(by_wording.items())[:_MOST_WORDINGS]:
        scope = _scope(same, snapshot)
        parts.append(f"{wording} [{scope}]" if scope else wording)
    if len(by_wording) > _MOST_WORDINGS:
        parts.append(f"and {len(by_wording) - _MOST_WORDINGS} more")
    text = "; ".join(parts)
    packages = [finding.package for finding in findings if finding.package]
    if packages and not findings[0].fact.starts_with_package:
        return f"{some_of(packages, _MOST_PACKAGES)}: {text}"
    return text


def _scope(findings: Sequence[Finding], snapshot: Snapshot, *, exact: bool = True) -> str:
    """Such as `req.txt:3, 3.13-3.14, all branches`. Cells are named only if some are not concerned."""
    cells = {cell for finding in findings for cell in finding.cells}
    if not exact:
        pythons = {cell.python for cell in cells}
        cells = {cell for cell in snapshot.matrix if cell.python in pythons}
    parts = [_places(findings, snapshot)]
    if cells and len(cells) < len(snapshot.matrix):
        parts.append(f"Python {describe(cells, snapshot.matrix)}")
    parts.append(_branches(findings, snapshot))
    return "; ".join(filter(None, parts))


def _places(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    places = []
    for finding in findings:
        if finding.file == snapshot.watch.file and finding.line:
            places.append(f"line {finding.line}")
        elif finding.file:
            places.append(f"{finding.file}:{finding.line}" if finding.line else finding.file)
    return some_of(places, _MOST_PLACES)


def _branches(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    wheres = [finding.where for finding in findings if finding.where != snapshot.where]
    tracked = {upstream.where for upstream in snapshot.upstreams}
    if len(tracked) > 1 and tracked.issubset(wheres):
        return "all branches"
    return branch_list(wheres)

"""Findings as people read them: one cause is one line, however many cells and branches it touches."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from driftbot._pins.cells import describe
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list

_DIFFERENCES = (FindingKind.CONFLICT, FindingKind.LOOSE, FindingKind.DISAGREEMENT)
_SHARED_BY_PACKAGES = (FindingKind.UNRESOLVABLE, FindingKind.STUCK)
_OF_NO_BRANCH = (FindingKind.DISAGREEMENT, FindingKind.STUCK)


class Cause(NamedTuple):
    """The findings that say the same thing of different cells and branches."""

    kind: FindingKind
    packages: str
    detail: str
    scope: str
    """Such as `3.10-3.14, all branches`."""
    first: Finding

    def __str__(self) -> str:
        text = self.detail
        if self.packages and not self.first.fact.starts_with_package:
            text = f"{self.packages}: {text}"
        return f"{text} [{self.scope}]" if self.scope else text


def causes(findings: Iterable[Finding], snapshot: Snapshot) -> list[Cause]:
    """What is stuck comes first, then what concerns the target, then the rest."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        if _is_expected(finding, snapshot):
            continue
        package = "" if finding.kind in _SHARED_BY_PACKAGES else finding.package
        groups.setdefault((finding.kind, package, finding.detail), []).append(finding)
    found = [_cause(group, snapshot) for group in groups.values()]
    return sorted(found, key=lambda cause: (cause.kind is not FindingKind.STUCK, cause.first.file is None))


def _is_expected(finding: Finding, snapshot: Snapshot) -> bool:
    """Under `repair`, sibling branches are meant to differ, and they do in hundreds of places."""
    if finding.pin is None or finding.kind not in _DIFFERENCES:
        return False
    return snapshot.rules[finding.pin].policy == "repair"


def _cause(group: Sequence[Finding], snapshot: Snapshot) -> Cause:
    first = group[0]
    branches_by_cells: dict[str, list[str]] = {}
    for finding in group:
        branches_by_cells.setdefault(describe(finding.cells, snapshot.matrix), []).append(finding.where)
    scopes = []
    for cells, wheres in branches_by_cells.items():
        branches = "" if first.kind in _OF_NO_BRANCH else _branches(wheres, snapshot)
        scopes.append(", ".join(filter(None, (cells, branches))))
    packages = ", ".join(dict.fromkeys(finding.package for finding in group))
    return Cause(first.kind, packages, first.detail, "; ".join(scopes), first)


def _branches(wheres: Sequence[str], snapshot: Snapshot) -> str:
    tracked = {upstream.where for upstream in snapshot.upstreams}
    if len(tracked) < 2 or not tracked.issubset(wheres):
        return branch_list(wheres)
    return "all branches" if tracked == set(wheres) else "all branches and the target"

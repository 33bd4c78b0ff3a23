"""What the reports share: one line for one cause, one column for branches that agree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from driftbot._pins.cells import describe
from driftbot._pins.values import describe_values
from driftbot._policy.findings import Finding
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import Tracked, branch_list


class Cause(NamedTuple):
    kind: str
    packages: str
    detail: str
    scope: str
    """Such as `3.10-3.14, all branches`."""
    first: Finding

    def __str__(self) -> str:
        subject = f"{self.packages}: " if self.packages and not self.first.fact.starts_with_package else ""
        return subject + self.detail + (f" [{self.scope}]" if self.scope else "")


def causes(findings: Iterable[Finding], snapshot: Snapshot) -> list[Cause]:
    same: dict[object, list[Finding]] = {}
    for finding in findings:
        rule = snapshot.rules[finding.pin] if finding.pin else None
        if rule and rule.policy == "repair" and finding.kind in ("conflict", "loose", "disagreement"):
            continue  # sibling branches are meant to differ, in hundreds of places
        package = "" if finding.kind in ("unresolvable", "stuck") else finding.package
        same.setdefault((finding.kind, package, finding.detail), []).append(finding)
    found = []
    for group in same.values():
        by_cells: dict[str, list[str]] = {}
        for finding in group:
            by_cells.setdefault(describe(finding.cells, snapshot.matrix), []).append(finding.where)
        first = group[0]
        unplaced = first.kind in ("disagreement", "stuck")
        scopes = (
            ", ".join(filter(None, (cells, "" if unplaced else _places(w, snapshot))))
            for cells, w in by_cells.items()
        )
        packages = ", ".join(dict.fromkeys(finding.package for finding in group))
        found.append(Cause(first.kind, packages, first.detail, "; ".join(scopes), first))
    return sorted(found, key=lambda cause: (cause.kind != "stuck", cause.first.file is None))


def _places(wheres: Sequence[str], snapshot: Snapshot) -> str:
    tracked = {upstream.where for upstream in snapshot.upstreams}
    if len(tracked) > 1 and tracked <= set(wheres):
        return "all branches" + ("" if tracked == set(wheres) else " and the target")
    return branch_list(wheres)


def pin_on(file: Tracked, package: str, snapshot: Snapshot) -> list[str]:
    """The package's values in a file, one phrase each; none if it is not listed."""
    pin = file.listing.pins.get(package)
    if pin and pin.unreadable(snapshot.matrix):
        return [pin.opaque or "a marker"]
    return describe_values(file.listing.values(package, snapshot.matrix), snapshot.matrix)


def columns(snapshot: Snapshot, packages: Sequence[str]) -> list[tuple[list[Tracked], list[list[str]]]]:
    """The tracked branches, put together where they say the same of all the packages, and what they say."""
    found: dict[object, tuple[list[Tracked], list[list[str]]]] = {}
    for upstream in snapshot.upstreams:
        said = [pin_on(upstream, package, snapshot) for package in packages]
        found.setdefault((upstream.repo, *map(tuple, said)), ([], said))[0].append(upstream)
    return list(found.values())

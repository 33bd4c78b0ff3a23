"""One watch on one base branch, as people read of it, however many pull requests it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from driftbot._policy.decisions import Decision
from driftbot._policy.severity import Rated, rate, unused_accepts
from driftbot._policy.snapshot import Snapshot
from driftbot._report.causes import Cause, causes
from driftbot._report.result import Result


@dataclass(frozen=True)
class Overview:
    """The results that share a snapshot."""

    snapshot: Snapshot
    results: Sequence[Result]
    findings: Sequence[Rated]

    @cached_property
    def decisions(self) -> list[Decision]:
        return [decision for result in self.results for decision in result.plan.decisions]

    @cached_property
    def causes(self) -> list[Cause]:
        return causes(self.findings, self.snapshot)

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(error for result in self.results for error in result.errors))

    @property
    def subject(self) -> str:
        """The watch's file, or its globs."""
        return self.snapshot.watch.file or " ".join(self.snapshot.watch.files)


def overviews(results: Sequence[Result]) -> list[Overview]:
    results_of: dict[tuple[str, str], list[Result]] = {}
    findings_of: dict[tuple[str, str], list[Rated]] = {}
    for result, findings in zip(results, rated_findings(results), strict=True):
        key = (result.plan.snapshot.watch.name, result.plan.snapshot.base)
        results_of.setdefault(key, []).append(result)
        findings_of.setdefault(key, []).extend(findings)
    return [Overview(own[0].plan.snapshot, own, findings_of[key]) for key, own in results_of.items()]


def rated_findings(results: Sequence[Result]) -> list[list[Rated]]:
    """Each result's findings, the gravest first. A watch's unused accepts go with its first result."""
    by_watch: dict[str, list[Result]] = {}
    for result in results:
        by_watch.setdefault(result.plan.snapshot.watch.name, []).append(result)
    rated = []
    for result in results:
        snapshot, findings = result.plan.snapshot, result.findings
        siblings = by_watch[snapshot.watch.name]
        # After a failed read, a finding that is missing may only have gone unseen.
        if result is siblings[0] and not any(sibling.errors for sibling in siblings):
            findings += unused_accepts(snapshot, [f for sibling in siblings for f in sibling.findings])
        own = [rate(finding, snapshot) for finding in findings]
        rated.append(sorted(own, key=lambda item: (item.accepted, item.severity.rank)))
    return rated

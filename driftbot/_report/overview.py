"""One watch on one base branch, as people read of it, however many pull requests it has."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from driftbot._policy.decisions import Decision
from driftbot._policy.severity import Rated, Severity, rate, unused_accepts
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.unused import unused_config
from driftbot._report.causes import Cause, causes, tally
from driftbot._report.next_steps import Advisor
from driftbot._report.result import Result
from driftbot._util.names import is_glob


class Overview(Struct, frozen=True, dict=True):
    """The results that share a snapshot."""

    snapshot: Snapshot
    results: Sequence[Result]
    findings: Sequence[Rated]

    @cached_property
    def decisions(self) -> list[Decision]:
        return [decision for result in self.results for decision in result.plan.decisions]

    @cached_property
    def causes(self) -> list[Cause]:
        return causes(self.findings, Advisor(self.snapshot, self.decisions))

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(error for result in self.results for error in result.errors))

    @property
    def is_at_rest(self) -> bool:
        """Whether all was read, and no edit is wanted."""
        return not self.errors and not any(result.proposal for result in self.results)

    @property
    def gravest(self) -> Severity:
        """The worst that it has to tell. A failed read or write is an error."""
        if self.errors:
            return Severity.ERROR
        listed = (cause.severity for cause in self.causes if cause.needs_a_person)
        return next(listed, Severity.NOTE)

    @property
    def unlisted(self) -> str:
        """The count of the findings that only `--all` lists; it is empty if there are none."""
        return tally([cause for cause in self.causes if not cause.needs_a_person])

    @property
    def subject(self) -> str:
        """The watch's file, or its globs."""
        return self.snapshot.watch.file or " ".join(self.snapshot.watch.files)


def overviews(results: Sequence[Result]) -> list[Overview]:
    """In the order of the config."""
    results_of: dict[tuple[str, ...], list[Result]] = {}
    findings_of: dict[tuple[str, ...], list[Rated]] = {}
    for result, findings in zip(results, rated_findings(results), strict=True):
        key = (*_watch_of(result), result.plan.snapshot.base)
        results_of.setdefault(key, []).append(result)
        findings_of.setdefault(key, []).extend(findings)
    return [Overview(own[0].plan.snapshot, own, findings_of[key]) for key, own in results_of.items()]


def _watch_of(result: Result) -> tuple[str, str]:
    """A name alone will not do, since each installed repository has a config of its own."""
    watch = result.plan.snapshot.watch
    return watch.repo.url, watch.name


def rated_findings(results: Sequence[Result]) -> list[list[Rated]]:
    """Each result's findings, the gravest first. Those about a watch's config go with its first result."""
    by_watch: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        by_watch.setdefault(_watch_of(result), []).append(result)
    rated = []
    for result in results:
        snapshot, findings = result.plan.snapshot, result.findings
        siblings = by_watch[_watch_of(result)]
        if result is siblings[0] and _saw_everything(siblings):
            findings += unused_config([sibling.plan.snapshot for sibling in siblings])
            findings += unused_accepts(
                snapshot, [*findings, *(f for other in siblings[1:] for f in other.findings)]
            )
        own = [rate(finding, snapshot) for finding in findings]
        rated.append(sorted(own, key=lambda item: (item.accepted, item.severity.rank)))
    return rated


def _saw_everything(results: Sequence[Result]) -> bool:
    """After a failed read, or on a checkout of one of several bases, a finding may only have gone unseen."""
    named = {base for base in results[0].plan.snapshot.watch.base_globs if not is_glob(base)}
    seen = {result.plan.snapshot.base for result in results}
    return named <= seen and not any(result.errors for result in results)

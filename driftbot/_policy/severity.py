"""How much a finding matters, and whether the config has accepted it."""

from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from fnmatch import fnmatchcase

from msgspec import Struct

from driftbot._config.schema import Accept
from driftbot._policy.findings import Finding, FindingKind, Unreadable
from driftbot._policy.rule import Rule
from driftbot._policy.rule_book import canonical_key
from driftbot._policy.snapshot import Snapshot
from driftbot._util.fact import Fact


class Severity(StrEnum):
    """From the gravest to the mildest. The words are part of the JSON format."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """The gravest has 0."""
        return list(Severity).index(self)


_USUAL_SEVERITY = {
    FindingKind.MARKER_OVERLAP: Severity.ERROR,
    FindingKind.REQUIRES_PYTHON: Severity.ERROR,
    FindingKind.NO_RELEASE: Severity.ERROR,
    FindingKind.UNRESOLVABLE: Severity.ERROR,
    FindingKind.CLASH: Severity.ERROR,
    FindingKind.BROKEN_BY_RELEASE: Severity.ERROR,
    FindingKind.NO_WHEEL: Severity.WARNING,
    FindingKind.YANKED: Severity.WARNING,
    FindingKind.STUCK: Severity.WARNING,
    FindingKind.CONFLICT: Severity.WARNING,
    FindingKind.UNQUOTED: Severity.WARNING,
    FindingKind.UNUSED: Severity.WARNING,
    FindingKind.UNREAD_INCLUDE: Severity.WARNING,
    FindingKind.DRIFTED_COPY: Severity.WARNING,
    FindingKind.LIFTABLE: Severity.WARNING,
    FindingKind.STALE_LOCK: Severity.WARNING,
    FindingKind.LEFT_BEHIND: Severity.WARNING,
}
"""Any other kind is a note."""

FAIL_ON_CHOICES = (Severity.ERROR.value, Severity.WARNING.value, *(kind.value for kind in FindingKind))


class Rated(Struct, frozen=True):
    """A finding with its severity."""

    finding: Finding
    severity: Severity
    accepted_because: str | None = None
    """The reason in the entry of `[[watch.accept]]` that covers it."""

    @property
    def accepted(self) -> bool:
        return self.accepted_because is not None

    @property
    def needs_a_person(self) -> bool:
        """Whether reports list it unasked."""
        return self.severity is not Severity.NOTE and not self.accepted


class UnusedAccept(Fact, frozen=True):
    """An entry of `[[watch.accept]]` matches no finding."""

    kind: str


def rate(finding: Finding, snapshot: Snapshot) -> Rated:
    """The snapshot is that of the finding's watch."""
    rule = snapshot.rules.get(finding.pin) if finding.pin else None
    reasons = (entry.reason for entry in snapshot.watch.accept if _covers(entry, finding))
    return Rated(finding, _severity(finding, rule), next(reasons, None))


def _severity(finding: Finding, rule: Rule | None) -> Severity:
    if finding.fact.fails_install:
        return Severity.ERROR
    if rule and finding.kind is FindingKind.OVERRIDDEN and rule.kept_by_config:
        return Severity.ERROR
    if isinstance(finding.fact, Unreadable) and finding.fact.has_comments:
        return Severity.WARNING
    return _USUAL_SEVERITY.get(finding.kind, Severity.NOTE)


def _covers(entry: Accept, finding: Finding) -> bool:
    return entry.kind == finding.kind and fnmatchcase(finding.package, canonical_key(entry.package))


def unused_accepts(snapshot: Snapshot, findings: Collection[Finding]) -> Iterator[Finding]:
    """`findings` are all that the watch has, on all its base branches."""
    for entry in snapshot.watch.accept:
        if not any(_covers(entry, finding) for finding in findings):
            package = canonical_key(entry.package)
            yield Finding(FindingKind.UNUSED_ACCEPT, package, snapshot.where, (), UnusedAccept(entry.kind))


def fails(findings: Iterable[Rated], fail_on: Collection[str]) -> bool:
    """Whether `--fail-on` names a finding's kind, its severity or a milder one."""
    severities = {severity for severity in Severity if severity in fail_on}
    if Severity.WARNING in severities:
        severities.add(Severity.ERROR)
    unaccepted = (rated for rated in findings if not rated.accepted)
    return any(rated.severity in severities or rated.finding.kind in fail_on for rated in unaccepted)

"""Findings as people read them: one cause is one item, however many cells, branches and places it touches."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.severity import Rated, Severity
from driftbot._policy.snapshot import Snapshot
from driftbot._report import sentences
from driftbot._report.next_steps import Advisor, Mender
from driftbot._report.scope import branches_of, scope_of
from driftbot._util.words import counted, listed, some_of

FOR_UPSTREAM = "Have these mended in upstream's own file, or add a `[[watch.accept]]` for each known one."
_MOST_WORDINGS = 3
_MOST_PACKAGES = 12
_MOST_OF_A_KIND = 5
_MOST_UPSTREAM = 2


class Cause(Struct, frozen=True):
    """The findings of one kind about one package. It can also be a fold, which stands for several causes."""

    severity: Severity
    mender: Mender
    findings: Sequence[Finding]
    """Those in the target come first."""
    text: str
    next: str | None
    """It is None for a fold that asks nothing of the reader."""
    accepted_because: str | None = None
    folded: Sequence["Cause"] = ()

    @property
    def kind(self) -> FindingKind:
        return self.findings[0].kind

    @property
    def accepted(self) -> bool:
        return self.accepted_because is not None

    @property
    def advice(self) -> str | None:
        """The line that stands below it."""
        if self.accepted:
            return f"Reason: {self.accepted_because}"
        return f"Next: {self.next}" if self.next else None

    @property
    def label(self) -> str:
        return "accepted" if self.accepted else self.severity

    @property
    def needs_a_person(self) -> bool:
        return self.severity is not Severity.NOTE and not self.accepted


def causes(findings: Sequence[Rated], advisor: Advisor) -> list[Cause]:
    """The gravest come first, and among equals, those that only the reader can mend."""
    groups: dict[object, list[Rated]] = {}
    for rated in sorted(_without_echoes(findings), key=lambda rated: _urgency(rated, advisor)):
        key = rated.finding.kind, _subject(rated.finding), rated.severity, rated.accepted
        groups.setdefault(key, []).append(rated)
    return [_cause(group, advisor) for group in groups.values()]


def _without_echoes(findings: Sequence[Rated]) -> list[Rated]:
    """Lines that contradict each other also admit no release, which says nothing more."""

    def spots(finding: Finding) -> set[object]:
        return {(finding.package, finding.where, finding.file, cell) for cell in finding.cells}

    overlapping: set[object] = set()
    for rated in findings:
        if rated.finding.kind is FindingKind.MARKER_OVERLAP and not rated.accepted:
            overlapping |= spots(rated.finding)
    return [
        rated
        for rated in findings
        if rated.finding.kind is not FindingKind.NO_RELEASE or spots(rated.finding) - overlapping
    ]


def _subject(finding: Finding) -> object:
    """What findings of one kind have in common if they have one cause."""
    if finding.fact.parties:
        return finding.fact.parties
    if finding.kind is FindingKind.STUCK or not finding.package:
        return sentences.summary(finding.fact)
    return finding.package


def _urgency(rated: Rated, advisor: Advisor) -> tuple[bool, int, Mender, bool]:
    is_stuck = rated.finding.kind is FindingKind.STUCK
    return rated.accepted, rated.severity.rank, advisor.mender(rated.finding), not is_stuck


def _cause(group: Sequence[Rated], advisor: Advisor) -> Cause:
    first, findings = group[0], [rated.finding for rated in group]
    return Cause(
        severity=first.severity,
        mender=advisor.mender(first.finding),
        findings=findings,
        text=_text(findings, advisor.snapshot),
        next=advisor.next_step(first.finding),
        accepted_because=first.accepted_because,
    )


def to_list(found: Sequence[Cause], snapshot: Snapshot, *, everything: bool) -> list[Cause]:
    """What a report lists: everything, or else what needs a person, with long runs of one kind folded."""
    if everything:
        return list(found)
    runs: dict[object, list[Cause]] = {}
    for cause in found:
        if cause.needs_a_person:
            runs.setdefault((cause.severity, cause.kind, cause.mender), []).append(cause)
    upstreams = [cause for cause in found if cause.needs_a_person and cause.mender is Mender.UPSTREAM]
    shown = []
    # What is less this reader's business gets less room.
    for run in runs.values():
        mender = run[0].mender
        if mender is Mender.READER and len(run) > _MOST_OF_A_KIND + 2:
            shown += [*run[:_MOST_OF_A_KIND], _fold(run[_MOST_OF_A_KIND:], snapshot)]
        elif mender is Mender.READER or (mender is Mender.UPSTREAM and len(upstreams) <= _MOST_UPSTREAM):
            shown += run
        else:
            shown.append(_fold(run, snapshot))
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
    advice: str | None
    match run[0].mender:
        case Mender.READER:
            text, advice = f"{len(run)} more: {names}", "Treat them like those above."
        case Mender.UPSTREAM:
            text = f"{names} [{scope_of(findings, snapshot, whole_pythons=True)}]"
            advice = FOR_UPSTREAM
        case Mender.NOBODY:
            branches = branches_of([finding for finding in findings if not finding.is_mended], snapshot)
            text, advice = f"{names} (different on purpose) [{branches or 'the source'}]", None
        case Mender.PLAN:
            text, advice = f"{names} (ended by the plan's own edits)", None
    return Cause(run[0].severity, run[0].mender, findings, text, advice, folded=run)


def _text(findings: Sequence[Finding], snapshot: Snapshot) -> str:
    by_wording: dict[str, list[Finding]] = {}
    # The resolver explains one file's conflict a little differently for each Python, and the last will do.
    explained = {(finding.where, finding.file): finding for finding in findings}
    for finding in findings:
        told = explained[finding.where, finding.file] if finding.fact.parties else finding
        by_wording.setdefault(sentences.summary(told.fact), []).append(finding)
    parts = []
    for wording, same in list(by_wording.items())[:_MOST_WORDINGS]:
        scope = scope_of(same, snapshot)
        parts.append(f"{wording} [{scope}]" if scope else wording)
    if len(by_wording) > _MOST_WORDINGS:
        parts.append(f"and {len(by_wording) - _MOST_WORDINGS} more")
    first = findings[0]
    text = "; ".join(parts)
    packages = [finding.package for finding in findings if finding.package]
    if packages and not sentences.summary(first.fact).startswith(first.package):
        text = f"{some_of(packages, _MOST_PACKAGES)}: {text}"
    # What is lost when a pin has no effect, only its reason tells.
    rule = snapshot.rules.get(first.pin) if first.pin else None
    if first.kind is FindingKind.OVERRIDDEN and rule and rule.reason:
        text += f" (reason for the pin: {rule.reason})"
    return text

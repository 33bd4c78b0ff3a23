"""A finding's `next`: one sentence that says what to do about it."""

from collections.abc import Iterable
from enum import IntEnum

from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.differences import Difference
from driftbot._policy.findings import Finding, FindingKind
from driftbot._policy.snapshot import Snapshot
from driftbot._report import sentences
from driftbot._util.words import capitalised, listed

_USUAL_ADVICE = {
    FindingKind.CONFLICT: "bring the versions of {package} together, or add a `[[watch.accept]]` for this",
    FindingKind.OVERRIDDEN: "install {package} again after upstream's file, or have upstream change its pin",
    FindingKind.LOOSE: "have {package} follow upstream if both should get the same version",
    FindingKind.DISAGREEMENT: "set `source` to the branch that counts if {package} should follow one",
    FindingKind.MARKER_GAP: "add a line for {package} that covers {pythons}, or widen a marker",
    FindingKind.MARKER_OVERLAP: "narrow the markers of {package} so that only one line holds for {pythons}",
    FindingKind.STUCK: "settle this by hand, since driftbot changes nothing there until then",
    FindingKind.NO_WHEEL: "move {package} to a release with a wheel for {pythons}",
    FindingKind.REQUIRES_PYTHON: "add a line for {pythons} with a release of {package} that runs there",
    FindingKind.YANKED: "move {package} to a release that is not yanked",
    FindingKind.NO_RELEASE: "correct the name or version of {package}, or name its index in install_check",
    FindingKind.UNRESOLVABLE: "change one of these pins so that they can be installed together",
    FindingKind.CLASH: "change {package} or the pin that it clashes with, so that both fit one environment",
    FindingKind.INSTALLABLE_AGAIN: "take these cells out of install_check.exclude if you test them",
    FindingKind.INDEX_OPTION: "add that index to install_check.extra_index_urls to have its packages checked",
    FindingKind.HELD_ELSEWHERE: "move what holds {package} down; the trial then opens by itself",
    FindingKind.UNQUOTED: "put the requirement for {package} in quotes",
    FindingKind.UNREAD_INCLUDE: "check the included file by hand, or keep a copy of it in the repository",
    FindingKind.UPSTREAM_REMOVED: "remove {package} if only upstream needed it, or set its policy to keep",
    FindingKind.UNREADABLE: "mend {file}, or exclude it if it holds no pins",
    FindingKind.DRIFTED_COPY: "give {package} the version that its source has, or correct the comment",
    FindingKind.INCONSISTENT: (
        'give {package} one version where its places share an environment; `policy = "align"` keeps it so'
    ),
    FindingKind.LIFTABLE: "lift the pin of {package} and run the tests",
    FindingKind.BROKEN_BY_RELEASE: "cap {package}, or mend the job",
    FindingKind.SUSPECTS: "read the job's log",
    FindingKind.STALE_LOCK: "renew the lock after the edit",
    FindingKind.UNUSED: "correct it or delete it",
    FindingKind.LEFT_BEHIND: "run `driftbot apply`, or write `# driftbot: ignore` if it is to differ",
    FindingKind.LOW_FLOOR: "raise the floor of {package} to the project's own",
    FindingKind.UNUSED_ACCEPT: "delete this entry from [[watch.accept]]",
}
_OF_A_FILE = (
    FindingKind.MARKER_GAP,
    FindingKind.MARKER_OVERLAP,
    FindingKind.NO_WHEEL,
    FindingKind.REQUIRES_PYTHON,
    FindingKind.YANKED,
    FindingKind.NO_RELEASE,
    FindingKind.UNRESOLVABLE,
)
"""The kinds that a tracked branch's own file can have."""


class Mender(IntEnum):
    """Who can mend what was found. Reports go in this order."""

    READER = 0
    UPSTREAM = 1
    """The fault is in a tracked branch's own file, so no edit of the target can mend it."""
    NOBODY = 2
    """The pin's policy has it differ from that branch."""
    PLAN = 3
    """One of the plan's own edits mends it."""


def next_step(finding: Finding) -> str:
    """What to do, where no plan is known."""
    return _sentence(_advice(finding))


class Advisor:
    """Says what to do about findings, in the light of what the plan does already."""

    def __init__(self, snapshot: Snapshot, decisions: Iterable[Decision]) -> None:
        self.snapshot = snapshot
        self._decisions = {decision.pin: decision for decision in decisions}

    def mender(self, finding: Finding) -> Mender:
        if is_in_a_source(finding) and finding.where != self.snapshot.where:
            return Mender.UPSTREAM
        decision = self._decision(finding)
        if finding.is_mended or (decision and self._repairs(decision, finding)):
            return Mender.PLAN
        return Mender.NOBODY if self._why_it_differs(finding) else Mender.READER

    def next_step(self, finding: Finding) -> str:
        mender, decision = self.mender(finding), self._decision(finding)
        if mender is Mender.PLAN:
            return f"Merge the pull request or run `driftbot apply`: its edit of {finding.package} ends this."
        if mender is Mender.UPSTREAM:
            return _sentence(f"upstream, {_advice(finding)}")
        if mender is Mender.NOBODY:
            why = self._why_it_differs(finding)
            return f"Add a `[[watch.accept]]` if the two may differ: {finding.package} {why}."
        if decision and decision.reason is Reason.GENERATED and finding.kind is FindingKind.CONFLICT:
            return (
                f"Change {finding.package} in what {finding.file} is generated from, and generate it again."
            )
        is_stuck = finding.kind is FindingKind.STUCK and not sentences.advice(finding.fact)
        if is_stuck and decision and decision.reason is Reason.UNKNOWN:
            return f"Correct the condition of {finding.package}, or lift the pin by hand."
        return next_step(finding)

    def _decision(self, finding: Finding) -> Decision | None:
        return self._decisions.get(finding.pin) if finding.pin else None

    def _why_it_differs(self, finding: Finding) -> str | None:
        """Why the config means a pin to conflict with a tracked branch, if it does."""
        decision = self._decision(finding)
        is_a_difference = finding.kind is FindingKind.CONFLICT and isinstance(finding.fact, Difference)
        if not (is_a_difference and decision):
            return None
        rule = self.snapshot.rules[decision.pin]
        if rule.policy == "repair":
            return "changes only where it cannot be installed"
        if decision.reason is Reason.WAITING:
            return "is held until its condition is met"
        followed = rule.sources if rule.policy in ("follow", "mirror") else ()
        if followed and all(source.where != finding.where for source in followed):
            return f"follows {listed([source.name for source in followed])}"
        return None

    def _repairs(self, decision: Decision, finding: Finding) -> bool:
        """Only a repair is chosen because it installs. After another edit, the fault may well be back."""
        if decision.reason is not Reason.REPAIRED or finding.kind not in _OF_A_FILE:
            return False
        matrix = self.snapshot.matrix
        before, after = decision.pin.values(matrix), decision.values_after(matrix)
        return all(before.get(cell) != after.get(cell) for cell in finding.cells)


def is_in_a_source(finding: Finding) -> bool:
    """Whether it is a fault of one file, and that file is not the target."""
    return finding.file is None and finding.kind in _OF_A_FILE


def _advice(finding: Finding) -> str:
    return sentences.advice(finding.fact) or _usual_advice(finding)


def _sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def _usual_advice(finding: Finding) -> str:
    pythons = ", ".join(dict.fromkeys(cell.python for cell in finding.cells))
    return _USUAL_ADVICE[finding.kind].format(
        package=finding.package or "the package",
        file=finding.file or "the file",
        pythons=f"Python {pythons}" if pythons else "the tested Pythons",
    )

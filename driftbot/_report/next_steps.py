"""A finding's `next`: one sentence that says what to do about it."""

from driftbot._policy.differences import Difference
from driftbot._policy.findings import Finding, FindingKind

_USUAL_ADVICE = {
    FindingKind.CONFLICT: "bring the versions of {package} together, or accept that they differ",
    FindingKind.OVERRIDDEN: "install this file last, or change {package} upstream",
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
    FindingKind.UNREAD_INCLUDE: "check the included file by hand, or keep a copy of it in the repository",
    FindingKind.UPSTREAM_REMOVED: "remove {package} if only upstream needed it, or set its policy to keep",
    FindingKind.UNREADABLE: "mend {file}, or exclude it if it holds no pins",
    FindingKind.DRIFTED_COPY: "give {package} the version that its source has, or correct the comment",
    FindingKind.INCONSISTENT: "give {package} one version wherever its places share an environment",
    FindingKind.LIFTABLE: "lift the pin of {package} and run the tests",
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


def next_step(finding: Finding) -> str:
    advice = finding.fact.advice() or _advice_on_difference(finding) or _usual_advice(finding)
    if is_upstreams(finding):
        return f"Upstream, {advice}."
    return f"{advice[0].upper()}{advice[1:]}."


def is_upstreams(finding: Finding) -> bool:
    """Whether the fault is in a tracked branch's own file, so that no edit of the target can mend it."""
    return finding.file is None and finding.kind in _OF_A_FILE


def _advice_on_difference(finding: Finding) -> str | None:
    fact, package = finding.fact, finding.package
    if not isinstance(fact, Difference):
        return None
    if finding.kind is FindingKind.OVERRIDDEN:
        return f"install {package} again after upstream's file, or have upstream move on from {fact.theirs}"
    if finding.kind is FindingKind.CONFLICT:
        return f"move {package} to {fact.theirs}, or accept the finding if the two may differ"
    return f"have {package} follow upstream if you want {fact.theirs} here too"


def _usual_advice(finding: Finding) -> str:
    pythons = ", ".join(dict.fromkeys(cell.python for cell in finding.cells))
    return _USUAL_ADVICE[finding.kind].format(
        package=finding.package or "the package",
        file=finding.file or "the file",
        pythons=f"Python {pythons}" if pythons else "the tested Pythons",
    )

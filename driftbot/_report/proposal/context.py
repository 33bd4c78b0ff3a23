"""What a pull request leaves alone: the other pins, and the findings that it does not address."""

from collections.abc import Iterator

from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.severity import rate
from driftbot._report import sentences
from driftbot._report.causes import causes, tally
from driftbot._report.markdown import finding_item
from driftbot._report.markup import code, folded, prose
from driftbot._report.next_steps import Advisor
from driftbot._report.pins import alike
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._util.words import counted, some_of

_ROUTINE = {
    Reason.NOT_MANAGED: "Not managed by driftbot",
    Reason.IN_SYNC: "In sync",
    Reason.INSTALLABLE: "Installable as they are",
}


def kept_pins(plan: Plan) -> Iterator[str]:
    kept = [decision for decision in plan.decisions if not decision.edit]
    if not kept:
        return
    explained = [
        f"{code(first.package)} ({first.reason}): {prose(sentences.describe(first.detail))}"
        for first, *_ in alike(kept)
        if first.reason not in _ROUTINE
    ]
    lines = [bullets(explained)] if explained else []
    for reason, words in _ROUTINE.items():
        packages = dict.fromkeys(decision.package for decision in kept if decision.reason is reason)
        if reason is Reason.NOT_MANAGED and packages and plan.snapshot.watch.auto:
            files = [code(decision.file) for decision in kept if decision.reason is reason]
            lines.append(f"- No evidence for a change in {some_of(files, MOST_ITEMS)}")
        elif len(packages) > MOST_ITEMS:
            lines.append(f"- {words}: {counted(len(packages), 'package')}")
        elif packages:
            lines.append(f"- {words}: {', '.join(map(code, packages))}")
    yield folded(f"Left alone: {counted(len(kept), 'pin')}", ["\n".join(lines)])


def other_findings(plan: Plan) -> Iterator[str]:
    edited = {decision.pin for decision in plan.edited}
    own = []
    for finding in plan.findings:
        # What is wrong only in a tracked branch's own file is for the dashboard, not for this reviewer.
        concerns_target = finding.file or finding.where == plan.snapshot.where
        if concerns_target and finding.pin not in edited:
            own.append(rate(finding, plan.snapshot))
    found = causes(own, Advisor(plan.snapshot, plan.decisions))
    if urgent := [cause for cause in found if cause.needs_a_person]:
        yield folded(f"Not addressed here: {tally(found)}", [bullets(list(map(finding_item, urgent)))])

"""What a pull request leaves alone: the other pins, and the findings that it does not address."""

from collections.abc import Iterator

from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._report.causes import causes
from driftbot._report.markup import code, prose
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._util.words import counted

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
        f"{code(decision.package)} ({decision.reason}): {prose(decision.detail)}"
        for decision in kept
        if decision.reason not in _ROUTINE
    ]
    lines = [bullets(explained)] if explained else []
    for reason, words in _ROUTINE.items():
        names = [code(decision.package) for decision in kept if decision.reason is reason]
        if len(names) > MOST_ITEMS:
            lines.append(f"- {words}: {counted(len(names), 'package')}")
        elif names:
            lines.append(f"- {words}: {', '.join(names)}")
    yield "\n".join(("### Left as they are", "", *lines))


def other_findings(plan: Plan) -> Iterator[str]:
    edited = {decision.package for decision in plan.edited}
    own = []
    for finding in plan.findings:
        # What is wrong only in a tracked branch's own file is for the dashboard, not for this reviewer.
        concerns_target = finding.file or finding.where == plan.snapshot.where
        if concerns_target and finding.package not in edited:
            own.append(finding)
    if found := causes(own, plan.snapshot):
        items = bullets([f"**{cause.kind}** {prose(str(cause))}" for cause in found])
        summary = f"{counted(len(found), 'finding')} that this does not address"
        yield f"<details><summary>{summary}</summary>\n\n{items}\n\n</details>"

"""Edits of workflow files, which GitHub takes only with a permission of their own. No I/O."""

from driftbot._policy.changes import changes_of
from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.findings import stuck
from driftbot._policy.holdups import Holdup
from driftbot._policy.locks import changed_locks
from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._util.errors import WriteError
from driftbot._util.records import replace

_WHY = Holdup.NO_WORKFLOWS_PERMISSION


class NeedsWorkflows(WriteError):
    """GitHub refuses the plan's edit of a workflow file. Nothing that people can see has been written."""

    def __init__(self) -> None:
        super().__init__(sentences.describe(_WHY))


def is_workflow(path: str) -> bool:
    return path.startswith(".github/workflows/")


def edits_workflows(plan: Plan) -> bool:
    return any(is_workflow(change.path) for change in plan.changes)


def without_workflows(plan: Plan) -> Plan:
    """The plan with the edits of workflow files held back, and a `stuck` finding for each."""
    decisions: list[Decision] = []
    findings = list(plan.findings)
    for decision in plan.decisions:
        # A trial goes whole or not at all: with the cap still in a workflow, green checks prove nothing.
        if decision.edit and (is_workflow(decision.file) or plan.needs_ci):
            findings.append(stuck(decision.pin, plan.snapshot.where, _WHY))
            decision = decision.held(Reason.UNSUPPORTED, _WHY)
        decisions.append(decision)
    if not any(decision.edit for decision in decisions):
        plan = replace(plan, locks=(), stale_locks=())
    changes = (*changes_of(decisions), *changed_locks(plan.locks))
    return replace(plan, decisions=decisions, findings=findings, changes=changes)

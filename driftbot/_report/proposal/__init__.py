"""The words of a pull request: its title, its body and its commit's message."""

from datetime import UTC, datetime

from driftbot._policy.plan import Plan
from driftbot._report.proposal.body import body_of
from driftbot._report.proposal.message import message_of
from driftbot._report.proposal.title import title_of
from driftbot._report.result import Proposal


def propose(plan: Plan, server_url: str) -> Proposal | None:
    """The pull request that makes the plan's changes, if it has any."""
    if not plan.changes:
        return None
    title = title_of(plan)
    body = body_of(plan, server_url, datetime.now(UTC).date())
    return Proposal(plan.branch, title, body, message_of(plan, title))

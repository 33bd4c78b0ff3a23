"""The message of a pull request's commit."""

from driftbot._policy.plan import Plan
from driftbot._report.markup import plain
from driftbot._report.proposal.length import bullets


def message_of(plan: Plan, title: str) -> str:
    reasons = bullets([plain(f"{decision.package}: {decision.detail}") for decision in plan.edited])
    trailers = [f"Upstream-Commit: {plain(str(source.origin))}" for source in plan.sources]
    trailers.append(f"Driftbot-Watch: {plan.snapshot.watch.name}")
    return "\n\n".join((title, reasons, "\n".join(trailers)))

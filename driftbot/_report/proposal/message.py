"""The message of a pull request's commit."""

from driftbot._policy.plan import Plan
from driftbot._report import sentences
from driftbot._report.markup import plain
from driftbot._report.names import places_of
from driftbot._report.pins import alike
from driftbot._report.proposal.length import bullets


def message_of(plan: Plan, title: str) -> str:
    reasons = []
    for group in alike(plan.edited):
        reason = f"{group[0].package}: {sentences.describe(group[0].detail)}"
        places = places_of(group, plan.snapshot)
        reasons.append(plain(f"{reason} ({places})" if places else reason))
    upstreams = [source for source in plan.sources if not source.same_repo]
    trailers = [f"Upstream-Commit: {plain(str(source.origin))}" for source in upstreams]
    trailers.append(f"Driftbot-Watch: {plan.snapshot.watch.name}")
    return "\n\n".join((title, bullets(reasons), "\n".join(trailers)))

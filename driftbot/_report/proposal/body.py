"""A pull request's body, put together under its four headings."""

from datetime import date

from driftbot._policy.plan import Plan
from driftbot._report.markup import folded
from driftbot._report.proposal.cautions import cautions
from driftbot._report.proposal.checks import method, result
from driftbot._report.proposal.context import kept_pins, other_findings
from driftbot._report.proposal.details import details
from driftbot._report.proposal.edits import by_package
from driftbot._report.proposal.footer import footer
from driftbot._report.proposal.length import BODY_CHARACTERS, cut_to, length_of
from driftbot._report.proposal.locks import commands_to_run, what_moved
from driftbot._report.proposal.why import opening

_A_PART = BODY_CHARACTERS // 4
_MOST_DETAILS = 400
"""More than these could never fit, so they are not worked out."""


def body_of(plan: Plan, server_url: str, today: date) -> str:
    """What a reviewer must read stands open. The evidence and the method are folded away."""
    if plan.hold:
        from driftbot._report.proposal.hold import hold_body

        return "\n\n".join(cut_to(hold_body(plan, plan.hold), BODY_CHARACTERS))
    snapshot = plan.snapshot
    settings = snapshot.watch.pull_request
    headings = settings.headings

    why = [f"## {headings.why}", *opening(plan, server_url, today), *what_moved(plan), *cautions(plan)]
    start = [*cut_to(list(commands_to_run(plan)), _A_PART // 2), *cut_to(why, _A_PART)]
    if settings.issue:
        start.append(f"Related: {settings.issue}")

    context = cut_to([*kept_pins(plan), *other_findings(plan)], _A_PART)
    how = folded("What was compared", cut_to(list(method(plan)), _A_PART))
    end = [
        *context,
        f"## {headings.method}",
        how,
        f"## {headings.result}",
        result(plan),
        *footer(plan, today),
    ]

    evidence = [details(snapshot, group, server_url) for group in by_package(plan.edited)[:_MOST_DETAILS]]
    evidence = cut_to(evidence, BODY_CHARACTERS - length_of([*start, *end]))
    middle = [f"## {headings.details}", folded("Each change, with its evidence", evidence)]

    return "\n\n".join((*start, *middle, *end))

"""A pull request's body, put together under its four headings."""

from driftbot._policy.plan import Plan
from driftbot._report.proposal.checks import method, result
from driftbot._report.proposal.context import kept_pins, other_findings
from driftbot._report.proposal.details import details
from driftbot._report.proposal.length import BODY_CHARACTERS, bullets, cut_to, length_of
from driftbot._report.proposal.why import why

_MOST_DETAILS = 200
"""More than these could never fit, so they are not worked out."""
_FOOTER = (
    "<sub>Close this pull request to refuse these changes: driftbot will not offer them again. "
    "Push a commit to it, and driftbot leaves it to you. Otherwise updates rewrite the title and this "
    "text, so put notes in a comment.</sub>"
)


def body_of(plan: Plan, server_url: str) -> str:
    snapshot = plan.snapshot
    settings = snapshot.watch.pull_request
    headings = settings.headings

    reasons = [why(snapshot, decision, server_url) for decision in plan.edited]
    opening = [f"## {headings.why}", bullets(reasons)]
    if settings.issue:
        opening.append(f"Related: {settings.issue}")
    opening = cut_to(opening, BODY_CHARACTERS // 4)

    closing = [f"## {headings.method}", *method(plan), f"## {headings.result}", result(plan), _FOOTER]
    closing = cut_to(closing, BODY_CHARACTERS // 2)

    middle = [f"## {headings.details}"]
    middle += [details(snapshot, decision, server_url) for decision in plan.edited[:_MOST_DETAILS]]
    middle += [*kept_pins(plan), *other_findings(plan)]
    middle = cut_to(middle, BODY_CHARACTERS - length_of(opening) - length_of(closing))

    return "\n\n".join((*opening, *middle, *closing))

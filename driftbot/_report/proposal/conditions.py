"""What a pull request says of a pin's `until`."""

from datetime import date

from driftbot._policy.tracked import branch_list
from driftbot._policy.until import UntilStatus
from driftbot._report import sentences
from driftbot._report.markup import code, prose, pull_link, table
from driftbot._util.words import counted, listed


def what_happened(status: UntilStatus, server_url: str) -> str:
    """Why a condition is met, as a clause."""
    facts = [prose(sentences.describe(item.why)) for item in status.evidence if not item.branch]
    if status.by_branch():
        facts.insert(0, f"{_fix(status, server_url)} is now on {_asked(status)}")
    return listed(facts)


def what_is_awaited(status: UntilStatus, server_url: str) -> str:
    """A clause that can follow "once"."""
    needs = [prose(sentences.describe(condition)) for condition in status.awaited]
    if status.by_branch():
        needs.insert(0, f"{_fix(status, server_url)} is on {_asked(status)}")
    return listed(needs)


def how_long(since: date, today: date) -> str:
    days = (today - since).days
    if days < 1:
        return "less than a day"
    return counted(days, "day") if days < 100 else counted(days * 12 // 365, "month")


def evidence_table(status: UntilStatus) -> str | None:
    rows = [
        (code(branch_list(wheres)), str(answer), prose(why))
        for (answer, why), wheres in sentences.branches_by_evidence(status).items()
    ]
    return table(("Branch", "Has the fix", "Evidence"), rows) if rows else None


def _fix(status: UntilStatus, server_url: str) -> str:
    pulls = listed([pull_link(pull, server_url) for pull in status.fixes])
    return f"the fix ({pulls})" if pulls else "the fix"


def _asked(status: UntilStatus) -> str:
    if status.asks_every_branch:
        return "every tracked branch"
    return listed([code(where) for where in status.by_branch()])

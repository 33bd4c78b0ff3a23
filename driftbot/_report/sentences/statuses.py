"""The words for how an `until` stands."""

from driftbot._policy.until import Answer, UntilStatus
from driftbot._report.sentences.dispatch import describe
from driftbot._util.words import counted


def progress(status: UntilStatus) -> str:
    """All the evidence in one line."""
    parts = [describe(item.why) for item in status.evidence if not item.branch]
    if answers := list(status.by_branch().values()):
        parts.insert(0, f"fix on {answers.count(Answer.YES)} of {counted(len(answers), 'branch')}")
    return "; ".join(parts)


def branches_by_evidence(status: UntilStatus) -> dict[tuple[Answer, str], list[str]]:
    """The branches that gave each answer for the same reason."""
    branches: dict[tuple[Answer, str], list[str]] = {}
    for item in status.evidence:
        if item.branch and item.counts:
            branches.setdefault((item.answer, describe(item.why)), []).append(item.branch)
    return branches

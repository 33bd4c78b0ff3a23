"""The Markdown report, which is also the step summary and the dashboard's text."""

from collections.abc import Iterator, Sequence

from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.tracked import branch_list
from driftbot._report.causes import causes
from driftbot._report.columns import pin_on, upstream_columns
from driftbot._report.markup import block, code, file_url, link, prose, table
from driftbot._report.proposal.conditions import evidence_table
from driftbot._report.result import Result
from driftbot._util.safe_text import redact


def render(results: Sequence[Result], *, done: bool) -> str:
    parts: list[str] = []
    for result in results:
        parts += standing(result)
        parts += _ending(result, done)
    return "\n\n".join(parts) + "\n"


def standing(result: Result) -> Iterator[str]:
    """How the pins stand, the most urgent first."""
    snapshot, decisions = result.plan.snapshot, result.plan.decisions
    url = file_url(snapshot.targets[0]) if snapshot.targets else None
    yield f"## {code(snapshot.watch.name)}: {link(code(snapshot.watch.file), url)} on {code(snapshot.where)}"
    for error in result.errors:
        yield f"> **Error:** {prose(error)}"
    if found := causes(result.findings, snapshot):
        yield "### Findings"
        yield "\n".join(f"- **{cause.kind}** {prose(str(cause))}" for cause in found)
    if decisions:
        yield "### Pins"
        yield _pins_table(result.plan)
    for decision in decisions:
        if status := snapshot.status(decision.pin):
            yield f"{code(decision.package)}: {prose(status.progress)}"
            if evidence := evidence_table(status):
                yield evidence


def _pins_table(plan: Plan) -> str:
    snapshot = plan.snapshot
    columns = upstream_columns(snapshot, [decision.package for decision in plan.decisions])
    headers = []
    for column in columns:
        names = branch_list(map(snapshot.label, column.branches))
        headers.append(link(code(names), file_url(column.branches[0])))
    rows = []
    for index, decision in enumerate(plan.decisions):
        action = f"**{decision.action}**" if decision.edit else decision.action
        here = _values(pin_on(decision.target, decision.package, snapshot))
        there = [_values(column.rows[index]) for column in columns]
        why = "" if decision.reason is Reason.NOT_MANAGED else prose(decision.detail)
        rows.append((code(decision.package), f"{action} ({decision.reason})", here, *there, why))
    return table(("Package", "Decision", "Here", *headers, "Why"), rows)


def _values(phrases: Sequence[str]) -> str:
    return "<br>".join(map(prose, phrases)) or "-"


def _ending(result: Result, done: bool) -> Iterator[str]:
    if result.proposal:
        yield f"### Pull request: {code(result.proposal.title)}"
        yield block(redact(result.plan.diff), "diff")
    elif not result.errors:
        yield "No edits."
    if news := result.news(done=done):
        sentence = prose(news[0].upper() + news[1:])
        yield f"{sentence} <{result.url}>" if result.url else sentence

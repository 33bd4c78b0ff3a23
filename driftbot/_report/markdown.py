"""The Markdown report, which is also the step summary and the dashboard's text."""

from collections.abc import Iterator, Sequence

from driftbot._policy.tracked import branch_list
from driftbot._report.grouping import causes, columns, pin_on
from driftbot._report.markup import block, code, file_url, link, prose, table
from driftbot._report.proposal import evidence_table
from driftbot._report.result import Result
from driftbot._util.safe_text import redact


def render_markdown(results: Sequence[Result], *, done: bool) -> str:
    return "\n\n".join(part for result in results for part in (*standing(result), *_ending(result, done)))


def standing(result: Result) -> Iterator[str]:
    """How the pins stand, the most urgent first."""
    snapshot, decisions = result.plan.snapshot, result.plan.decisions
    file = link(code(snapshot.watch.file), file_url(snapshot.target) if snapshot.target else None)
    yield f"## {code(snapshot.watch.name)}: {file} on {code(snapshot.where)}"
    yield from (f"> **Error:** {prose(error)}" for error in result.errors)
    if found := causes(result.findings, snapshot):
        yield "### Findings"
        yield "\n".join(f"- **{cause.kind}** {prose(str(cause))}" for cause in found)
    if snapshot.target and decisions:
        groups = columns(snapshot, [decision.package for decision in decisions])
        headers = (
            link(code(branch_list(map(snapshot.label, group))), file_url(group[0])) for group, _ in groups
        )
        rows = []
        for index, decision in enumerate(decisions):
            pins = (pin_on(snapshot.target, decision.package, snapshot), *(said[index] for _, said in groups))
            action = f"**{decision.action}**" if decision.edit else decision.action
            why = "" if decision.reason == "not-managed" else prose(decision.detail)
            cells = ("<br>".join(map(prose, phrases)) or "-" for phrases in pins)
            rows.append((code(decision.package), f"{action} ({decision.reason})", *cells, why))
        yield "### Pins"
        yield table(("Package", "Decision", "Here", *headers, "Why"), rows)
    for decision in decisions:
        if status := snapshot.status(decision.pin):
            yield f"{code(decision.package)}: {prose(status.progress)}"
            yield from filter(None, [evidence_table(status)])


def _ending(result: Result, done: bool) -> Iterator[str]:
    if result.proposal:
        yield f"### Pull request: {code(result.proposal.title)}"
        yield block(redact(result.plan.diff), "diff")
    elif not result.errors:
        yield "No edits."
    if news := result.news(done=done):
        yield prose(news[0].upper() + news[1:]) + (f" <{result.url}>" if result.url else "")

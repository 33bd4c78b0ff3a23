"""The report for a terminal. Everything goes through `Text`, so no file's content is read as markup."""

import sys
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from driftbot._policy.decisions import Decision
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._policy.until import Answer
from driftbot._report.fitting import fitted
from driftbot._report.grouping import causes, columns, pin_on
from driftbot._report.result import Outcome, Result
from driftbot._util.safe_text import one_line, printable, redact

_ROUTINE = ("not-managed", "in-sync", "installable", "already-dropped")
_ACTIONS = {"resync": "bold cyan", "drop": "bold green"}
_ANSWERS = {Answer.YES: "green", Answer.NO: "yellow", Answer.UNKNOWN: "red"}
_DIFF = {"+": "green", "-": "red", "@": "cyan"}


def terminal() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else 160)


def print_text(console: Console, results: Sequence[Result], *, done: bool) -> None:
    for index, result in enumerate(results):
        snapshot = result.plan.snapshot
        commit = f" at {snapshot.target.commit[:12]}" if snapshot.target and snapshot.target.commit else ""
        heading = _said(snapshot.watch.name, "bold") + _said(
            f"  {snapshot.where} {snapshot.watch.file}{commit}"
        )
        console.print(Text("\n" if index else "") + heading, soft_wrap=True)
        for table in fitted(_columns(result), console.width) if result.plan.decisions else ():
            console.print()
            console.print(table)
        console.print(Text("\n").join(_lines(result, done)), soft_wrap=True)


def print_news(console: Console, results: Sequence[Result]) -> None:
    """Only what happened or needs a person, so that cron stays silent otherwise."""
    for result in results:
        snapshot = result.plan.snapshot
        lines = [f"error: {error}" for error in result.errors]
        if result.outcome not in (Outcome.UNCHANGED, Outcome.REFUSED) and (news := result.news(done=True)):
            title = f": {result.proposal.title}" if result.proposal and not result.held else ""
            lines.append(f"{news}{title} {result.url or ''}".rstrip())
        for line in lines:
            console.print(_said(f"{snapshot.watch.name} ({snapshot.base}): {line}"), soft_wrap=True)


def _said(text: str, style: str = "") -> Text:
    return Text(printable(redact(text)).replace("\n", " "), style)


def _columns(result: Result) -> list[list[Text]]:
    snapshot, decisions = result.plan.snapshot, result.plan.decisions
    assert snapshot.target

    def pins(header: str, said: Sequence[Sequence[str]]) -> list[Text]:
        return [
            Text(printable(header)),
            *(Text("\n".join(map(one_line, phrases)) or "-") for phrases in said),
        ]

    found = [
        [Text("package"), *(Text(d.package) for d in decisions)],
        [Text("decision"), *(Text(f"{d.action} ({d.reason})", _style(d)) for d in decisions)],
        pins("here", [pin_on(snapshot.target, d.package, snapshot) for d in decisions]),
    ]
    for branches, said in columns(snapshot, [decision.package for decision in decisions]):
        names = map(snapshot.short_label, branches)
        found.append(pins("\n".join((str(branches[0].repo), *names)), said))
    return found


def _style(decision: Decision) -> str:
    return _ACTIONS.get(decision.action, "dim" if decision.reason in _ROUTINE else "yellow")


def _lines(result: Result, done: bool) -> Iterator[Text]:
    plan, snapshot = result.plan, result.plan.snapshot
    told = [d for d in plan.decisions if d.reason not in _ROUTINE or snapshot.status(d.pin)]
    if told and not snapshot.errors:
        yield Text("\nWhy", "bold")
        for decision in told:
            yield _said(f"  {decision.package}: ", _style(decision)) + _said(decision.detail)
            yield from _evidence(snapshot, decision)
    if found := causes(result.findings, snapshot):
        yield Text("\nFindings", "bold")
        yield from (_said(f"  {cause.kind} ", "yellow") + _said(str(cause)) for cause in found)
    if plan.diff:
        yield Text()
        yield from (
            Text(printable(redact(row.rstrip("\r"))), _DIFF.get(row[:1], ""))
            for row in plan.diff.split("\n")[:-1]
        )
    yield Text()
    if result.proposal:
        yield Text("Pull request: ", "bold") + _said(
            f"{result.proposal.title}  (from {result.proposal.branch})"
        )
    elif not result.errors:
        yield Text("No edits.")
    if news := result.news(done=done):
        yield _said(f"{news[0].upper()}{news[1:]} {result.url or ''}".rstrip())
    yield from (Text("error: ", "bold red") + _said(error) for error in result.errors)


def _evidence(snapshot: Snapshot, decision: Decision) -> Iterator[Text]:
    if condition := snapshot.status(decision.pin):
        if condition.progress not in decision.detail:
            yield _said(
                f"    until {', '.join(map(str, condition.fixes))}".rstrip() + f": {condition.progress}"
            )
        for (answer, why), wheres in condition.by_evidence().items():
            yield _said(f"    {answer:<7} ", _ANSWERS[answer]) + _said(f"{branch_list(wheres)}: {why}")

"""The report for a terminal. Everything goes through `Text`, so no file's content is read as markup."""

import sys
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._policy.until import Answer, Status
from driftbot._report.causes import causes
from driftbot._report.columns import pin_on, upstream_columns
from driftbot._report.result import Result
from driftbot._report.terminal_table import fitted
from driftbot._util.safe_text import one_line, printable, redact

_ROUTINE = (Reason.NOT_MANAGED, Reason.IN_SYNC, Reason.INSTALLABLE, Reason.ALREADY_DROPPED)
_ACTIONS = {Action.RESYNC: "bold cyan", Action.DROP: "bold green"}
_ANSWERS = {Answer.YES: "green", Answer.NO: "yellow", Answer.UNKNOWN: "red"}
_DIFF = {"+": "green", "-": "red", "@": "cyan"}


def render(results: Sequence[Result], *, done: bool) -> str:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)
    with console.capture() as captured:
        print_text(console, results, done=done)
    return captured.get()


def print_text(console: Console, results: Sequence[Result], *, done: bool) -> None:
    for index, result in enumerate(results):
        if index > 0:
            console.print()
        console.print(_heading(result.plan.snapshot), soft_wrap=True)
        if result.plan.decisions:
            for table in fitted(_columns(result), console.width):
                console.print()
                console.print(table)
        console.print(Text("\n").join(_lines(result, done)), soft_wrap=True)


def _heading(snapshot: Snapshot) -> Text:
    place = f"  {snapshot.where} {snapshot.watch.file}"
    if snapshot.targets and snapshot.commit:
        place += f" at {snapshot.commit[:12]}"
    return _said(snapshot.watch.name, "bold") + _said(place)


def _said(text: str, style: str = "") -> Text:
    return Text(printable(redact(text)).replace("\n", " "), style)


def _columns(result: Result) -> list[list[Text]]:
    snapshot, decisions = result.plan.snapshot, result.plan.decisions

    def pins(header: str, said: Sequence[Sequence[str]]) -> list[Text]:
        return [
            Text(printable(header)),
            *(Text("\n".join(map(one_line, phrases)) or "-") for phrases in said),
        ]

    found = [
        [Text("package"), *(Text(d.package) for d in decisions)],
        [Text("decision"), *(Text(f"{d.action} ({d.reason})", _style(d)) for d in decisions)],
        pins("here", [pin_on(d.target, d.package, snapshot) for d in decisions]),
    ]
    for branches, said in upstream_columns(snapshot, [decision.package for decision in decisions]):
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
    status = snapshot.status(decision.pin)
    if status is None:
        return
    if status.progress and not _tells_progress(decision, status):
        until = f"until {', '.join(map(str, status.fixes))}" if status.fixes else "until"
        yield _said(f"    {until}: {status.progress}")
    for (answer, why), wheres in status.by_evidence().items():
        yield _said(f"    {answer:<7} ", _ANSWERS[answer]) + _said(f"{branch_list(wheres)}: {why}")


def _tells_progress(decision: Decision, status: Status) -> bool:
    """Whether the decision rests on the condition, so that its detail already says how that stands."""
    if decision.reason is Reason.UNKNOWN:
        return not status.by_branch() and all(item.answer is Answer.UNKNOWN for item in status.evidence)
    return decision.reason in (Reason.CONDITION_MET, Reason.ALREADY_DROPPED)

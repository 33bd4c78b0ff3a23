"""The report for a terminal. Everything goes through `Text`, so no file's content is read as markup."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from driftbot._policy.decisions import Action, Decision, Reason
from driftbot._policy.severity import Severity
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._policy.until import UntilStatus
from driftbot._report import sentences
from driftbot._report.causes import FOR_UPSTREAM
from driftbot._report.columns import pin_on, upstream_columns
from driftbot._report.names import place_of, places_of
from driftbot._report.next_steps import Mender
from driftbot._report.overview import Overview
from driftbot._report.pins import alike, newsworthy, the_rest
from driftbot._report.result import Result
from driftbot._report.sections import Section, sections
from driftbot._report.view import View
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import explain, printable, redact

_STYLES: dict[str, str] = {
    Severity.ERROR: "bold red",
    Severity.WARNING: "bold yellow",
    Action.RESYNC: "bold cyan",
    Action.DROP: "bold green",
    Action.CAP: "bold magenta",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_LABEL_WIDTH = 9
_LONGEST_LINE = 200
_MOST_PINS = 15


class Item(NamedTuple):
    """A line of the report: a word in the margin, and what is said beside it."""

    label: str
    words: str
    is_failure: bool = False
    """Whether it tells of a failed read or write. People search their logs for those words."""


def report_console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else 160)


def render(results: Sequence[Result], view: View) -> str:
    console = report_console()
    with console.capture() as captured:
        print_text(console, results, done=view.done, everything=view.everything)
    return captured.get()


def print_text(console: Console, results: Sequence[Result], *, done: bool, everything: bool = False) -> None:
    for index, section in enumerate(sections(results, everything=everything)):
        overview = section.overview
        if index > 0:
            console.print()
        console.print(_heading(overview), soft_wrap=True)
        print_items(console, list(finding_items(section, everything)))
        if not section.has_pins:
            continue
        print_items(console, list(_pins(overview, everything)))
        if everything and overview.decisions:
            console.print()
            console.print(_table(console, overview), crop=False)
        if endings := list(_endings(overview, View(done, everything))):
            console.print()
            console.print(Text("\n").join(endings), soft_wrap=True)


def _heading(overview: Overview) -> Text:
    snapshot = overview.snapshot
    place = f"{snapshot.where} {overview.subject}"
    if snapshot.commit:
        place += f" at {snapshot.commit[:SHORT_COMMIT]}"
    return Text.assemble((snapshot.watch.name, "bold"), "  ", explain(place))


def print_items(console: Console, items: Sequence[Item], margin: int = _LABEL_WIDTH) -> None:
    """Long items are wrapped between words. In a file or a pipe, all but the longest stay one line."""
    if not items:
        return
    columns = console.width if console.is_terminal else _LONGEST_LINE
    width = max(columns - margin, 20)
    rows = []
    for label, words, is_failure in items:
        lines = [explain(words)]
        if console.is_terminal or not is_failure:
            lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False)
        start = (f"{label:<{margin}}", _STYLES.get(label, ""))
        rows.append(Text.assemble(start, ("\n" + " " * margin).join(lines)))
    console.print(Text("\n").join(rows), soft_wrap=True)


def finding_items(section: Section, everything: bool) -> Iterator[Item]:
    for error in section.errors:
        yield Item(Severity.ERROR, error, is_failure=True)
    for mender, run in groupby(section.causes, key=lambda cause: cause.mender):
        causes = list(run)
        # Several faults in upstream's own files all ask the same of this reader.
        share_advice = mender is Mender.UPSTREAM and len(causes) > 1 and not everything
        for cause in causes:
            yield Item(cause.label, f"{cause.kind}: {cause.text}")
            if cause.advice and not share_advice:
                yield Item("", cause.advice)
        if share_advice:
            yield Item("", f"Next: {FOR_UPSTREAM}")


def _pins(overview: Overview, everything: bool) -> Iterator[Item]:
    snapshot = overview.snapshot
    groups = [] if snapshot.errors else alike(newsworthy(overview.decisions, snapshot))
    if not everything:
        groups = groups[:_MOST_PINS]
    for group in groups:
        decision, places = group[0], places_of(group, snapshot)
        status = snapshot.status(decision.pin)
        detail = sentences.describe(decision.detail)
        words = f"{decision.package} ({decision.reason}): {detail}{_progress(decision, status)}"
        yield Item(decision.action, f"{words} [{places}]" if places else words)
        if status and everything:
            for (answer, why), wheres in sentences.branches_by_evidence(status).items():
                yield Item("", f"{answer} on {branch_list(wheres)}: {why}")
    if everything:
        return
    closing = _not_shown(overview, [decision for group in groups for decision in group])
    if overview.is_at_rest:
        closing.append("No edits.")
    if closing:
        yield Item("", " ".join(closing))


def _progress(decision: Decision, status: UntilStatus | None) -> str:
    """How the pin's condition stands, unless the decision's own detail says that."""
    says_it = decision.reason in (Reason.CONDITION_MET, Reason.ALREADY_DROPPED, Reason.ON_TRIAL)
    if status is None or says_it or not sentences.progress(status):
        return ""
    fixes = ", ".join(map(str, status.fixes))
    return (
        f"; until {fixes}: {sentences.progress(status)}"
        if fixes
        else f"; so far: {sentences.progress(status)}"
    )


def _not_shown(overview: Overview, told: Sequence[Decision]) -> list[str]:
    sentences = []
    if not overview.snapshot.errors and (rest := the_rest(overview.decisions, told)):
        sentences.append(rest)
    if overview.unlisted:
        sentences.append(f"Findings not shown: {overview.unlisted}.")
    return [*sentences, "--all lists them."] if sentences else []


def _table(console: Console, overview: Overview) -> Table:
    snapshot = overview.snapshot
    has_places = bool(places_of(overview.decisions, snapshot))
    rows = [["package", "decision", "here", "upstream"]]
    for decision in overview.decisions:
        package = f"{decision.package} {place_of(decision)}" if has_places else decision.package
        here = "\n".join(pin_on(decision.target, decision.package, snapshot))
        there = "\n".join(_upstream_lines(snapshot, decision.package))
        rows.append([package, f"{decision.action} ({decision.reason})", here or "-", there or "-"])
    if not snapshot.upstreams:
        rows = [row[:-1] for row in rows]
    header, *body = [[Text(printable(redact(cell))) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in zip(header, *body, strict=True):
        # No column is narrower than its longest word, so no name or version is split.
        table.add_column(column[0], min_width=console.measure(Text("\n").join(column)).minimum)
    for row in body:
        table.add_row(*row)
    return table


def _upstream_lines(snapshot: Snapshot, package: str) -> Iterator[str]:
    for column in upstream_columns(snapshot, [package]):
        values = ", ".join(column.rows[0])
        if values and len(snapshot.upstreams) > 1:
            yield f"{values} on {branch_list(map(snapshot.label, column.branches))}"
        elif values:
            yield values


def _endings(overview: Overview, view: View) -> Iterator[Text]:
    """The diffs, each with its pull request and what became of that."""
    if overview.is_at_rest and view.everything:
        yield Text("No edits.")
    for result in overview.results:
        if result.plan.diff:
            for row in result.plan.diff.removesuffix("\n").split("\n"):
                yield Text(printable(redact(row.rstrip("\r"))), _DIFF_STYLES.get(row[:1], ""))
            yield Text()
        if proposal := result.proposal:
            words = explain(f"{proposal.title} (from {proposal.branch})")
            yield Text.assemble((f"{result.noun}: ", "bold"), words)
            if view.everything:
                yield from (
                    Text(printable(redact(f"  {row}".rstrip()))) for row in proposal.body.splitlines()
                )
        if news := result.news(done=view.done):
            yield Text(explain(f"{news[0].upper()}{news[1:]} {result.url or ''}"))
        if result.proposal and result is not overview.results[-1]:
            yield Text()

"""The report for a terminal."""

from collections.abc import Iterator, Sequence

from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.severity import Severity
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._policy.until import UntilStatus
from driftbot._report import sentences
from driftbot._report.columns import pin_on, upstream_columns
from driftbot._report.finding_items import finding_items
from driftbot._report.names import place_of, places_of
from driftbot._report.overview import Overview
from driftbot._report.pins import alike, newsworthy, the_rest
from driftbot._report.result import Result
from driftbot._report.screen import Item, Screen
from driftbot._report.sections import sections
from driftbot._report.view import View
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import explain, printable, redact
from driftbot._util.words import capitalised

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_PINS = 15


def render(results: Sequence[Result], view: View) -> str:
    return "".join(f"{line}\n" for line in report_lines(Screen.of_stdout(), results, view))


def report_lines(screen: Screen, results: Sequence[Result], view: View) -> Iterator[str]:
    everything = view.everything
    for index, section in enumerate(sections(results, everything=everything)):
        overview = section.overview
        if index > 0:
            yield ""
        yield _heading(screen, overview)
        yield from screen.lines(finding_items(section, everything))
        if not section.has_pins:
            continue
        yield from screen.lines(_pins(overview, everything))
        if everything and overview.decisions:
            from driftbot._report.table import table

            yield from ("", table(screen, _table_rows(overview)))
        if endings := list(_endings(screen, overview, view)):
            yield from ("", *endings)


def _heading(screen: Screen, overview: Overview) -> str:
    snapshot = overview.snapshot
    place = f"{snapshot.where} {overview.subject}"
    if snapshot.commit:
        place += f" at {snapshot.commit[:SHORT_COMMIT]}"
    return f"{screen.bold(snapshot.watch.name)}  {explain(place)}"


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
    if status is None or says_it or sentences.progress(status) in sentences.describe(decision.detail):
        return ""
    if fixes := ", ".join(map(str, status.fixes)):
        return f"; until {fixes}: {sentences.progress(status)}"
    return f"; so far: {sentences.progress(status)}"


def _not_shown(overview: Overview, told: Sequence[Decision]) -> list[str]:
    sentences = []
    if not overview.snapshot.errors and (rest := the_rest(overview.decisions, told)):
        sentences.append(rest)
    if overview.unlisted:
        sentences.append(f"Findings not shown: {overview.unlisted}.")
    return [*sentences, "--all lists them."] if sentences else []


def _table_rows(overview: Overview) -> list[list[str]]:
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
    return rows


def _upstream_lines(snapshot: Snapshot, package: str) -> Iterator[str]:
    for column in upstream_columns(snapshot, [package]):
        values = ", ".join(column.rows[0])
        if values and len(snapshot.upstreams) > 1:
            yield f"{values} on {branch_list(map(snapshot.label, column.branches))}"
        elif values:
            yield values


def _endings(screen: Screen, overview: Overview, view: View) -> Iterator[str]:
    """The diffs, each with its pull request and what became of that."""
    if overview.snapshot.auto.is_history_cut and not overview.errors:
        from driftbot._report.sentences.auto import HISTORY_IS_CUT

        yield from screen.lines([Item(Severity.NOTE, HISTORY_IS_CUT)])
    if overview.is_at_rest and view.everything:
        yield "No edits."
    for result in overview.results:
        if result.plan.diff:
            for row in result.plan.diff.removesuffix("\n").split("\n"):
                yield screen.coloured(printable(redact(row.rstrip("\r"))), _DIFF_COLOURS.get(row[:1]))
            yield ""
        if proposal := result.proposal:
            words = explain(f"{proposal.title} (from {proposal.branch})")
            yield screen.bold(f"{result.noun}: ") + words
            if view.everything:
                yield from (printable(redact(f"  {row}".rstrip())) for row in proposal.body.splitlines())
        if news := result.news(done=view.done):
            yield explain(f"{capitalised(news)} {result.url or ''}")
        if result.proposal and result is not overview.results[-1]:
            yield ""

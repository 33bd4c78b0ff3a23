"""The Markdown report, which is also the step summary. The dashboard is made of its parts."""

from collections.abc import Iterator, Sequence

from driftbot._policy.decisions import Decision, Reason
from driftbot._policy.snapshot import Snapshot
from driftbot._policy.tracked import branch_list
from driftbot._report import sentences
from driftbot._report.causes import Cause
from driftbot._report.columns import pin_on, upstream_columns
from driftbot._report.markup import block, code, file_url, folded, link, place_url, prose, table
from driftbot._report.names import places_of
from driftbot._report.overview import Overview
from driftbot._report.pins import ROUTINE, newsworthy, temporary_pins, the_rest
from driftbot._report.result import Result
from driftbot._report.sections import Section, sections
from driftbot._report.view import View
from driftbot._util.safe_text import redact
from driftbot._util.words import capitalised

_MOST_ROWS = 50


def render(results: Sequence[Result], view: View) -> str:
    parts = []
    for section in sections(results, everything=view.everything):
        parts.append(heading(section.overview))
        parts += what_is_wrong(section, everything=view.everything)
        if section.has_pins:
            parts += how_pins_stand(section.overview, everything=view.everything)
            parts += _endings(section.overview, view)
    return "\n\n".join(parts) + "\n"


def heading(overview: Overview) -> str:
    snapshot = overview.snapshot
    url = file_url(snapshot.targets[0]) if snapshot.watch.file and snapshot.targets else None
    return f"## {code(snapshot.watch.name)}: {link(code(overview.subject), url)} on {code(snapshot.where)}"


def what_is_wrong(section: Section, *, everything: bool) -> Iterator[str]:
    """Paragraphs, the most urgent first."""
    for error in section.errors:
        yield f"> **Error:** {prose(error)}"
    yield from _findings(section.causes)
    if section.has_pins and section.overview.unlisted and not everything:
        yield f"Findings not shown: {section.overview.unlisted}. `driftbot plan --all` lists them."


def how_pins_stand(overview: Overview, *, everything: bool) -> Iterator[str]:
    yield from _temporary_pins(overview, everything)
    yield from _pins(overview, everything)


def finding_item(cause: Cause) -> str:
    """A cause as an item of a list, without its bullet."""
    item = f"**{cause.label}** {code(cause.kind)} {prose(cause.text)}"
    return f"{item}<br>{prose(cause.advice)}" if cause.advice else item


def _findings(shown: Sequence[Cause]) -> Iterator[str]:
    if shown:
        yield "### Findings"
        yield "\n".join(f"- {finding_item(cause)}" for cause in shown)
    if members := [member for cause in shown for member in cause.folded]:
        items = [f"- {finding_item(member)}" for member in members[:_MOST_ROWS]]
        yield folded("Package by package", ["\n".join(items), *_more(members)])


def _temporary_pins(overview: Overview, everything: bool) -> Iterator[str]:
    pins = temporary_pins(overview.decisions, overview.snapshot)
    if not pins:
        return
    rows = [["Package", "Pin", "Since", "Waits", "So far"]]
    for temporary in pins if everything else pins[:_MOST_ROWS]:
        decision, status = temporary
        since = str(status.since or "unknown")
        here = _values(pin_on(decision.target, decision.package, overview.snapshot))
        package = _package(decision, overview.snapshot)
        rows.append([package, here, since, prose(temporary.waits), prose(sentences.progress(status))])
    if not any(temporary.status.since for temporary in pins):
        rows = [[package, here, *rest] for package, here, _since, *rest in rows]
    yield "### Temporary pins"
    yield table(rows[0], rows[1:])
    if not everything:
        yield from _more(pins)


def _more(items: Sequence[object]) -> Iterator[str]:
    if len(items) > _MOST_ROWS:
        yield f"`driftbot plan --all` lists {len(items) - _MOST_ROWS} more."


def _pins(overview: Overview, everything: bool) -> Iterator[str]:
    snapshot, decisions = overview.snapshot, overview.decisions
    if not decisions:
        return
    yield "### Pins"
    # A pin that only waits has its row among the temporary ones.
    news = [decision for decision in newsworthy(decisions, snapshot) if decision.reason not in ROUTINE]
    told = decisions if everything else news[:_MOST_ROWS]
    if told:
        yield _pins_table(told, snapshot)
    told_pins = {decision.pin for decision in told}
    rest = [decision for decision in decisions if decision.pin not in told_pins]
    if len(rest) > _MOST_ROWS:
        yield f"{the_rest(decisions, told)} `driftbot plan --all` lists them."
    elif rest:
        yield folded(the_rest(decisions, told), [_pins_table(rest, snapshot)])


def _pins_table(decisions: Sequence[Decision], snapshot: Snapshot) -> str:
    columns = upstream_columns(snapshot, [decision.package for decision in decisions])
    headers = []
    for column in columns:
        names = branch_list(map(snapshot.label, column.branches))
        headers.append(link(code(names), file_url(column.branches[0])))
    rows = []
    for index, decision in enumerate(decisions):
        action = f"**{decision.action}**" if decision.edit else decision.action
        here = _values(pin_on(decision.target, decision.package, snapshot))
        there = [_values(column.rows[index]) for column in columns]
        why = "" if decision.reason is Reason.NOT_MANAGED else prose(sentences.describe(decision.detail))
        rows.append((_package(decision, snapshot), f"{action} ({decision.reason})", here, *there, why))
    return table(("Package", "Decision", "Here", *headers, "Why"), rows)


def _package(decision: Decision, snapshot: Snapshot) -> str:
    place = places_of([decision], snapshot)
    if not place:
        return code(decision.package)
    return f"{code(decision.package)}<br>{link(code(place), place_url(decision))}"


def _values(phrases: Sequence[str]) -> str:
    return "<br>".join(map(prose, phrases)) or "-"


def _endings(overview: Overview, view: View) -> Iterator[str]:
    if overview.is_at_rest:
        yield "No edits."
    for result in overview.results:
        if result.proposal:
            yield f"### {result.noun}: {code(result.proposal.title)}"
            yield block(redact(result.plan.diff), "diff")
            if view.everything:
                yield "\n".join(f"> {row}".rstrip() for row in redact(result.proposal.body).splitlines())
        if news := result.news(done=view.done):
            sentence = prose(capitalised(news))
            yield f"{sentence} <{result.url}>" if result.url else sentence

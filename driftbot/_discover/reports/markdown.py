"""A scan in Markdown, which is also the step summary."""

from collections.abc import Iterator, Sequence

from driftbot._discover.inventory import ScannedPin
from driftbot._discover.reports import wording
from driftbot._discover.scan import Scan
from driftbot._policy.severity import Rated
from driftbot._report import sentences
from driftbot._report.markup import code, prose, table
from driftbot._report.next_steps import next_step
from driftbot._util.safe_text import shorten, without_commands

_MOST_ROWS = 50
_COMMENT_CHARACTERS = 200


def render(scan: Scan, *, everything: bool) -> str:
    parts = [f"## {wording.headline(scan).removesuffix('.')}"]
    parts += [f"> **Error:** {prose(error)}" for error in scan.errors]
    parts += _findings(scan, everything)
    parts += _temporary(scan, everything)
    if everything and scan.inventory.pins:
        header = ["pin", "place", "kind", "must match", "shuts out"]
        parts += ["### Every pin", table(header, map(_row, scan.inventory.pins))]
    if written := wording.what_was_written(scan):
        parts.append(prose(written))
    parts.append(
        prose(" ".join([wording.assumptions(scan), *wording.next_commands(scan, everything=everything)]))
    )
    return without_commands("\n\n".join(parts)) + "\n"


def _findings(scan: Scan, everything: bool) -> Iterator[str]:
    if not scan.findings:
        return
    yield "### Findings"
    listed = [rated for rated in scan.findings if everything or rated.needs_a_person]
    items = [_item(rated) for rated in (listed if everything else listed[:_MOST_ROWS])]
    if more := len(listed) - len(items):
        items.append(f"- … and {more} more.")
    if not everything:
        items += [f"- **note** {prose(sentence)}" for sentence in wording.notes_in_brief(scan)]
    yield "\n".join(items)


def _item(rated: Rated) -> str:
    finding = rated.finding
    words = prose(wording.subject(finding) + sentences.describe(finding.fact))
    return f"- **{rated.severity}** {code(finding.kind)} {words}<br>Next: {prose(next_step(finding))}"


def _temporary(scan: Scan, everything: bool) -> Iterator[str]:
    groups = wording.temporary_groups(scan)
    if not groups:
        return
    shown = groups if everything else groups[:_MOST_ROWS]
    yield "### Temporary pins"
    rows = [_temporary_row(scan, group, everything) for group in shown]
    yield table(["pin", "place", "age", "shuts out", "comment", "condition"], rows)
    if more := sum(map(len, groups[len(shown) :])):
        yield f"… and {more} more."


def _temporary_row(scan: Scan, group: Sequence[ScannedPin], everything: bool) -> list[str]:
    pin = group[0]
    return [
        code(pin.requirement),
        prose(wording.places(group, everything=everything)),
        wording.age(pin, scan.today),
        code(str(pin.blocks or "")),
        prose(shorten(pin.comment, _COMMENT_CHARACTERS)),
        code(wording.until_lines(pin)) + (" (suggested)" if pin.suggestion else ""),
    ]


def _row(pin: ScannedPin) -> list[str]:
    place, source, blocks = str(pin.place), pin.source or "", str(pin.blocks or "")
    return [code(pin.requirement), code(place), pin.kind or "", code(source), code(blocks)]

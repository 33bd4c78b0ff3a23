"""A scan in Markdown, which is also the step summary."""

from collections.abc import Iterator, Sequence

from driftbot._policy.scanned_pins import ScannedPin
from driftbot._report.markdown import what_is_wrong
from driftbot._report.markup import code, prose, table
from driftbot._report.scan import wording
from driftbot._report.scan.result import Scan
from driftbot._report.sections import whole_section
from driftbot._util.safe_text import shorten, without_commands

_MOST_ROWS = 50
_REASON_CHARACTERS = 200


def render(scan: Scan, *, everything: bool) -> str:
    parts = [f"## {wording.headline(scan).removesuffix('.')}"]
    section = whole_section(scan.overview, everything=everything)._replace(has_pins=False)
    parts += what_is_wrong(section, everything=everything)
    parts += [prose(note) for note in wording.notes(scan, everything=everything)]
    parts += _temporary(scan, everything)
    if everything and scan.pins:
        header = ["pin", "place", "kind", "must match", "shuts out"]
        parts += ["### Every pin", table(header, map(_row, scan.pins))]
    if written := wording.what_was_written(scan):
        parts.append(prose(written))
    ending = [wording.assumptions(scan), *wording.next_commands(scan, everything=everything)]
    parts.append(prose(" ".join(ending)))
    return without_commands("\n\n".join(parts)) + "\n"


def _temporary(scan: Scan, everything: bool) -> Iterator[str]:
    groups = wording.temporary_groups(scan)
    if not groups:
        return
    shown = groups if everything else groups[:_MOST_ROWS]
    yield "### Temporary pins"
    rows = [_temporary_row(scan, group, everything) for group in shown]
    yield table(["pin", "place", "age", "shuts out", "comment or commit", "condition"], rows)
    if more := sum(map(len, groups[len(shown) :])):
        yield f"… and {more} more."


def _temporary_row(scan: Scan, group: Sequence[ScannedPin], everything: bool) -> list[str]:
    pin = group[0]
    return [
        code(pin.requirement),
        prose(wording.places(group, everything=everything)),
        wording.age(pin, scan.today),
        prose(wording.shut_out(pin)),
        prose(shorten(wording.reason(pin), _REASON_CHARACTERS)),
        code(wording.until_lines(pin)) + (" (suggested)" if pin.comment.suggestion else ""),
    ]


def _row(pin: ScannedPin) -> list[str]:
    source = pin.comment.source or ""
    return [
        code(pin.requirement),
        code(str(pin.place)),
        pin.kind or "",
        code(source),
        prose(wording.shut_out(pin)),
    ]

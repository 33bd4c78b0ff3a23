"""A scan for a terminal. Without `--all` it is one screen, however large the repository."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from driftbot._policy.scanned_pins import ScannedPin
from driftbot._policy.severity import Severity
from driftbot._report.scan import wording
from driftbot._report.scan.result import Scan
from driftbot._report.sections import Section
from driftbot._report.text import Item, finding_items, print_items, report_console
from driftbot._util.safe_text import explain, shorten, without_commands
from driftbot._util.words import counted

_REASON_CHARACTERS = 100
_MOST_ERRORS = 3
_MOST_WARNINGS = 5
_MOST_ITEMS = 8
"""Warnings and temporary pins together."""


def render(scan: Scan, *, everything: bool) -> str:
    console = report_console()
    with console.capture() as captured:
        print_scan(console, scan, everything=everything)
    return without_commands(captured.get())


def print_scan(console: Console, scan: Scan, *, everything: bool) -> None:
    section = scan.section(everything=everything)
    console.print(Text(wording.headline(scan), "bold"))
    _paragraph(console, list(_findings(section, everything)))
    room = _MOST_ITEMS - min(len(section.causes), _MOST_WARNINGS)
    _print_temporary(console, scan, None if everything else room)
    _paragraph(console, [Item(Severity.NOTE, note) for note in wording.notes(scan, everything=everything)])
    if everything and scan.pins:
        console.print()
        console.print(Text("\n").join(_every_pin(scan.pins)), soft_wrap=True)
    _paragraph(console, [Item("", sentence) for sentence in _ending(scan, everything)], margin=0)


def _paragraph(console: Console, items: Sequence[Item], **options: int) -> None:
    if items:
        console.print()
        print_items(console, items, **options)


def _findings(section: Section, everything: bool) -> Iterator[Item]:
    shown = section
    if not everything:
        shown = section._replace(errors=section.errors[:_MOST_ERRORS], causes=section.causes[:_MOST_WARNINGS])
    yield from finding_items(shown, everything)
    if more := len(section.errors) - len(shown.errors):
        yield Item("", f"… and {counted(more, 'more error')}.")
    if more := len(section.causes) - len(shown.causes):
        yield Item("", f"… and {counted(more, 'more warning')}.")


def _print_temporary(console: Console, scan: Scan, room: int | None) -> None:
    """`room` is how many may be shown; None is all of them, in full."""
    groups = wording.temporary_groups(scan)
    if not groups:
        return
    console.print()
    console.print(
        Text("Temporary pins, the oldest first:" if groups[0][0].since else "Temporary pins:", "bold")
    )
    shown = groups[:room]
    for group in shown:
        pin = group[0]
        words = f"{pin.requirement} ({wording.places(group, everything=room is None)})"
        if pin.since:
            words += f", {wording.age(pin, scan.today)} old"
        if pin.blocks:
            words += f", shuts out {wording.shut_out(pin)}"
        print_items(console, [Item("", words)], margin=2)
        print_items(console, [Item("", line) for line in _why(pin, in_full=room is None)], margin=6)
    if more := sum(map(len, groups[len(shown) :])):
        print_items(console, [Item("", f"… and {more} more.")], margin=2)


def _why(pin: ScannedPin, *, in_full: bool) -> Iterator[str]:
    if reason := wording.reason(pin):
        yield reason if in_full else shorten(reason, _REASON_CHARACTERS)
    if pin.comment.suggestion:
        yield f"Suggested: {wording.until_lines(pin)}"
    elif pin.conditions:
        yield wording.until_lines(pin)


def _every_pin(pins: Sequence[ScannedPin]) -> Iterator[Text]:
    path = None
    for pin in pins:
        if pin.entry.path != path:
            path = pin.entry.path
            yield Text(explain(path), "bold")
        facts = [
            pin.kind,
            pin.comment.source and f"must match {pin.comment.source}",
            pin.blocks and f"shuts out {wording.shut_out(pin)}",
        ]
        said = ", ".join(str(fact) for fact in facts if fact)
        yield Text(f"{pin.entry.number:>6}  {explain(pin.requirement):<32}  {explain(said)}".rstrip())


def _ending(scan: Scan, everything: bool) -> Iterator[str]:
    if written := wording.what_was_written(scan):
        yield written
    if scan.pins:
        yield wording.assumptions(scan)
    yield from wording.next_commands(scan, everything=everything)

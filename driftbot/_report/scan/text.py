"""A scan for a terminal. Without `--all` it is one screen, however large the repository."""

from collections.abc import Iterable, Iterator, Sequence

from driftbot._policy.scanned_pins import ScannedPin
from driftbot._policy.severity import Severity
from driftbot._report.finding_items import finding_items
from driftbot._report.scan import wording
from driftbot._report.scan.result import Scan
from driftbot._report.screen import Item, Screen
from driftbot._report.sections import Section
from driftbot._util.safe_text import explain, shorten, without_commands
from driftbot._util.words import counted

_REASON_CHARACTERS = 100
_MOST_ERRORS = 3
_MOST_WARNINGS = 5
_MOST_ITEMS = 8
"""Warnings and temporary pins together."""


def render(scan: Scan, *, everything: bool) -> str:
    screen, section = Screen.of_stdout(), scan.section(everything=everything)
    room = _MOST_ITEMS - min(len(section.causes), _MOST_WARNINGS)
    paragraphs: list[Iterable[str]] = [
        [screen.bold(wording.headline(scan))],
        screen.lines(_findings(section, everything)),
        _temporary(screen, scan, None if everything else room),
        screen.lines(Item(Severity.NOTE, note) for note in wording.notes(scan, everything=everything)),
        _every_pin(screen, scan.pins) if everything else (),
        screen.lines((Item("", sentence) for sentence in _ending(scan, everything)), margin=0),
    ]
    texts = ["\n".join(lines) for lines in paragraphs]
    return without_commands("\n\n".join(filter(None, texts)) + "\n")


def _findings(section: Section, everything: bool) -> Iterator[Item]:
    shown = section
    if not everything:
        shown = section._replace(errors=section.errors[:_MOST_ERRORS], causes=section.causes[:_MOST_WARNINGS])
    yield from finding_items(shown, everything)
    if more := len(section.errors) - len(shown.errors):
        yield Item("", f"… and {counted(more, 'more error')}.")
    if more := len(section.causes) - len(shown.causes):
        yield Item("", f"… and {counted(more, 'more warning')}.")


def _temporary(screen: Screen, scan: Scan, room: int | None) -> Iterator[str]:
    """`room` is how many may be shown; None is all of them, in full."""
    groups = wording.temporary_groups(scan)
    if not groups:
        return
    yield screen.bold("Temporary pins, the oldest first:" if groups[0][0].since else "Temporary pins:")
    shown = groups[:room]
    for group in shown:
        pin = group[0]
        words = f"{pin.requirement} ({wording.places(group, everything=room is None)})"
        if pin.since:
            words += f", {wording.age(pin, scan.today)} old"
        if pin.blocks:
            words += f", shuts out {wording.shut_out(pin)}"
        yield from screen.lines([Item("", words)], margin=2)
        yield from screen.lines([Item("", line) for line in _why(pin, in_full=room is None)], margin=6)
    if more := sum(map(len, groups[len(shown) :])):
        yield from screen.lines([Item("", f"… and {more} more.")], margin=2)


def _why(pin: ScannedPin, *, in_full: bool) -> Iterator[str]:
    if reason := wording.reason(pin):
        yield reason if in_full else shorten(reason, _REASON_CHARACTERS)
    if pin.comment.suggestion:
        yield f"Suggested: {wording.until_lines(pin)}"
    elif pin.conditions:
        yield wording.until_lines(pin)
    elif pin.is_due:
        yield "Due for a trial, which `driftbot run` opens."


def _every_pin(screen: Screen, pins: Sequence[ScannedPin]) -> Iterator[str]:
    path = None
    for pin in pins:
        if pin.entry.path != path:
            path = pin.entry.path
            yield screen.bold(explain(path))
        facts = [
            pin.kind,
            pin.comment.source and f"must match {pin.comment.source}",
            pin.blocks and f"shuts out {wording.shut_out(pin)}",
        ]
        said = ", ".join(str(fact) for fact in facts if fact)
        yield f"{pin.entry.number:>6}  {explain(pin.requirement):<32}  {explain(said)}".rstrip()


def _ending(scan: Scan, everything: bool) -> Iterator[str]:
    if written := wording.what_was_written(scan):
        yield written
    if scan.pins:
        yield wording.assumptions(scan)
    yield from wording.next_commands(scan, everything=everything)

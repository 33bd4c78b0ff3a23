"""A scan for a terminal. Without `--all` it is one screen, however large the repository."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

import click

from driftbot._discover.inventory import ScannedPin
from driftbot._discover.reports import wording
from driftbot._discover.scan import Scan
from driftbot._policy.severity import Rated, Severity
from driftbot._report import sentences
from driftbot._report.next_steps import next_step
from driftbot._util.safe_text import explain, shorten, without_commands
from driftbot._util.words import counted

_COLOURS: dict[str, str] = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_MARGIN = 9
_COMMENT_CHARACTERS = 100
_MOST_ERRORS = 3
_MOST_WARNINGS = 5
_MOST_ITEMS = 8
"""Warnings and temporary pins together."""


def render(scan: Scan, *, everything: bool) -> str:
    urgent = [rated for rated in scan.findings if rated.needs_a_person]
    room = _MOST_ITEMS - min(len(urgent), _MOST_WARNINGS)
    paragraphs = [
        [click.style(wording.headline(scan), bold=True)],
        _errors(scan.errors, everything),
        _urgent(urgent, everything),
        _temporary(scan, room, everything),
        _notes(scan, everything),
        _every_pin(scan.inventory.pins) if everything else [],
        _ending(scan, everything),
    ]
    texts = ("\n".join(lines) for lines in paragraphs)
    return without_commands("\n\n".join(filter(None, texts))) + "\n"


def _wrapped(words: str, first: str = "", indent: int = 0) -> str:
    """A terminal gets long items wrapped between words. In a file or a pipe, an item stays one line."""
    lines = [explain(words)]
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - indent, 20)
        lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False)
    return (first or " " * indent) + f"\n{' ' * indent}".join(lines)


def _item(label: str, words: str) -> str:
    margin = label.ljust(_MARGIN)
    if label in _COLOURS:
        margin = click.style(margin, fg=_COLOURS[label], bold=True)
    return _wrapped(words, margin, _MARGIN)


def _errors(errors: Sequence[str], everything: bool) -> Iterator[str]:
    shown = errors if everything else errors[:_MOST_ERRORS]
    for error in shown:
        yield _item(Severity.ERROR, error)
    if more := len(errors) - len(shown):
        yield _item("", f"… and {counted(more, 'more error')}.")


def _finding(rated: Rated) -> Iterator[str]:
    finding = rated.finding
    yield _item(
        rated.severity, f"{finding.kind}: {wording.subject(finding)}{sentences.describe(finding.fact)}"
    )
    yield _item("", f"Next: {next_step(finding)}")


def _urgent(urgent: Sequence[Rated], everything: bool) -> Iterator[str]:
    shown = urgent if everything else urgent[:_MOST_WARNINGS]
    for rated in shown:
        yield from _finding(rated)
    if more := len(urgent) - len(shown):
        yield _item("", f"… and {counted(more, 'more warning')}.")


def _temporary(scan: Scan, room: int, everything: bool) -> Iterator[str]:
    groups = wording.temporary_groups(scan)
    if not groups:
        return
    yield click.style(
        "Temporary pins, the oldest first:" if groups[0][0].since else "Temporary pins:", bold=True
    )
    shown = groups if everything else groups[:room]
    for group in shown:
        pin = group[0]
        words = f"{pin.requirement} ({wording.places(group, everything=everything)})"
        if pin.since:
            words += f", {wording.age(pin, scan.today)} old"
        if pin.blocks:
            words += f", shuts out {pin.blocks}"
        yield _wrapped(words, indent=2)
        if pin.comment:
            yield _wrapped(
                f"# {pin.comment if everything else shorten(pin.comment, _COMMENT_CHARACTERS)}", indent=6
            )
        if pin.conditions:
            suggested = "Suggested: " if pin.suggestion else ""
            yield _wrapped(suggested + wording.until_lines(pin), indent=6)
    if more := sum(map(len, groups[len(shown) :])):
        yield f"  … and {more} more."


def _notes(scan: Scan, everything: bool) -> Iterator[str]:
    if not everything:
        yield from (_item(Severity.NOTE, sentence) for sentence in wording.notes_in_brief(scan))
        return
    for rated in scan.findings:
        if not rated.needs_a_person:
            yield from _finding(rated)


def _every_pin(pins: Sequence[ScannedPin]) -> Iterator[str]:
    path = None
    for pin in pins:
        if pin.entry.path != path:
            path = pin.entry.path
            yield click.style(explain(path), bold=True)
        facts = [
            pin.kind,
            pin.source and f"must match {pin.source}",
            pin.blocks and f"shuts out {pin.blocks}",
        ]
        said = ", ".join(str(fact) for fact in facts if fact)
        yield f"{pin.entry.number:>6}  {explain(pin.requirement):<32}  {explain(said)}".rstrip()


def _ending(scan: Scan, everything: bool) -> Iterator[str]:
    if written := wording.what_was_written(scan):
        yield _wrapped(written)
    if scan.inventory.pins:
        yield _wrapped(wording.assumptions(scan))
    yield from map(_wrapped, wording.next_commands(scan, everything=everything))

"""What the reports for people have in common: the order of things, and their words."""

from collections.abc import Iterator, Sequence
from datetime import date

from driftbot._discover.annotate import writable
from driftbot._discover.inventory import PinKind, ScannedPin
from driftbot._discover.scan import Scan
from driftbot._policy.findings import Finding, FindingKind
from driftbot._report.names import some_of
from driftbot._util.words import counted, listed

_NAMES_SHOWN = 3
_ORDER_OF_NOTES = (FindingKind.UNREADABLE, FindingKind.INCONSISTENT)


def headline(scan: Scan) -> str:
    inventory = scan.inventory
    if not inventory.pins:
        return "No file here pins a version."
    files = len({pin.entry.path for pin in inventory.pins})
    temporary, copied = (len(inventory.of_kind(kind)) for kind in (PinKind.TEMPORARY, PinKind.COPIED))
    kinds = f"{temporary} temporary, {copied} copied"
    return f"{counted(len(inventory.pins), 'pin')} in {counted(files, 'file')}: {kinds}."


def assumptions(scan: Scan) -> str:
    text = f"Python {', '.join(scan.pythons.versions)}, from {scan.pythons.source}."
    return f"{text} Neither the index nor GitHub was asked." if scan.offline else text


def subject(finding: Finding) -> str:
    """`numpy (Dockerfile:3): `, or nothing where the finding's own words name its file."""
    if not finding.package:
        return ""
    if finding.kind is FindingKind.INCONSISTENT:
        return f"{finding.package}: "
    return f"{finding.package} ({finding.file}:{finding.line}): "


def temporary_groups(scan: Scan) -> list[list[ScannedPin]]:
    """The temporary pins, the oldest first. Those with one value and one comment are one group."""
    groups: dict[object, list[ScannedPin]] = {}
    for pin in sorted(scan.inventory.of_kind(PinKind.TEMPORARY), key=lambda pin: pin.since or date.max):
        groups.setdefault((pin.requirement, pin.comment, pin.conditions), []).append(pin)
    return list(groups.values())


def places(pins: Sequence[ScannedPin], *, everything: bool) -> str:
    if everything or len(pins) <= 2:
        return listed([str(pin.place) for pin in pins])
    return f"{pins[0].place} and {len(pins) - 1} more places"


def age(pin: ScannedPin, today: date) -> str:
    return counted(max((today - pin.since).days, 0), "day") if pin.since else ""


def until_lines(pin: ScannedPin) -> str:
    return "; ".join(f"Until: {text}" for text in pin.conditions)


def notes_in_brief(scan: Scan) -> Iterator[str]:
    """One sentence for each kind of finding that needs no person."""
    for kind in _ORDER_OF_NOTES:
        notes = [rated.finding for rated in scan.findings if rated.finding.kind is kind]
        if not notes:
            continue
        if kind is FindingKind.INCONSISTENT:
            packages = some_of([note.package for note in notes], _NAMES_SHOWN)
            yield f"No one version fits all the places of {packages}."
        else:
            yield f"Could not read {some_of([note.where for note in notes], _NAMES_SHOWN)}."


def what_was_written(scan: Scan) -> str | None:
    if scan.written is None:
        return None
    paths = list(dict.fromkeys(pin.entry.path for pin in scan.written))
    text = "No `Until:` line was added."
    if paths:
        text = f"Added {counted(len(scan.written), '`Until:` line')} to {listed(paths)}, for you to review."
    if left := [str(pin.place) for pin in scan.inventory.pins if pin.suggestion]:
        text += f" No comment is safe at {listed(left)}; use `until` in the config there."
    return text


def next_commands(scan: Scan, *, everything: bool) -> Iterator[str]:
    if not scan.inventory.pins:
        return
    if not everything:
        yield "`driftbot scan --all` lists every pin and note."
    if count := len(writable(scan.inventory.pins)):
        yield f"`driftbot scan --write` adds {counted(count, 'suggested `Until:` line')} for you to review."
    if not scan.has_config:
        yield "`driftbot init` writes a config, so that pull requests lift and re-sync these pins."

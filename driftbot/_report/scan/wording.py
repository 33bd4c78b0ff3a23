"""What a scan's text and Markdown have in common: the order of things, and their words."""

from collections.abc import Iterator, Sequence
from datetime import date

from driftbot._policy.findings import FindingKind
from driftbot._policy.scanned_pins import PinKind, ScannedPin, writable
from driftbot._report.scan.result import Scan
from driftbot._report.sentences.auto import HISTORY_IS_CUT, clue_for_pythons
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.words import counted, listed, some_of

_NAMES_SHOWN = 3


def headline(scan: Scan) -> str:
    if not scan.pins:
        return "No file here pins a version."
    files = len({pin.entry.path for pin in scan.pins})
    temporary, copied = len(scan.of_kind(PinKind.TEMPORARY)), len(scan.of_kind(PinKind.COPIED))
    kinds = f"{temporary} temporary, {copied} copied"
    return f"{counted(len(scan.pins), 'pin')} in {counted(files, 'file')}: {kinds}."


def assumptions(scan: Scan) -> str:
    pythons = scan.snapshot.auto.pythons
    clue = f"from {clue_for_pythons(pythons.source)}" if pythons else "as given"
    text = f"Python {', '.join(scan.pythons)}, {clue}."
    if scan.is_offline:
        text += " Neither the index nor GitHub was asked, so only comments tell what is temporary."
    return text


def temporary_groups(scan: Scan) -> list[list[ScannedPin]]:
    """The temporary pins, the oldest first. Those with one value and one reason are one group."""
    groups: dict[object, list[ScannedPin]] = {}
    for pin in sorted(scan.of_kind(PinKind.TEMPORARY), key=lambda pin: pin.since or date.max):
        groups.setdefault((pin.requirement, reason(pin), pin.conditions), []).append(pin)
    return list(groups.values())


def reason(pin: ScannedPin) -> str:
    """What tells why a temporary pin is there: its comment, or else the commit that brought it."""
    if pin.comment.text and pin.is_temporary_by_comment:
        return f"# {pin.comment.text}"
    if pin.commit and pin.is_temporary_by_history:
        return f"{pin.commit.id[:SHORT_COMMIT]} {pin.commit.subject}"
    return ""


def shut_out(pin: ScannedPin) -> str:
    """The release that it keeps out, and what else does."""
    if pin.blocks is None:
        return ""
    if pin.blocks.held_by:
        return f"{pin.blocks.version} (held back by {some_of(pin.blocks.held_by, _NAMES_SHOWN)} too)"
    return str(pin.blocks.version)


def places(pins: Sequence[ScannedPin], *, everything: bool) -> str:
    if everything or len(pins) <= 2:
        return listed([str(pin.place) for pin in pins])
    return f"{pins[0].place} and {len(pins) - 1} more places"


def age(pin: ScannedPin, today: date) -> str:
    return counted(max((today - pin.since).days, 0), "day") if pin.since else ""


def until_lines(pin: ScannedPin) -> str:
    return "; ".join(f"Until: {text}" for text in pin.conditions)


def notes(scan: Scan, *, everything: bool) -> Iterator[str]:
    """What the scan could not see, and one sentence for each kind of note that is not listed by itself."""
    if scan.snapshot.auto.is_history_cut:
        yield HISTORY_IS_CUT
    if everything:
        return
    unlisted = [rated.finding for rated in scan.overview.findings if not rated.needs_a_person]
    unread = [finding for finding in unlisted if finding.kind is FindingKind.UNREADABLE]
    if names := [finding.where if finding.package else finding.file or "" for finding in unread]:
        yield f"Could not read {some_of(names, _NAMES_SHOWN)}."
    if packages := [finding.package for finding in unlisted if finding.kind is FindingKind.INCONSISTENT]:
        yield f"No one version fits all the places of {some_of(packages, _NAMES_SHOWN)}."


def what_was_written(scan: Scan) -> str | None:
    if scan.written is None:
        return None
    paths = list(dict.fromkeys(pin.entry.path for pin in scan.written))
    text = "No `Until:` line was added."
    if paths:
        text = f"Added {counted(len(scan.written), '`Until:` line')} to {listed(paths)}, for you to review."
    if left := [str(pin.place) for pin in scan.pins if pin.comment.suggestion]:
        text += f" No comment is safe at {listed(left)}; use `until` in the config there."
    return text


def next_commands(scan: Scan, *, everything: bool) -> Iterator[str]:
    if not scan.pins:
        return
    if not everything:
        yield "`driftbot scan --all` lists every pin and note."
    if count := len(writable(scan.pins)):
        yield f"`driftbot scan --write` adds {counted(count, 'suggested `Until:` line')} for you to review."
    if not scan.has_config:
        yield "`driftbot plan` shows the pull requests that would lift and re-sync these pins."

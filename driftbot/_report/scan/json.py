"""A scan in JSON. Its keys are a promise: add, never rename."""

from driftbot._policy.scanned_pins import PinKind, ScannedPin
from driftbot._policy.severity import Rated
from driftbot._report.json import finding_object
from driftbot._report.json_text import Object, to_json
from driftbot._report.next_steps import Advisor
from driftbot._report.scan.result import Scan
from driftbot._util.safe_text import redact


def render(scan: Scan, *, everything: bool) -> str:
    """It always lists everything."""
    advisor = Advisor(scan.snapshot, ())
    return to_json(
        {
            "format": 1,
            "python": scan.pythons,
            "pins": [_pin(pin) for pin in scan.pins],
            "findings": [_finding(rated, advisor) for rated in scan.overview.findings],
            "errors": scan.overview.errors,
            "shallow": scan.snapshot.auto.is_history_cut,
        }
    )


def _finding(rated: Rated, advisor: Advisor) -> Object:
    """A folder is no branch, so `where` is the file."""
    finding = finding_object(rated, advisor)
    if finding["where"] == advisor.snapshot.where and finding["file"]:
        finding["where"] = finding["file"]
    return finding


def _pin(pin: ScannedPin) -> Object:
    source = pin.comment.source
    return {
        "package": pin.package,
        "specifier": redact(pin.specifier),
        "file": pin.entry.path,
        "line": pin.entry.number,
        "comment": redact(pin.comment.text) or None,
        "kind": pin.kind,
        "evidence": _evidence(pin),
        "source": source and redact(source),
        "since": pin.since and str(pin.since),
        "commit": _commit(pin),
        "blocks": pin.blocks and str(pin.blocks.version),
        "held_by": list(pin.blocks.held_by) if pin.blocks else [],
        "until": "; ".join(pin.conditions) or None,
    }


def _evidence(pin: ScannedPin) -> str | None:
    if pin.kind is None:
        return None
    if pin.kind is PinKind.TEMPORARY and not pin.is_temporary_by_comment:
        return "history"
    return "comment"


def _commit(pin: ScannedPin) -> Object | None:
    if pin.commit is None:
        return None
    return {"id": pin.commit.id, "subject": redact(pin.commit.subject)}

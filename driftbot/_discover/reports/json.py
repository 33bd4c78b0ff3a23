"""A scan in JSON. Its keys are a promise: add, never rename."""

from driftbot._discover.inventory import ScannedPin
from driftbot._discover.scan import Scan
from driftbot._report.json import Object, finding_object, to_json
from driftbot._util.safe_text import redact


def render(scan: Scan, *, everything: bool) -> str:
    """It always lists everything."""
    return to_json(
        {
            "format": 1,
            "python": list(scan.pythons.versions),
            "pins": [_pin(pin) for pin in scan.inventory.pins],
            "findings": [finding_object(rated) for rated in scan.findings],
            "errors": list(scan.errors),
        }
    )


def _pin(pin: ScannedPin) -> Object:
    return {
        "package": pin.package,
        "specifier": redact(pin.specifier),
        "file": pin.entry.path,
        "line": pin.entry.number,
        "comment": redact(pin.comment) or None,
        "kind": pin.kind,
        "source": pin.source and redact(pin.source),
        "since": pin.since and str(pin.since),
        "blocks": pin.blocks and str(pin.blocks),
        "until": "; ".join(pin.conditions) or None,
    }

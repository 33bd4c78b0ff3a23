"""A scan's annotations in GitHub Actions."""

from collections.abc import Iterator
from dataclasses import replace

from driftbot._discover.reports import wording
from driftbot._discover.scan import Scan
from driftbot._pins.pin import Place
from driftbot._policy.severity import Severity
from driftbot._report import sentences
from driftbot._report.actions import annotation
from driftbot._report.next_steps import next_step


def annotations(scan: Scan, folder: str, *, everything: bool) -> Iterator[str]:
    """`folder` leads from the repository's root to what was scanned, and is empty or ends in a slash."""
    for error in scan.errors:
        yield annotation(Severity.ERROR, "scan", error)
    for rated in scan.findings:
        if everything or rated.needs_a_person:
            finding = rated.finding
            message = f"{wording.subject(finding)}{sentences.describe(finding.fact)}. {next_step(finding)}"
            at = replace(finding, place=Place(f"{folder}{finding.file}", finding.line))
            yield annotation(rated.severity, finding.kind, message, at)

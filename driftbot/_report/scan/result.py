"""What a scan found."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

from msgspec import Struct

from driftbot._policy.findings import Finding
from driftbot._policy.plan import Plan
from driftbot._policy.scanned_pins import PinKind, ScannedPin
from driftbot._policy.severity import rate
from driftbot._policy.snapshot import Snapshot
from driftbot._report.overview import Overview
from driftbot._report.result import Result
from driftbot._report.sections import Section
from driftbot._util.records import replace


class Scan(Struct, frozen=True, dict=True):
    """The plan of a folder's inferred config, and its pins line by line."""

    snapshot: Snapshot
    pins: Sequence[ScannedPin]
    findings: Sequence[Finding]
    errors: Sequence[str]
    today: date
    is_offline: bool
    has_config: bool
    written: Sequence[ScannedPin] | None
    """The pins that `--write` gave an `Until:` line, as they were before. It is None without that flag."""

    @cached_property
    def overview(self) -> Overview:
        """It has no decisions, so that no advice counts on an edit."""
        plan = Plan(replace(self.snapshot, errors=tuple(self.errors)), (), self.findings, ())
        rated = [rate(finding, self.snapshot) for finding in self.findings]
        rated.sort(key=lambda item: (item.accepted, item.severity.rank))
        return Overview(self.snapshot, [Result(plan, None)], rated)

    @property
    def pythons(self) -> list[str]:
        return list(dict.fromkeys(cell.python for cell in self.snapshot.matrix))

    def section(self, *, everything: bool) -> Section:
        """The errors and findings that are listed one by one."""
        causes = [cause for cause in self.overview.causes if everything or cause.needs_a_person]
        return Section(self.overview, self.overview.errors, causes, has_pins=False)

    def of_kind(self, kind: PinKind) -> list[ScannedPin]:
        return [pin for pin in self.pins if pin.kind is kind]

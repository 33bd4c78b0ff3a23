"""The order of a report: every watch's errors, then every watch's warnings, and only then pins and diffs."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from driftbot._policy.severity import Severity
from driftbot._report.causes import Cause, to_list
from driftbot._report.overview import Overview, overviews
from driftbot._report.result import Result


class Section(NamedTuple):
    """What stands under one heading. A watch has several only if another's findings must come between."""

    overview: Overview
    errors: Sequence[str]
    """Its failed reads and writes."""
    causes: Sequence[Cause]
    has_pins: bool
    """Whether it is the watch's last, which also has the pins, the counts and the diffs."""


def whole_section(overview: Overview, *, everything: bool) -> Section:
    """All of one watch under one heading."""
    listed = to_list(overview.causes, overview.snapshot, everything=everything)
    return Section(overview, overview.errors, listed, has_pins=True)


def sections(results: Sequence[Result], *, everything: bool) -> list[Section]:
    gravest_first = sorted(overviews(results), key=lambda overview: overview.gravest.rank)
    wholes = [whole_section(overview, everything=everything) for overview in gravest_first]
    parts = [_part(whole, severity) for severity in Severity for whole in wholes]
    parts = [part for part in parts if part.errors or part.causes or part.has_pins]
    return [_joined(list(run)) for _, run in groupby(parts, key=lambda part: id(part.overview))]


def _part(whole: Section, severity: Severity) -> Section:
    """Accepted findings and the pins go with the notes, unless a failed read has left nothing to add."""
    only_failed = whole.errors and not whole.overview.decisions and not whole.overview.causes
    last = Severity.ERROR if only_failed else Severity.NOTE
    causes = [c for c in whole.causes if (c.severity if c.needs_a_person else Severity.NOTE) is severity]
    errors = whole.errors if severity is Severity.ERROR else []
    return Section(whole.overview, errors, causes, has_pins=severity is last)


def _joined(parts: Sequence[Section]) -> Section:
    causes = [cause for part in parts for cause in part.causes]
    return Section(parts[0].overview, parts[0].errors, causes, parts[-1].has_pins)

"""Which of the install check's findings are worth telling where `auto` has worked the cells out.

Those cells are all that the project tests anywhere. A job, a tox section or a dependency group is often
installed in only one of them, and many packages have never had a wheel.
"""

import re
from collections.abc import Sequence

from driftbot._checks.checked_lists import CheckedLists
from driftbot._checks.faults import SourceOnly
from driftbot._checks.results import InstallProblem
from driftbot._formats.registry import format_name
from driftbot._pins.cells import Cell
from driftbot._pins.pin import Pin
from driftbot._policy.common_lines import is_a_sample, is_an_example
from driftbot._policy.findings import Finding

_FOR_ONE_JOB = re.compile(r"(?i)doc|lint|typ(?:e|ing)|mypy|example|bench|release|publish|script|tool|\d")


def likely_findings(checked: CheckedLists, findings: Sequence[Finding]) -> list[Finding]:
    # Where the cells get different releases, one fault is several findings.
    cells: dict[object, set[Cell]] = {}
    for finding in findings:
        cells.setdefault((finding.pin, finding.kind), set()).update(finding.cells)
    return [finding for finding in findings if _is_likely(checked, finding, cells[finding.pin, finding.kind])]


def _is_likely(checked: CheckedLists, finding: Finding, with_the_fault: set[Cell]) -> bool:
    pin = finding.pin
    if pin is None:
        return True
    if pin.deliberate or pin.generated or is_a_sample(pin.place.path) or is_an_example(pin.place.path):
        return False
    if not isinstance(finding.fact, InstallProblem):
        return True
    target = next(file for file in checked.snapshot.targets if file.listing.pins.get(pin.package) is pin)
    cells = set(checked.tested(target)).intersection(pin.values(checked.snapshot.matrix))
    if cells <= with_the_fault:
        return not isinstance(finding.fact.problem.fault, SourceOnly)
    is_held_back = any(line.value.ceiling is not None for line in pin.lines)
    return is_held_back and _is_for_every_cell(pin)


def _is_for_every_cell(pin: Pin) -> bool:
    if any(entry.published for entry in pin.entries):
        return True
    path = pin.place.path
    is_at_the_top = "/" not in path.removeprefix("requirements/")
    return is_at_the_top and format_name(path) == "requirements" and not _FOR_ONE_JOB.search(path)

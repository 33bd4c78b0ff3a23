"""A section's errors and findings, as a terminal shows them."""

from collections.abc import Iterator
from itertools import groupby

from driftbot._policy.severity import Severity
from driftbot._report.causes import FOR_UPSTREAM
from driftbot._report.next_steps import Mender
from driftbot._report.screen import Item
from driftbot._report.sections import Section


def finding_items(section: Section, everything: bool) -> Iterator[Item]:
    for error in section.errors:
        yield Item(Severity.ERROR, error, is_failure=True)
    for mender, run in groupby(section.causes, key=lambda cause: cause.mender):
        causes = list(run)
        # Several faults in upstream's own files all ask the same of this reader.
        share_advice = mender is Mender.UPSTREAM and len(causes) > 1 and not everything
        for cause in causes:
            yield Item(cause.label, f"{cause.kind}: {cause.text}")
            if cause.advice and not share_advice:
                yield Item("", cause.advice)
        if share_advice:
            yield Item("", f"Next: {FOR_UPSTREAM}")

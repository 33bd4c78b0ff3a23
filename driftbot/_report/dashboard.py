"""The text of the dashboard issue. It holds no ages, so that the issue is edited only when there is news."""

from collections.abc import Iterator, Sequence

from driftbot._report.markdown import heading, how_pins_stand, what_is_wrong
from driftbot._report.markup import code, prose
from driftbot._report.overview import overviews
from driftbot._report.result import Outcome, Result
from driftbot._report.sections import whole_section


def sections(results: Sequence[Result]) -> list[str]:
    """One text for each watch and base branch."""
    texts = []
    for overview in overviews(results):
        whole = whole_section(overview, everything=False)
        parts = [heading(overview), *what_is_wrong(whole, everything=False)]
        if lines := [line for result in overview.results for line in _pull_request(result)]:
            parts += ["### Pull requests", *lines]
        parts += how_pins_stand(overview, everything=False)
        texts.append("\n\n".join(parts))
    return texts


def _pull_request(result: Result) -> Iterator[str]:
    subject = f" for {code(result.plan.package)}" if result.plan.package else ""
    if result.url and result.outcome is not Outcome.CLOSED:
        yield f"{result.noun}{subject}: <{result.url}>"
    if result.held and not result.stuck:
        yield f"Held back{subject}: {prose(result.held)}"

"""Only what happened or needs a person, so that cron stays silent otherwise."""

from collections.abc import Iterator, Sequence

from driftbot._report.result import Outcome, Result
from driftbot._report.view import View
from driftbot._util.safe_text import explain


def render(results: Sequence[Result], view: View) -> str:
    lines = []
    for result in results:
        snapshot = result.plan.snapshot
        for item in _items(result, view.done):
            lines.append(explain(f"{snapshot.watch.name} ({snapshot.base}): {item}") + "\n")
    return "".join(lines)


def _items(result: Result, done: bool) -> Iterator[str]:
    for error in result.errors:
        yield f"error: {error}"
    news = result.news(done=done)
    if not news or result.outcome in (Outcome.UNCHANGED, Outcome.REFUSED):
        return
    if result.proposal and not result.held:
        news += f": {result.proposal.title}"
    yield f"{news} {result.url}" if result.url else news

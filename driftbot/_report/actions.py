"""Findings and errors as GitHub Actions annotations."""

from collections.abc import Iterator

from driftbot._report.grouping import causes
from driftbot._report.result import Result
from driftbot._util.safe_text import explain


def annotations(result: Result, *, in_this_repository: bool) -> Iterator[str]:
    """A file and line are named only if they are in the repository whose workflow is running."""
    snapshot = result.plan.snapshot
    for error in result.errors:
        yield _command("error", error, title=f"driftbot: {snapshot.watch.name}")
    for cause in causes(result.findings, snapshot):
        finding = cause.first
        place = (
            {"file": finding.file, "line": str(finding.line)} if finding.file and in_this_repository else {}
        )
        yield _command(
            "warning" if finding.file else "notice", str(cause), **place, title=f"driftbot: {cause.kind}"
        )


def _command(level: str, message: str, **properties: str) -> str:
    def escaped(text: str) -> str:
        return explain(text).replace("%", "%25")

    pairs = (
        f"{key}={escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{escaped(message)}"

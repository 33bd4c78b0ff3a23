"""What a GitHub Actions job is told: annotations and a step summary."""

import os
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from driftbot._report import markdown
from driftbot._report.causes import causes
from driftbot._report.result import Result
from driftbot._util import log
from driftbot._util.safe_text import explain

_SUMMARY_BYTES = 1_000_000
"""GitHub takes 1 MiB."""


class Level(StrEnum):
    """The runner's commands that make an annotation."""

    ERROR = "error"
    WARNING = "warning"
    NOTICE = "notice"


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def tell_actions(results: Sequence[Result], *, done: bool, from_checkout: bool) -> None:
    for result in results:
        is_own = result.plan.snapshot.watch.repo.is_named(os.environ.get("GITHUB_REPOSITORY", ""))
        for line in annotations(result, in_this_repository=from_checkout or is_own):
            print(line, file=sys.stderr)  # The runner reads both streams, and stdout may be JSON.
    add_to_summary(markdown.render(results, done=done))


def add_to_summary(text: str) -> None:
    """Add Markdown to the step summary, if the job has one."""
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if not path:
        return
    try:
        with Path(path).open("ab") as file:
            file.write(text.removesuffix("\n").encode()[:_SUMMARY_BYTES] + b"\n")
    except OSError as error:
        log.warning("the step summary was not written", cause=error.strerror)


def annotations(result: Result, *, in_this_repository: bool) -> Iterator[str]:
    """A file and line are named only if they are in the repository whose workflow is running."""
    snapshot = result.plan.snapshot
    for error in result.errors:
        yield _command(Level.ERROR, error, title=f"driftbot: {snapshot.watch.name}")
    for cause in causes(result.findings, snapshot):
        finding = cause.first
        place = {}
        if finding.file and in_this_repository:
            place = {"file": finding.file, "line": str(finding.line)}
        level = Level.WARNING if finding.file else Level.NOTICE
        yield _command(level, str(cause), **place, title=f"driftbot: {cause.kind}")


def _command(level: Level, message: str, **properties: str) -> str:
    pairs = [f"{key}={_escaped_property(value)}" for key, value in properties.items()]
    return f"::{level} {','.join(pairs)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return explain(text).replace("%", "%25")


def _escaped_property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")

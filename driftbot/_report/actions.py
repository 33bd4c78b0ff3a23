"""What a GitHub Actions job is told: annotations and a step summary."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from driftbot._pins.entry import Place
from driftbot._policy.severity import Severity
from driftbot._report.next_steps import Mender
from driftbot._report.result import Result
from driftbot._report.sections import Section, sections
from driftbot._report.view import View
from driftbot._util import log
from driftbot._util.safe_text import explain

_SUMMARY_BYTES = 1_000_000
"""GitHub takes 1 MiB."""
_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def tell_actions(results: Sequence[Result], view: View, *, from_checkout: bool) -> None:
    from driftbot._report import markdown

    for section in sections(results, everything=view.everything):
        is_own = section.overview.snapshot.watch.repo.is_named(os.environ.get("GITHUB_REPOSITORY", ""))
        for line in annotations(section, folder="" if from_checkout or is_own else None):
            print(line, file=sys.stderr)  # The runner reads both streams, and stdout may be JSON.
    add_to_summary(markdown.render(results, view))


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


def annotations(section: Section, *, folder: str | None) -> Iterator[str]:
    """`folder` leads to the files from the top of the repository whose workflow is running, as `docs/` does.

    It is None if they are in another repository. Then no file or line is named.
    """
    for error in section.errors:
        yield annotation(Severity.ERROR, section.overview.snapshot.watch.name, error)
    for item in section.causes:
        # A fold has no one place, so those that stand in the target are opened.
        is_opened = item.folded and item.mender is not Mender.UPSTREAM
        for cause in item.folded if is_opened else [item]:
            if not cause.accepted:
                first, at = cause.findings[0], None
                if folder is not None and first.file:
                    at = Place(folder + first.file, first.line)
                yield annotation(cause.severity, cause.kind, f"{cause.text}. {cause.next}", at)


def annotation(severity: Severity, title: str, message: str, at: Place | None = None) -> str:
    """The runner's command that shows a message, at a file and line if they are given."""
    properties = {}
    if at:
        properties["file"] = at.path
    if at and at.number:
        properties["line"] = str(at.number)
    properties["title"] = f"driftbot: {title}"
    pairs = [f"{key}={_escaped_property(value)}" for key, value in properties.items()]
    return f"::{_COMMANDS[severity]} {','.join(pairs)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return explain(text).replace("%", "%25")


def _escaped_property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")

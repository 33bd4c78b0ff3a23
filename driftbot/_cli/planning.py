"""What `plan`, `apply` and `run` share."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.status import ExitStatus, exit_with
from driftbot._config.schema import Config
from driftbot._report.actions import in_actions, tell_actions
from driftbot._report.output import OutputFormat, render
from driftbot._report.result import Result
from driftbot._report.view import View
from driftbot._session import Session
from driftbot._util import log
from driftbot._watcher.config_source import config_or_auto

REPORT_FORMATS = click.Choice([form.value for form in OutputFormat if form is not OutputFormat.NEWS])
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
base_option = click.option("--base", metavar="BRANCH", help="The base branch that the checkout stands for.")


def load_config(session: Session, name: str | None, checkout: Path | None = None) -> Config:
    """The config of that name, or else the one in the current folder or in the checkout, or else `auto`."""
    return config_or_auto(session, name, checkout or Path())


def report(results: Sequence[Result], form: OutputFormat, view: View, *, from_checkout: bool) -> None:
    text = render(results, form, done=view.done, everything=view.everything)
    # The page says that it is UTF-8, whatever the locale. The text has colours only where they are wanted.
    click.echo(text.encode() if form is OutputFormat.HTML else text, nl=False, color=True)
    if form not in (OutputFormat.TEXT, OutputFormat.NEWS):
        # This output goes to a program or a file, so a person would not see its errors.
        for result in results:
            for error in result.errors:
                log.error(error, watch=result.plan.snapshot.watch.name)
    if in_actions():
        tell_actions(results, view, from_checkout=from_checkout)


def finish(results: Sequence[Result], *, flagged: bool = False) -> None:
    status = ExitStatus.FLAGGED if flagged else ExitStatus.OK
    if any(result.errors for result in results):
        status = ExitStatus.FAILED
    exit_with(status)

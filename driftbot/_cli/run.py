"""`run`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from driftbot._cli.common import all_option, config_option, log_options, open_session, watch_option
from driftbot._cli.planning import REPORT_FORMATS, finish, load_config, report
from driftbot._cli.status import ExitStatus, exit_with
from driftbot._pipeline import commands
from driftbot._report.output import OutputFormat, render
from driftbot._report.result import Result
from driftbot._report.view import View
from driftbot._util.errors import UsageError
from driftbot._util.safe_text import explain
from driftbot._watcher.config_source import NO_CONFIG

if TYPE_CHECKING:
    from driftbot._installations.sweep import Sweep


@click.command()
@config_option
@watch_option
@click.option("--installations", is_flag=True, help="Look after every repository where the App is installed.")
@click.option(
    "--format", "form", type=REPORT_FORMATS, help="[default: text on a terminal, else only what changed]"
)
@all_option
@log_options()
def run(
    config_name: str | None, names: Sequence[str], installations: bool, form: str | None, everything: bool
) -> None:
    """Plan, then open, update or close pull requests. This is what cron calls."""
    if installations and names:
        raise UsageError("--watch does not go with --installations")
    default = OutputFormat.TEXT if sys.stdout.isatty() else OutputFormat.NEWS
    chosen = OutputFormat(form or default)
    swept: Sweep | None = None
    with open_session() as session:
        if installations and config_name is None:
            config = NO_CONFIG.load(session)
        else:
            config = load_config(session, config_name)
        if (installations or config.installations) and not names:
            from driftbot._installations.sweep import sweep

            swept = sweep(session, config)
        results = commands.run(session, config, config.watches_named(names), ages=chosen.lists_ages)
    view = View(done=True, everything=everything)
    if swept is None:
        report(results, chosen, view, from_checkout=False)
    else:
        _report_sweep(results, swept, chosen, view)
        if swept.has_failed:
            exit_with(ExitStatus.FAILED)
    finish(results)


def _report_sweep(results: Sequence[Result], swept: "Sweep", form: OutputFormat, view: View) -> None:
    """`results` are those of the watches in the config that was given."""
    is_news = form is OutputFormat.NEWS
    report(results if is_news else [*results, *swept.results], form, view, from_checkout=False)
    for visit in swept.visits:
        lines = render(visit.news, form, done=True).splitlines() if is_news else []
        for line in (*lines, *visit.notices):
            click.echo(explain(f"{visit.repo}: {line}"), err=not is_news and form is not OutputFormat.TEXT)

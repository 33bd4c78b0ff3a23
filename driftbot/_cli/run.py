"""`run`."""

import sys
from collections.abc import Sequence

import click

from driftbot._cli.common import all_option, config_option, log_options, open_session, watch_option
from driftbot._cli.planning import REPORT_FORMATS, finish, load_config, report
from driftbot._pipeline import commands
from driftbot._report.output import OutputFormat
from driftbot._report.view import View


@click.command()
@config_option
@watch_option
@click.option(
    "--format", "form", type=REPORT_FORMATS, help="[default: text on a terminal, else only what changed]"
)
@all_option
@log_options()
def run(config_name: str | None, names: Sequence[str], form: str | None, everything: bool) -> None:
    """Plan, then open, update or close pull requests. This is what cron calls."""
    default = OutputFormat.TEXT if sys.stdout.isatty() else OutputFormat.NEWS
    chosen = OutputFormat(form or default)
    with open_session() as session:
        config = load_config(session, config_name)
        results = commands.run(session, config, config.watches_named(names), ages=chosen.lists_ages)
    report(results, chosen, View(done=True, everything=everything), from_checkout=False)
    finish(results)

"""`run`."""

import sys
from collections.abc import Sequence

import click

from driftbot._cli.common import config_option, log_options, watch_option
from driftbot._cli.planning import REPORT_FORMATS, finish, prepared, report


@click.command()
@config_option
@watch_option
@click.option(
    "--format", "form", type=REPORT_FORMATS, help="[default: text on a terminal, else only what changed]"
)
@log_options()
def run(config_name: str | None, names: Sequence[str], form: str | None) -> None:
    """Plan, then open, update or close pull requests. This is what cron calls."""
    with prepared(config_name, names, write=True) as (runner, watches, _):
        results = runner.over(watches)
    report(results, form or ("text" if sys.stdout.isatty() else "news"), done=True, local=False)
    finish(results)

"""`apply`."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._cli.planning import FOLDER, base_option, finish, load_config
from driftbot._pipeline import commands
from driftbot._report.applied import applied_lines, unread_lines
from driftbot._util.safe_text import explain


@click.command()
@config_option
@watch_option
@click.option("--checkout", type=FOLDER, default=".", show_default=True, help="The working tree to edit.")
@base_option
@log_options()
def apply(config_name: str | None, names: Sequence[str], checkout: Path, base: str | None) -> None:
    """Write the plan's edits into a working tree."""
    with open_session() as session:
        config = load_config(session, config_name, checkout)
        results = commands.apply(session, config, config.watches_named(names), checkout, base)
    for result in results:
        for error in result.errors:
            click.echo(explain(f"{result.plan.snapshot.watch.name}: error: {error}"), err=True)
        for line in applied_lines(result):
            click.echo(line)
    for line in unread_lines(results):
        click.echo(line, err=True)
    finish(results)

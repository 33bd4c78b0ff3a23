"""`apply`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from driftbot._cli.common import config_option, log_options, watch_option
from driftbot._cli.planning import FOLDER, base_option, finish, prepared
from driftbot._report.result import Result
from driftbot._util.errors import DriftbotError
from driftbot._util.safe_text import explain


@click.command()
@config_option
@watch_option
@click.option("--checkout", type=FOLDER, default=".", show_default=True, help="The working tree to edit.")
@base_option
@log_options()
def apply(config_name: str | None, names: Sequence[str], checkout: Path, base: str | None) -> None:
    """Write the plan's edits into a working tree."""
    results: list[Result] = []
    with prepared(config_name, names, checkout=checkout, base=base) as (runner, watches, tree):
        assert tree
        # One after another, since two watches may edit the same file.
        for result in (result for watch in watches for result in runner.over([watch])):
            try:
                tree.checkout.write(result.plan.changes)
            except DriftbotError as error:
                result = replace(result, write_errors=[explain(error)])
            results.append(result)
    for result in results:
        name = result.plan.snapshot.watch.name
        for fault in result.errors:
            click.echo(f"{name}: error: {fault}", err=True)
        for decision in () if result.errors else result.plan.edited:
            path = decision.pin.parts[0][0].path
            click.echo(explain(f"{path}: {decision.action} {decision.package}: {decision.detail}"))
        if not (result.errors or result.plan.changes):
            click.echo(f"{name}: no edits")
    finish(results)

"""`plan`."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import (
    all_option,
    config_option,
    fail_on_option,
    log_options,
    open_session,
    watch_option,
)
from driftbot._cli.planning import FOLDER, REPORT_FORMATS, base_option, finish, load_config, report
from driftbot._pipeline import commands
from driftbot._policy.severity import fails
from driftbot._report.output import OutputFormat
from driftbot._report.overview import rated_findings
from driftbot._report.view import View
from driftbot._util.errors import UsageError


@click.command()
@config_option
@watch_option
@click.option("--format", "form", type=REPORT_FORMATS, default="text", show_default=True)
@click.option("--checkout", type=FOLDER, help="Read the target from this working tree.")
@base_option
@click.option("--check", is_flag=True, help="Exit with 1 if the plan has edits.")
@fail_on_option
@all_option
@log_options()
def plan(
    config_name: str | None,
    names: Sequence[str],
    form: str,
    checkout: Path | None,
    base: str | None,
    check: bool,
    fail_on: Sequence[str],
    everything: bool,
) -> None:
    """Show what a run would do. Writes nothing but its cache, and needs no token."""
    if base and not checkout:
        raise UsageError("--base goes with --checkout")
    with open_session() as session:
        config = load_config(session, config_name, checkout)
        watches = config.watches_named(names)
        results = commands.plan(session, config, watches, checkout, base, ages=OutputFormat(form).lists_ages)
    report(
        results,
        OutputFormat(form),
        View(done=False, everything=everything),
        from_checkout=checkout is not None,
    )
    has_finding = any(fails(findings, fail_on) for findings in rated_findings(results))
    finish(results, flagged=has_finding or (check and commands.has_edits(results)))

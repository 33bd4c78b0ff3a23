"""`plan`."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._cli.planning import FOLDER, REPORT_FORMATS, base_option, finish, load_config, report
from driftbot._pipeline import commands
from driftbot._policy.findings import FindingKind
from driftbot._report.output import Format
from driftbot._util.errors import UsageError


@click.command()
@config_option
@watch_option
@click.option("--format", "form", type=REPORT_FORMATS, default="text", show_default=True)
@click.option("--checkout", type=FOLDER, help="Read the target from this working tree.")
@base_option
@click.option("--check", is_flag=True, help="Exit with 1 if the plan has edits.")
@click.option(
    "--fail-on",
    type=click.Choice([kind.value for kind in FindingKind]),
    metavar="KIND",
    multiple=True,
    help="Exit with 1 if there is such a finding; may be repeated.",
)
@log_options()
def plan(
    config_name: str | None,
    names: Sequence[str],
    form: str,
    checkout: Path | None,
    base: str | None,
    check: bool,
    fail_on: Sequence[str],
) -> None:
    """Show what a run would do. Writes nothing but its cache, and needs no token."""
    if base and not checkout:
        raise UsageError("--base goes with --checkout")
    with open_session() as session:
        config = load_config(session, config_name, checkout)
        results = commands.plan(session, config, config.watches_named(names), checkout, base)
    report(results, Format(form), done=False, from_checkout=checkout is not None)
    has_finding = any(finding.kind in fail_on for result in results for finding in result.findings)
    finish(results, flagged=has_finding or (check and commands.has_edits(results)))

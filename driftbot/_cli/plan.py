"""`plan`."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import config_option, log_options, watch_option
from driftbot._cli.planning import FOLDER, REPORT_FORMATS, base_option, finish, prepared, report
from driftbot._policy.findings import FindingKind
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
    with prepared(config_name, names, checkout=checkout, base=base) as (runner, watches, _):
        results = runner.over(watches)
    report(results, form, done=False, local=bool(checkout))
    has_edits = any(result.plan.changes for result in results)
    has_finding = any(finding.kind in fail_on for result in results for finding in result.findings)
    finish(results, flagged=(check and has_edits) or has_finding)

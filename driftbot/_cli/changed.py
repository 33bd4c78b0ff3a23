"""`changed`."""

from collections.abc import Sequence

import click

from driftbot._cli.common import log_options, open_session
from driftbot._cli.jobs import check_python, workflow_options
from driftbot._env.changed import Comparer, source_of
from driftbot._env.ci_logs import WorkflowRuns
from driftbot._pins.cells import PLATFORMS
from driftbot._report.changed import InstallComparison, NoFailure, as_json, as_text
from driftbot._util.errors import UsageError

_RENDERERS = {"text": as_text, "json": as_json}


@click.command()
@click.argument("sides", metavar="[GOOD BAD]", nargs=-1)
@click.option("--workflow", metavar="FILE", help="Compare its newest pass with the first failure after it.")
@workflow_options
@click.option(
    "-r",
    "--requirements",
    "files",
    metavar="FILE",
    multiple=True,
    help="What to resolve for a date; may be repeated.  [default: the project and its test dependencies]",
)
@click.option("--python", metavar="X.Y", callback=check_python, help="The Python to resolve for.")
@click.option("--platform", type=click.Choice(list(PLATFORMS)), help="The platform to resolve for.")
@click.option("--format", "form", type=click.Choice(list(_RENDERERS)), default="text", show_default=True)
@log_options()
def changed(
    sides: Sequence[str],
    workflow: str | None,
    repo: str | None,
    base: str | None,
    job: str | None,
    files: Sequence[str],
    python: str | None,
    platform: str | None,
    form: str,
) -> None:
    """List the packages that were installed differently, the likeliest cause of a failure first.

    GOOD and BAD are each a date, a log file, or the address of a run or a job of GitHub Actions.
    """
    if len(sides) != (0 if workflow else 2):
        raise UsageError("give either GOOD and BAD, or --workflow")
    found: InstallComparison | NoFailure
    with open_session() as session:
        comparer = Comparer(session, files, python, platform)
        if workflow:
            runs = WorkflowRuns(session, workflow, repo, base, job)
            passed, failed = runs.pass_and_failure()
            found = comparer.compare(passed, failed) if failed else NoFailure(runs.name, runs.base)
        else:
            found = comparer.compare(*(source_of(session, side, job) for side in sides))
    click.echo(_RENDERERS[form](found))

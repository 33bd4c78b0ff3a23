"""`env`."""

from collections.abc import Sequence

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._cli.jobs import check_python, workflow_options
from driftbot._cli.status import ExitStatus, exit_with
from driftbot._env.ci_logs import WorkflowRuns, job_with_versions, jobs_at
from driftbot._env.comparison import examine
from driftbot._env.pasted import load_pasted, pasted_of
from driftbot._env.upstreams import Upstreams
from driftbot._pins.cells import PLATFORMS
from driftbot._report.env import RENDERERS
from driftbot._util.errors import UsageError
from driftbot._util.names import is_address


@click.command()
@click.argument("file", required=False)
@click.option("--passed", metavar="FILE", help="Read the newest passing run of this workflow.")
@workflow_options
@config_option
@watch_option
@click.option(
    "--against", metavar="BRANCH", help="Compare with this branch or tag, not the one that torch implies."
)
@click.option(
    "--python", metavar="X.Y", callback=check_python, help="The Python version, if the input does not say."
)
@click.option(
    "--platform", type=click.Choice(list(PLATFORMS)), help="The platform, if the input does not say."
)
@click.option("--format", "form", type=click.Choice(list(RENDERERS)), default="text", show_default=True)
@log_options()
def env(
    file: str | None,
    passed: str | None,
    repo: str | None,
    base: str | None,
    job: str | None,
    config_name: str | None,
    names: Sequence[str],
    against: str | None,
    python: str | None,
    platform: str | None,
    form: str,
) -> None:
    """Compare an installed environment with upstream's pins.

    FILE, or - for standard input, holds a CI log, or the output of `collect_env`, `pip freeze`, `pip list`,
    `pip show` or `conda list`. It may also be the address of a run or a job of GitHub Actions.
    """
    if (file is None) == (passed is None):
        raise UsageError("give either FILE or --passed")
    ci_job = None
    pasted = load_pasted(file) if file and not is_address(file) else None
    with open_session() as session:
        if pasted is None:
            if passed:
                jobs = WorkflowRuns(session, passed, repo, base, job).newest_pass()
            else:
                jobs = jobs_at(session, file or "").named(job)
            ci_job, log = job_with_versions(jobs)
            pasted = pasted_of(log)
        found = examine(pasted, Upstreams(session, config_name, names), against, python, platform)
    found.job = ci_job
    click.echo(RENDERERS[form](found))
    exit_with(ExitStatus.FAILED if found.errors else ExitStatus.OK)

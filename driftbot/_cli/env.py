"""`env`."""

from collections.abc import Sequence
from typing import BinaryIO

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._env.comparison import examine
from driftbot._env.pasted import load_pasted
from driftbot._env.report import RENDERERS
from driftbot._env.upstreams import Upstreams
from driftbot._pins.cells import PLATFORMS, PYTHON
from driftbot._util.errors import UsageError


@click.command()
@click.argument("file", type=click.File("rb"))
@config_option
@watch_option
@click.option(
    "--against", metavar="BRANCH", help="Compare with this branch or tag, not the one that torch implies."
)
@click.option("--python", metavar="X.Y", help="The Python version, if the input does not say.")
@click.option(
    "--platform", type=click.Choice(list(PLATFORMS)), help="The platform, if the input does not say."
)
@click.option("--format", "form", type=click.Choice(list(RENDERERS)), default="text", show_default=True)
@log_options()
def env(
    file: BinaryIO,
    config_name: str | None,
    names: Sequence[str],
    against: str | None,
    python: str | None,
    platform: str | None,
    form: str,
) -> None:
    """Compare an installed environment with upstream's pins.

    FILE, or - for standard input, holds the output of `collect_env`, `pip freeze`, `pip list`, `pip show`
    or `conda list`.
    """
    if python and not PYTHON.fullmatch(python):
        raise UsageError(f"--python is {python!r}; write a version such as 3.12")
    pasted = load_pasted(file)
    with open_session() as session:
        found = examine(pasted, Upstreams(session, config_name, names), against, python, platform)
    click.echo(RENDERERS[form](found))
    click.get_current_context().exit(3 if found.errors else 0)

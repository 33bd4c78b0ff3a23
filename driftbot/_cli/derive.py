"""`derive`."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._env.derive import derive_lines
from driftbot._env.upstreams import Upstreams
from driftbot._util.safe_text import printable


@click.command()
@click.argument("words", nargs=-1, metavar="BRANCH [PACKAGE]...")
@config_option
@watch_option
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read this file in a checkout. Needs no config, and BRANCH may be left out.",
)
@click.option("--constraints", is_flag=True, help="Leave extras out, since `pip install -c` refuses them.")
@log_options()
def derive(
    words: Sequence[str], config_name: str | None, names: Sequence[str], file: Path | None, constraints: bool
) -> None:
    """Print a branch's lines, for `pip install -r` or `-c`.

    BRANCH is owner/repo@branch, or owner/repo@branch:path where there is no config. A tag or a full commit
    may stand for the branch. owner/repo or a path alone is whatever the config follows there.
    """
    with open_session() as session:
        lines = derive_lines(Upstreams(session, config_name, names), words, file, constraints)
    for line in lines:
        click.echo(printable(line))

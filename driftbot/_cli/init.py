"""`init`."""

from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import log_options, open_session
from driftbot._init.repository import Choices
from driftbot._init.writing import write_config
from driftbot._pins.cells import PLATFORMS
from driftbot._util.safe_text import without_commands


@click.command()
@click.option(
    "--config", "path", type=click.Path(path_type=Path), help="The file to write.  [default: driftbot.toml]"
)
@click.option(
    "--upstream",
    "upstreams",
    multiple=True,
    help="owner/repo@branch:path (or @tag), a file's address on GitHub, or a file in a submodule.",
)
@click.option("--file", "files", metavar="PATH", multiple=True, help="A file to watch.")
@click.option("--python", "pythons", metavar="X.Y", multiple=True, help="A tested Python; may be repeated.")
@click.option(
    "--platform",
    "platforms",
    type=click.Choice(list(PLATFORMS)),
    multiple=True,
    help="A tested platform; may be repeated.",
)
@log_options()
def init(
    path: Path | None,
    upstreams: Sequence[str],
    files: Sequence[str],
    pythons: Sequence[str],
    platforms: Sequence[str],
) -> None:
    """Write a config for this checkout. It never overwrites one."""
    with open_session() as session:
        summary = write_config(session, path, Choices(files, upstreams, pythons, platforms))
    click.echo(without_commands(summary))

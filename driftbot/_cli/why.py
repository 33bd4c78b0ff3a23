"""`why`."""

import re
from pathlib import Path

import click
from packaging.utils import canonicalize_name

from driftbot._cli.common import config_option, log_options, open_session
from driftbot._cli.planning import FOLDER, base_option, load_config
from driftbot._cli.status import ExitStatus, exit_with
from driftbot._git.checkout import Checkout
from driftbot._pins.line import NAME
from driftbot._pipeline.explaining import story_of
from driftbot._report.why import json, text
from driftbot._util.errors import UsageError

_RENDERERS = {"text": text.render, "json": json.render}


@click.command()
@click.argument("package")
@config_option
@click.option("--checkout", "folder", type=FOLDER, help="The working tree to read.  [default: this one]")
@base_option
@click.option("--format", "form", type=click.Choice(list(_RENDERERS)), default="text", show_default=True)
@click.option("--all", "everything", is_flag=True, help="Show every place, and each pull request whole.")
@log_options()
def why(
    package: str, config_name: str | None, folder: Path | None, base: str | None, form: str, everything: bool
) -> None:
    """Tell one package's story: its places, why they are there, and what driftbot would do."""
    if not re.fullmatch(NAME, package):
        raise UsageError(f"{package!r} is no package name; give the name alone, such as numpy")
    with open_session() as session:
        timeout = session.settings.git_timeout
        folder = folder or Checkout(Path(), timeout).top() or Path()
        config = load_config(session, config_name, folder)
        story = story_of(session, config, Checkout(folder, timeout), base, canonicalize_name(package))
    click.echo(_RENDERERS[form](story, everything=everything), nl=False)
    exit_with(ExitStatus.FAILED if story.errors else ExitStatus.OK)

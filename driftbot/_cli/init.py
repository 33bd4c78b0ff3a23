"""`init`."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from driftbot._cli.common import log_options, open_session
from driftbot._discover.guessing import Guesser
from driftbot._discover.scaffold import config_text
from driftbot._local.checkout import Checkout
from driftbot._pins.cells import PLATFORMS
from driftbot._util.errors import UsageError, WriteError
from driftbot._util.names import inside_path
from driftbot._util.safe_text import explain
from driftbot._watcher.config_source import DEFAULT_PATHS, ConfigSource


@click.command()
@click.option(
    "--config", "path", type=click.Path(path_type=Path), help="The file to write.  [default: driftbot.toml]"
)
@click.option(
    "--upstream", "upstreams", multiple=True, help="owner/repo@branch:path, or a file's address on GitHub."
)
@click.option("--file", "files", metavar="PATH", multiple=True, help="The requirements file to watch.")
@click.option("--python", "pythons", metavar="X.Y", multiple=True, help="A tested Python; may be repeated.")
@click.option("--platform", "platforms", type=click.Choice(list(PLATFORMS)), multiple=True)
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
        top = Checkout(Path(), session.settings.git_timeout).ask("rev-parse", "--show-toplevel")
        if top is None:
            raise UsageError("`init` must be run inside a git checkout")
        places = [path] if path else [Path(os.path.relpath(Path(top, name))) for name in DEFAULT_PATHS]
        if taken := next(filter(os.path.lexists, places), None):
            raise UsageError(f"{taken} exists already, and `init` never overwrites a config")
        inside = [inside_path(os.path.relpath(file, top)) for file in files]
        if not all(inside):
            raise UsageError("--file must name a file inside this checkout")
        guesser = Guesser(session, Checkout(Path(top), session.settings.git_timeout))
        drafts = guesser.watches(list(filter(None, inside)), upstreams, pythons, platforms)
    path = places[0]
    here = os.path.relpath(top, path.absolute().parent)
    data = config_text([d._replace(repo=here) if d.repo == "." else d for d in drafts]).encode()
    ConfigSource(str(path)).parse(data, session.settings.server_url)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror}") from None
    click.echo(f"Wrote {path}. Guessed:")
    for guess in guesser.guesses:
        click.echo(f"  - {explain(guess)}")
    if suggested := [suggestion.package for draft in drafts for suggestion in draft.suggestions]:
        click.echo(f"It suggests an `until`, commented out, for: {', '.join(suggested)}")
    click.echo(
        "Next: driftbot plan" + ("" if path in DEFAULT_PATHS else f" --config {shlex.quote(str(path))}")
    )

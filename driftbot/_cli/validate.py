"""`validate`."""

from collections.abc import Sequence

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._util.safe_text import explain
from driftbot._util.words import counted
from driftbot._watcher.config_source import find_config


@click.command()
@config_option
@watch_option
@log_options()
def validate(config_name: str | None, names: Sequence[str]) -> None:
    """Check a config, without reading the repositories that it names."""
    with open_session() as session:
        source = find_config(config_name, session.settings.server_url)
        watches = source.load(session).watches_named(names)
    click.echo(explain(f"{source.name} is valid: {counted(len(watches), 'watch')}"))

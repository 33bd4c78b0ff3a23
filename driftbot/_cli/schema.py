"""`schema`."""

import json

import click

from driftbot._config.schema import json_schema


@click.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    click.echo(json.dumps(json_schema(), indent=2))

"""`demo`."""

import sys

import click
from rich.console import Console

from driftbot._cli.common import log_options
from driftbot._demo.showing import show_story


@click.command()
@log_options()
def demo() -> None:
    """Show the whole job offline, on sample repositories."""
    show_story(Console(highlight=False, width=None if sys.stdout.isatty() else 110))

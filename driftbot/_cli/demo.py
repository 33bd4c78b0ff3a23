"""`demo`."""

import sys

import click
from rich.console import Console

from driftbot._cli.common import log_options
from driftbot._demo.story import show_story


@click.command()
@log_options()
def demo() -> None:
    """Show a cap's whole life offline, on a sample repository."""
    show_story(Console(highlight=False, width=None if sys.stdout.isatty() else 110))

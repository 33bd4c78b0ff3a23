"""`worker`."""

import os

import click

from driftbot._cli.common import config_option, log_options
from driftbot._server.worker import run_worker


@click.command()
@config_option
@click.option("--attached", is_flag=True, hidden=True, help="End at once when standard input closes.")
@click.option("--no-config", is_flag=True, hidden=True, help="The server has none, whatever is here by now.")
@log_options("info")
def worker(config_name: str | None, attached: bool, no_config: bool) -> None:
    """Run the jobs that `serve` queues in DRIFTBOT_QUEUE_URL."""
    run_worker(config_name, os.environ, attached=attached, no_config=no_config)

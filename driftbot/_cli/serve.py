"""`serve`."""

import os

import click

from driftbot._cli.common import config_option, log_options
from driftbot._server.server import run_server


@click.command()
@config_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="The port to listen on."
)
@log_options("info")
def serve(config_name: str | None, host: str, port: int) -> None:
    """Run the GitHub App: POST /webhook, GET /healthz and GET /metrics.

    With no config, it looks after every repository where the App is installed.
    It runs the jobs too, unless DRIFTBOT_QUEUE_URL leaves them to `driftbot worker`.
    """
    run_server(config_name, host, port, os.environ)

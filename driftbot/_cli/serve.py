"""`serve`."""

import gc
import os
import signal
import socket
from typing import TYPE_CHECKING

import click

from driftbot._cli.common import config_option, log_options
from driftbot._config.settings import Settings, read_settings
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._util.safe_text import keep_secret
from driftbot._watcher.config_source import find_config

if TYPE_CHECKING:
    from driftbot._server.jobs import Jobs


@click.command()
@config_option
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True)
@log_options("info")
def serve(config_name: str | None, host: str, port: int) -> None:
    """Run the GitHub App: POST /webhook, GET /healthz and GET /metrics.

    It runs the jobs too, unless DRIFTBOT_QUEUE_URL leaves them to `driftbot worker`.
    """
    secret = os.environ.get("DRIFTBOT_WEBHOOK_SECRET", "")
    if not secret.strip():
        raise UsageError("`serve` will not start without DRIFTBOT_WEBHOOK_SECRET")
    keep_secret(secret)
    import uvicorn

    from driftbot._server.background import Background
    from driftbot._server.webhook import make_app

    settings = read_settings(os.environ)
    jobs = open_jobs(config_name, settings, writes=not settings.queue_url, resume=False)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UsageError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = make_app(jobs, os.fsencode(secret))
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", lifespan="off", timeout_graceful_shutdown=5)
    )
    # uvicorn raises the signal again when it has stopped; this handler keeps that from killing the job.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    background = Background(jobs)
    background.start_sweeps()
    if not settings.queue_url:
        background.start_child([f"--config={jobs.config.source.name}", *log.options()])
    gc.freeze()  # a full collection of all that is imported would hold up every answer
    log.info("listening", host=host, port=listener.getsockname()[1])
    try:
        server.run([listener])
    finally:
        background.stop()


def open_jobs(config_name: str | None, settings: Settings, *, writes: bool, resume: bool) -> "Jobs":
    from driftbot._server.jobs import Jobs
    from driftbot._server.live_config import LiveConfig

    if writes and not settings.has_credentials:
        raise UsageError("jobs need DRIFTBOT_APP_ID and a private key, or GH_TOKEN")
    return Jobs(settings, LiveConfig(find_config(config_name, settings.server_url), settings, resume=resume))

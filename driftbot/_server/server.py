"""The server's process: it listens, keeps time, and without Redis also keeps a worker running."""

import gc
import os
import signal
import socket
from collections.abc import Mapping
from functools import partial
from typing import Any

import uvicorn
from starlette.applications import Starlette

from driftbot._config.settings import read_settings
from driftbot._server.background import Background
from driftbot._server.deadline import DeadlineProtocol
from driftbot._server.jobs import open_jobs
from driftbot._server.webhook import Routes
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._util.safe_text import keep_secret
from driftbot._watcher.config_source import NO_CONFIG, servers_config


def run_server(config_name: str | None, host: str, port: int, environ: Mapping[str, str]) -> None:
    """Serve until SIGTERM or SIGINT."""
    secret = _webhook_secret(environ)
    settings = read_settings(environ)
    has_own_worker = not settings.queue_url
    source = servers_config(config_name, settings.server_url)
    jobs = open_jobs(source, settings, writes=has_own_worker, resume=False)
    listener = _listen(host, port)
    app = Routes(jobs, secret).app()
    server = _http_server(app, settings.request_timeout)
    # uvicorn raises the signal again when it has stopped; this handler keeps that from killing the job.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    background = Background(jobs)
    background.start_sweeps()
    if has_own_worker:
        config_option = "--no-config" if source is NO_CONFIG else f"--config={source.name}"
        background.start_child([config_option, *log.options()])
    gc.freeze()  # A full collection of all that is imported would hold up every answer.
    log.info("listening", host=host, port=listener.getsockname()[1])
    try:
        server.run([listener])
    finally:
        background.stop()


def _http_server(app: Starlette, request_timeout: float) -> uvicorn.Server:
    protocol: Any = partial(DeadlineProtocol, request_timeout)
    config = uvicorn.Config(
        app,
        http=protocol,
        ws="none",
        lifespan="off",
        log_level="error",
        timeout_keep_alive=5,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def _webhook_secret(environ: Mapping[str, str]) -> bytes:
    secret = environ.get("DRIFTBOT_WEBHOOK_SECRET", "")
    if not secret.strip():
        raise UsageError("`serve` will not start without DRIFTBOT_WEBHOOK_SECRET")
    keep_secret(secret)
    return os.fsencode(secret)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UsageError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

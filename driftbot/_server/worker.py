"""A worker's process: it takes jobs from the queue."""

import os
import signal
import sys
import threading
from collections.abc import Mapping

from driftbot._config.settings import read_settings
from driftbot._git.command import stop_all
from driftbot._server.background import Background
from driftbot._server.jobs import open_jobs
from driftbot._util import log
from driftbot._watcher.config_source import NO_CONFIG, servers_config


def run_worker(
    config_name: str | None, environ: Mapping[str, str], *, attached: bool, no_config: bool
) -> None:
    """Work until SIGTERM or SIGINT. An `attached` worker is a server's child, and ends with it."""
    told_to_stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: told_to_stop.set())
    if attached:
        os.nice(10)  # The server's answers come first.
        threading.Thread(target=_end_with_parent, daemon=True).start()
    settings = read_settings(environ)
    source = NO_CONFIG if no_config else servers_config(config_name, settings.server_url)
    background = Background(open_jobs(source, settings, writes=True, resume=True))
    background.start_worker()
    log.info("waiting for jobs", pid=os.getpid())
    told_to_stop.wait()
    background.stop()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    stop_all()
    os._exit(3)

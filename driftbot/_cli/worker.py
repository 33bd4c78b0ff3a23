"""`worker`."""

import os
import signal
import sys
import threading

import click

from driftbot._cli.common import config_option, log_options
from driftbot._cli.serve import open_jobs
from driftbot._config.settings import read_settings
from driftbot._local.git import stop_all
from driftbot._util import log


@click.command()
@config_option
@click.option("--attached", is_flag=True, hidden=True, help="End at once when standard input closes.")
@log_options("info")
def worker(config_name: str | None, attached: bool) -> None:
    """Run the jobs that `serve` queues in DRIFTBOT_QUEUE_URL."""
    from driftbot._server.background import Background

    told_to_stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: told_to_stop.set())
    if attached:
        os.nice(10)  # the server's answers come first
        threading.Thread(target=_end_with_parent, daemon=True).start()
    background = Background(open_jobs(config_name, read_settings(os.environ), writes=True, resume=True))
    background.start_worker()
    log.info("waiting for jobs", pid=os.getpid())
    told_to_stop.wait()
    background.stop()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    stop_all()
    os._exit(3)

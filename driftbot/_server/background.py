"""The threads that take jobs and keep time."""

import gc
import logging
import math
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from cronsim import CronSim
from huey.signals import SIGNAL_ERROR

from driftbot._git.command import stop_all
from driftbot._server.events import EVERY_WATCH
from driftbot._server.jobs import Jobs
from driftbot._server.ledger import QUEUE_FAULTS, SWEEP
from driftbot._util import log

_IDLE_SECONDS = 0.1
_RESCUE_SECONDS = 2
_CONFIG_SECONDS = 60
_GRACE_SECONDS = 25


class Background:
    """Huey's own consumer takes over the main thread and the signals, so its queue is turned from here."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._child: subprocess.Popen[bytes] | None = None
        self._swept: datetime | None = None
        self._rescued = -math.inf
        self._refreshed = time.monotonic()
        gc.set_threshold(2000)  # A command's setting would let a long life's garbage pile up.
        logging.getLogger("huey").disabled = True

        def failed(_signal: str, _task: object, error: BaseException) -> None:
            log.crash("a job failed", error)

        jobs.huey.signal(SIGNAL_ERROR)(failed)

    def start_worker(self) -> None:
        self._start(self._work, _IDLE_SECONDS)

    def start_child(self, arguments: Sequence[str]) -> None:
        """Keep a worker running as a child process, where a long computation cannot delay an answer."""

        def keep() -> bool:
            if self._child and self._child.poll() is None:
                return False
            if self._child:
                log.error("the worker has ended; starting another", status=self._child.returncode)
                self._child.communicate()
            # It is told of this process's end, even by a kill, when its standard input closes.
            command = [sys.executable, "-P", "-m", "driftbot", "worker", "--attached", *arguments]
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE)
            return False

        self._start(keep, 2)

    def start_sweeps(self) -> None:
        self._start(self._keep_time, 1)

    def stop(self) -> None:
        """Let the job in hand end. One that takes too long is left to the next start, as after a kill."""
        self._stopping.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        if self._child:
            self._child.terminate()
            self._child.wait()
        stop_all()
        log.info("stopped")

    def _start(self, step: Callable[[], bool], pause: float) -> None:
        """Repeat a step in a thread of its own, with a pause whenever it says that it found no work."""

        def loop() -> None:
            while not self._stopping.is_set():
                try:
                    if not step():
                        self._stopping.wait(pause)
                except QUEUE_FAULTS as error:
                    log.error("the queue is down", cause=error)
                    self._stopping.wait(2)
                except Exception as error:
                    log.crash("a background step failed", error)
                    self._stopping.wait(2)

        self._threads.append(threading.Thread(target=loop, daemon=True))
        self._threads[-1].start()

    def _work(self) -> bool:
        huey = self._jobs.huey
        if task := huey.dequeue():
            huey.execute(task)
            return True
        for due in huey.read_schedule():
            huey.enqueue(due)
        if time.monotonic() > self._rescued + _RESCUE_SECONDS:
            self._rescued = time.monotonic()
            self._jobs.rescue()
        return False

    def _keep_time(self) -> bool:
        config, now = self._jobs.config, datetime.now(UTC)
        if self._swept is None or next(CronSim(config.current.sweep, self._swept)) <= now:
            self._jobs.request([EVERY_WATCH], SWEEP)
            self._swept = now
        # Events are matched against this process's config, and the jobs may be running elsewhere.
        is_cheap_to_read = config.source.address is None and config.fault is None
        is_old = time.monotonic() > self._refreshed + _CONFIG_SECONDS
        if is_cheap_to_read or config.pushed_to or is_old:
            self._refreshed = time.monotonic()
            config.refresh()
        return False

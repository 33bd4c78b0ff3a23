"""The queue's tasks. A job carries no data: it looks at whichever watches are waiting."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice

from driftbot._config.schema import Config, Watch
from driftbot._config.settings import Settings
from driftbot._pipeline.run import Run
from driftbot._remote.github import Hold
from driftbot._remote.session import Session
from driftbot._report.result import Result
from driftbot._server.events import EVERY_WATCH
from driftbot._server.ledger import Ledger, open_huey
from driftbot._server.live_config import LiveConfig
from driftbot._util import log

# Watches in one job share their fetches, but each holds a lock, which may be an open file.
_BATCH = 100
_RETRIES = 5


class Jobs:
    def __init__(self, settings: Settings, config: LiveConfig) -> None:
        self.config = config
        self.huey = open_huey(settings.queue_url, settings.cache, config.source.identity)
        self.ledger = Ledger(self.huey, settings.cache, config.source.identity)
        self._settings = settings
        self._holds: dict[str, Hold] = {}
        # Huey stores a task under its module and name: these must stay for the tasks that are queued.
        self._look = self.huey.task(name="look")(self.look)
        self._retry = self.huey.task(name="retry")(self.retry)

    def request(self, watches: Iterable[str], cause: str) -> None:
        """Have these watches looked at again. Those that wait already add no job."""
        if [watch for watch in watches if self.ledger.mark(watch, cause)]:
            self._look()

    def rescue(self) -> None:
        """Queue a job for the watches whose job was lost with its worker."""
        if self.ledger.marked("owed", "waiting") and not self.huey.pending_count():
            self._look()

    def retry(self, watch: str) -> None:
        if self.ledger.record(watch).failures_in_a_row:
            self.request([watch], "retry")

    def look(self) -> None:
        if not self.ledger.marked("owed", "waiting"):
            return
        with self.ledger.claims() as claim:
            # Marks are taken before anything is read, so no change can slip between the two.
            sweep = self.ledger.start(EVERY_WATCH)
            due = (
                name for name in self.ledger.marked("owed", "waiting") if name != EVERY_WATCH and claim(name)
            )
            causes = {name: cause for name in islice(due, _BATCH) if (cause := self.ledger.start(name))}
            config = self.config.refresh() if sweep or causes else self.config.current
            if sweep:
                for watch in config.watch:
                    if watch.name not in causes:
                        self.ledger.mark(watch.name, sweep)
                self.ledger.finish(EVERY_WATCH)
            watches = [watch for watch in config.watch if watch.name in causes]
            for gone in causes.keys() - {watch.name for watch in watches}:
                log.warning("a watch was due that the config does not have", watch=gone)
                self.ledger.finish(gone)
            if watches:
                self._run(config, watches, causes)
        # Whoever claims a watch also answers for the events that came meanwhile.
        if (sweep or causes) and self.ledger.marked("waiting"):
            self._look()

    def _run(self, config: Config, watches: Sequence[Watch], causes: dict[str, str]) -> None:
        by_watch: dict[str, list[Result]] = {watch.name: [] for watch in watches}
        try:
            with Session(self._settings, holds=self._holds) as session:
                for result in Run(session, config, write=True).over(watches, causes):
                    by_watch[result.plan.snapshot.watch.name].append(result)
        except Exception as error:
            log.crash("a job failed", error)
        for name, results in by_watch.items():
            with log.context(watch=name, delivery=causes[name]):
                self._finish(name, results)

    def _finish(self, name: str, results: Sequence[Result]) -> None:
        record = self.ledger.record(name)
        record.runs += 1
        for error in (errors := [error for result in results for error in result.errors]):
            log.error(error)
        for result in results:
            base = result.plan.snapshot.base
            for stuck in (finding for finding in result.findings if finding.kind == "stuck"):
                log.warning("stuck", base=base, package=stuck.package, cause=stuck.detail)
            if result.held and not result.stuck:
                log.info("held back", base=base, cause=result.held)
        if results and not errors:
            record.failures_in_a_row, record.last_success = 0, time.time()
            record.tracked = sorted({u.where for result in results for u in result.plan.snapshot.upstreams})
        else:
            record.failed_runs += 1
            record.failures_in_a_row += 1
            record.tracked = None
        self.ledger.finish(name, record)
        if 0 < record.failures_in_a_row <= _RETRIES:
            delay = self._settings.retry_delay * 2 ** (record.failures_in_a_row - 1)
            delay += round(max((hold.left for hold in self._holds.values()), default=0))
            log.warning("the watch will be tried again", seconds=delay)
            self._retry.schedule((name,), delay=delay)

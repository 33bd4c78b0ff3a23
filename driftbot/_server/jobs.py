"""The queue's tasks. A job carries no data: it looks at whichever watches and repositories are waiting."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from driftbot._config.schema import Config, Watch
from driftbot._config.settings import Settings
from driftbot._github.api import RateLimitHold
from driftbot._pipeline.run import Run
from driftbot._policy.findings import FindingKind
from driftbot._report import sentences
from driftbot._report.result import Result
from driftbot._server.events import EVERY_WATCH
from driftbot._server.ledger import SWEEP, Ledger, Mark, Record, open_huey
from driftbot._server.live_config import LiveConfig
from driftbot._server.repository_events import EVERY_ACCOUNT
from driftbot._server.repository_jobs import RepositoryJobs
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._watcher.config_source import NO_CONFIG, ConfigSource

# Watches in one job share their fetches, but each holds a lock, which may be an open file.
_BATCH = 100
# An event waits for the job in hand, so that takes few repositories.
_REPOSITORIES_IN_A_BATCH = 10
_RETRIES = 5


class Jobs:
    """Queues the watches that need a look, and runs them."""

    def __init__(self, settings: Settings, config: LiveConfig) -> None:
        self.config = config
        self.huey = open_huey(settings.queue_url, settings.cache, config.source.identity)
        self.ledger = Ledger(self.huey, settings.cache, config.source.identity)
        self.settings = settings
        self._holds: dict[str, RateLimitHold] = {}
        self._repositories = RepositoryJobs(settings, self.ledger, self._holds, self._finish)
        # Huey stores a task under its module and name: these must stay for the tasks that are queued.
        self._look = self.huey.task(name="look")(self.look)
        self._retry = self.huey.task(name="retry")(self.retry)

    def request(self, watches: Iterable[str], cause: str) -> None:
        """Have these watches looked at again. Those that wait already add no job."""
        newly_waiting = [watch for watch in watches if self.ledger.mark(watch, cause)]
        if newly_waiting:
            self._look()

    def rescue(self) -> None:
        """Queue a job for the watches whose job was lost with its worker."""
        if self.ledger.due() and not self.huey.pending_count():
            self._look()

    def retry(self, watch: str) -> None:
        if self.ledger.record(watch).failures_in_a_row:
            self.request([watch], "retry")

    def look(self) -> None:
        """Run the watches that are due and that no other worker has."""
        if not self.ledger.due():
            return
        with self.ledger.claims() as claim:
            # Marks are taken before anything is read, so no change can slip between the two.
            sweep = self.ledger.start(EVERY_WATCH)
            causes = self._start_batch(claim)
            if not sweep and not causes:
                return
            config = self.config.refresh()
            if sweep:
                for watch in config.watch:
                    if watch.name not in causes:
                        self.ledger.mark(watch.name, sweep)
                if config.installations:
                    self.ledger.mark(EVERY_ACCOUNT, SWEEP)
                self.ledger.finish(EVERY_WATCH)
            if config.installations:
                for name in [name for name in causes if "/" in name]:
                    with log.context(delivery=causes[name]):
                        self._repositories.look(name, causes.pop(name), config)
            watches = [watch for watch in config.watch if watch.name in causes]
            for gone in causes.keys() - {watch.name for watch in watches}:
                log.warning("a watch was due that the config does not have", watch=gone)
                self.ledger.finish(gone)
            if watches:
                self._run(config, watches, causes)
        # Whoever claims a watch also answers for the events that came meanwhile.
        if self.ledger.marked(Mark.WAITING):
            self._look()

    def _start_batch(self, claim: Callable[[str], bool]) -> dict[str, str]:
        """The watches of this job, each with the cause of its run."""
        causes: dict[str, str] = {}
        due, records = self.ledger.due(), self.ledger.records()
        watches = [name for name in due if "/" not in name and name != EVERY_WATCH]
        installed = [name for name in due if "/" in name]
        # Events go before the sweep, and in it those that have waited longest, in case it is cut short.
        installed.sort(key=lambda name: (due[name] == SWEEP, records.get(name, Record()).last_success or 0))
        for names, most in ((watches, _BATCH), (installed, _REPOSITORIES_IN_A_BATCH)):
            for name in islice(filter(claim, names), most):
                if cause := self.ledger.start(name):
                    causes[name] = cause
        return causes

    def _run(self, config: Config, watches: Sequence[Watch], causes: dict[str, str]) -> None:
        by_watch: dict[str, list[Result]] = {watch.name: [] for watch in watches}
        try:
            with Session(self.settings, holds=self._holds) as session:
                for result in Run(session, config, write=True).over(watches, causes):
                    by_watch[result.plan.snapshot.watch.name].append(result)
        except Exception as error:
            log.crash("a job failed", error)
        for name, results in by_watch.items():
            with log.context(watch=name, delivery=causes[name]):
                went_well = bool(results) and not any(result.errors for result in results)
                self._finish(name, results, went_well)

    def _finish(self, name: str, results: Sequence[Result], went_well: bool) -> None:
        _log_troubles(results)
        record = self.ledger.record(name)
        record.runs += 1
        if went_well:
            record.failures_in_a_row = 0
            record.last_success = time.time()
            record.tracked = sorted(_tracked(results))
        else:
            record.failed_runs += 1
            record.failures_in_a_row += 1
            record.tracked = None
        self.ledger.finish(name, record)
        if record.failures_in_a_row:
            self._schedule_retry(name, record)

    def _schedule_retry(self, name: str, record: Record) -> None:
        if record.failures_in_a_row > _RETRIES:
            return
        delay = self.settings.retry_delay * 2 ** (record.failures_in_a_row - 1)
        holds = [self._repositories.hold_of(name)] if "/" in name else self._holds.values()
        delay += round(max((hold.left for hold in holds), default=0))
        log.warning("the watch will be tried again", seconds=delay)
        self._retry.schedule((name,), delay=delay)


def open_jobs(source: ConfigSource, settings: Settings, *, writes: bool, resume: bool) -> Jobs:
    """A process that `writes` needs credentials. One that may `resume` starts even under a broken config."""
    if writes and not settings.has_credentials:
        raise UsageError("jobs need DRIFTBOT_APP_ID and a private key, or GH_TOKEN")
    config = LiveConfig(source, settings, resume=resume)
    if writes and config.current.installations and not settings.app:
        why = "there is no config" if source is NO_CONFIG else "the config says installations = true"
        raise UsageError(
            f"{why}, so jobs need DRIFTBOT_APP_ID and a private key; a token has no installations"
        )
    return Jobs(settings, config)


def _tracked(results: Sequence[Result]) -> set[str]:
    """Each `owner/repo@branch` that was read as a source."""
    places: set[str] = set()
    for result in results:
        places.update(upstream.where for upstream in result.plan.snapshot.upstreams)
    return places


def _log_troubles(results: Sequence[Result]) -> None:
    """A server has no report, so its log says what needs a person."""
    for result in results:
        base = result.plan.snapshot.base
        for error in result.errors:
            log.error(error)
        for finding in result.findings:
            if finding.kind is FindingKind.STUCK:
                log.warning(
                    "stuck", base=base, package=finding.package, cause=sentences.describe(finding.fact)
                )
        if result.held and not result.stuck:
            log.info("held back", base=base, cause=result.held)

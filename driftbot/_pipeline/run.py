"""One pass over some watches: what the command line, cron and the App all do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from driftbot._checks.installer import Installers
from driftbot._config.repos import Repo
from driftbot._config.schema import Config, Watch
from driftbot._pipeline.planning import Planner
from driftbot._pipeline.pull_requests import Allowance, PullRequests
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._remote.session import Session
from driftbot._report.result import Outcome, Result
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._util.safe_text import explain
from driftbot._watcher.watcher import Watcher, WorkingTree
from driftbot._writer.dashboard import keep_dashboard
from driftbot._writer.inspector import Inspectors
from driftbot._writer.writer import Outdated

_REREADS = 2


class Run:
    """The one driver: it reads, plans and writes, and reads again if the world has moved meanwhile."""

    def __init__(
        self, session: Session, config: Config, *, write: bool, tree: WorkingTree | None = None
    ) -> None:
        self._session = session
        self._config = config
        self._write = write
        self._tree = tree
        self._allowance = Allowance(config.max_new_pull_requests)

    def over(self, watches: Sequence[Watch], deliveries: Mapping[str, str] | None = None) -> list[Result]:
        """`deliveries` says, for the logs, which webhook delivery asked for each watch."""
        pull_requests = self._start(self._session)
        results = []
        for snapshot in pull_requests.watcher.read(watches):
            asked_by = {"delivery": deliveries[snapshot.watch.name]} if deliveries else {}
            with log.context(watch=snapshot.watch.name, base=snapshot.base, **asked_by):
                self._session.progress(f"planning {snapshot.watch.name} on {snapshot.base}")
                try:
                    result = self._one(snapshot, pull_requests, _REREADS)
                except Exception as error:
                    # A fault of ours in one watch must not stop the others.
                    log.crash("driftbot failed", error)
                    broken = replace(snapshot, errors=(f"driftbot failed: {explain(repr(error))}",))
                    result = Result(Plan(broken, (), (), ()), None)
                edits = len(result.plan.edited)
                log.info("planned", edits=edits, outcome=result.outcome, errors=len(result.errors))
            results.append(result)
        if self._write:
            return self._with_dashboards(results, pull_requests.inspectors)
        return results

    def _start(self, session: Session) -> PullRequests:
        watcher = Watcher(session, self._config, datetime.now(UTC).date(), self._tree)
        planner = Planner(watcher.baseline, Installers(session))
        rereading = session is not self._session
        return PullRequests(session, watcher, planner, Inspectors(session), self._allowance, rereading)

    def _one(self, snapshot: Snapshot, pull_requests: PullRequests, rereads: int) -> Result:
        if snapshot.errors or not (self._session.settings.has_credentials and snapshot.watch.repo.slug):
            return self._without_github(snapshot, pull_requests)
        if self._tree:
            return pull_requests.for_checkout(snapshot)
        try:
            return pull_requests.settle(snapshot, write=self._write)
        except Outdated as error:
            log.info("planning again", cause=error)
            return self._again(snapshot, error, rereads)

    def _without_github(self, snapshot: Snapshot, pull_requests: PullRequests) -> Result:
        """The result where a read has failed, there are no credentials, or the target is hosted elsewhere."""
        settings = self._session.settings
        outcome = Outcome.NONE if settings.has_credentials and not self._tree else None
        result = pull_requests.unsent(pull_requests.planner.plan(snapshot), outcome)
        if self._write and result.proposal:
            error = f"{snapshot.watch.repo} is not on {settings.server_url}; use `driftbot apply` there"
            return replace(result, write_errors=[error])
        return result

    def _again(self, snapshot: Snapshot, cause: Outdated, rereads: int) -> Result:
        """Read the watch afresh and start over, at most `rereads` times."""
        with self._session.afresh() as session:
            pull_requests = self._start(session)
            if rereads:
                for fresh in pull_requests.watcher.read([snapshot.watch]):
                    if fresh.base == snapshot.base:
                        return self._one(fresh, pull_requests, rereads - 1)
            return pull_requests.unsent(pull_requests.planner.failed(snapshot, cause), Outcome.NONE)

    def _with_dashboards(self, results: list[Result], inspectors: Inspectors) -> list[Result]:
        by_repo: dict[Repo, list[int]] = {}
        for index, result in enumerate(results):
            watch = result.plan.snapshot.watch
            if self._config.has_dashboard(watch) and watch.repo.slug:
                by_repo.setdefault(watch.repo, []).append(index)
        for repo, indexes in by_repo.items():
            names = [w.name for w in self._config.watch if w.repo == repo and self._config.has_dashboard(w)]
            try:
                keep_dashboard(self._session, inspectors.of(repo), repo, [results[i] for i in indexes], names)
            except DriftbotError as error:
                first = results[indexes[0]]
                errors = [*first.write_errors, f"the dashboard was not kept: {explain(error)}"]
                results[indexes[0]] = replace(first, write_errors=errors)
        return results

"""One pass over some watches: what the command line, cron and the App all do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from driftbot._checks.installer import Installers
from driftbot._config.repos import Repo
from driftbot._config.schema import Config, Watch
from driftbot._pipeline.planning import Planner
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._remote.session import Session
from driftbot._report.result import Outcome, Result
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._util.safe_text import explain
from driftbot._watcher.watcher import Watcher, WorkingTree
from driftbot._writer.writer import Allowance, Outdated, Writer

_REREADS = 2


class Run:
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
        watcher, writer = self._start(self._session)
        results = []
        for snapshot in watcher.read(watches):
            asked_by = {"delivery": deliveries[snapshot.watch.name]} if deliveries else {}
            with log.context(watch=snapshot.watch.name, base=snapshot.base, **asked_by):
                self._session.progress(f"planning {snapshot.watch.name} on {snapshot.base}")
                try:
                    result = self._one(snapshot, watcher, writer, _REREADS)
                except Exception as error:  # a fault of ours in one watch must not stop the others
                    log.crash("driftbot failed", error)
                    broken = replace(snapshot, errors=(f"driftbot failed: {explain(repr(error))}",))
                    result = Result(Plan(broken, (), (), ()), None)
                log.info(
                    "planned",
                    edits=len(result.plan.edited),
                    outcome=result.outcome,
                    errors=len(result.errors),
                )
            results.append(result)
        return self._with_dashboards(results, writer) if self._write else results

    def _start(self, session: Session) -> tuple[Watcher, Writer]:
        watcher = Watcher(session, self._config, datetime.now(UTC).date(), self._tree)
        planner = Planner(watcher.baseline, Installers(session))
        return watcher, Writer(session, planner, self._allowance, rereading=session is not self._session)

    def _one(self, snapshot: Snapshot, watcher: Watcher, writer: Writer, rereads: int) -> Result:
        watch = snapshot.watch
        signed_in = self._session.settings.has_credentials
        if snapshot.errors or not (signed_in and watch.repo.slug):
            result = writer.unsent(
                writer.planner.plan(snapshot), Outcome.NONE if signed_in and not self._tree else None
            )
            if self._write and result.proposal:
                error = (
                    f"{watch.repo} is not on {self._session.settings.server_url}; use `driftbot apply` there"
                )
                return replace(result, write_errors=[error])
            return result
        if self._tree:
            return writer.for_checkout(snapshot)
        try:
            return writer.settle(snapshot, write=self._write)
        except Outdated as error:
            log.info("planning again", cause=error)
            with self._session.afresh() as session:
                watcher, writer = self._start(session)
                again = (s for s in watcher.read([watch]) if s.base == snapshot.base) if rereads else iter(())
                if fresh := next(again, None):
                    return self._one(fresh, watcher, writer, rereads - 1)
                return writer.unsent(writer.planner.failed(snapshot, error), Outcome.NONE)

    def _with_dashboards(self, results: list[Result], writer: Writer) -> list[Result]:
        by_repo: dict[Repo, list[int]] = {}
        for index, result in enumerate(results):
            watch = result.plan.snapshot.watch
            if self._config.has_dashboard(watch) and watch.repo.slug:
                by_repo.setdefault(watch.repo, []).append(index)
        for repo, indexes in by_repo.items():
            from driftbot._writer.dashboard import keep_dashboard

            names = [w.name for w in self._config.watch if w.repo == repo and self._config.has_dashboard(w)]
            try:
                keep_dashboard(
                    self._session, writer.inspector(repo), repo, [results[i] for i in indexes], names
                )
            except DriftbotError as error:
                first = results[indexes[0]]
                errors = [*first.write_errors, f"the dashboard was not kept: {explain(error)}"]
                results[indexes[0]] = replace(first, write_errors=errors)
        return results

"""One pass over some watches: what the command line, cron and the App all do."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from driftbot._config.repos import Repo
from driftbot._config.schema import Config, Watch
from driftbot._local.process_lock import locked
from driftbot._pipeline.allowance import Allowance
from driftbot._pipeline.planning import Planner
from driftbot._policy.decisions import Reason
from driftbot._policy.plan import Plan
from driftbot._policy.snapshot import Snapshot
from driftbot._report.result import Outcome, Result
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._watcher.watcher import Watcher, WorkingTree

if TYPE_CHECKING:
    from driftbot._writer.inspector import Inspectors
    from driftbot._writer.writer import Outdated

_MOST_REREADS = 2


class Run:
    """The one driver: it reads, plans and writes, and reads again if a branch has moved meanwhile."""

    def __init__(
        self,
        session: Session,
        config: Config,
        *,
        write: bool,
        tree: WorkingTree | None = None,
        ages: bool = False,
        pull_requests: bool = True,
    ) -> None:
        """With `ages`, every temporary pin's age is looked up, as it is for a dashboard.

        Without `pull_requests`, none is read or written.
        """
        self._has_pull_requests = pull_requests
        self._ages = ages
        self._session = session
        self._config = config
        self._write = write
        self._tree = tree
        self._allowance = Allowance(config.max_new_pull_requests)

    def over(self, watches: Sequence[Watch], deliveries: Mapping[str, str] | None = None) -> list[Result]:
        """At least one result for each watch and base branch, and one for each pull request.

        `deliveries` says, for the logs, which webhook delivery asked for each watch.
        """
        reading = _Reading(self._session, self._config, self._tree, ages=self._ages)
        results = []
        for snapshot in reading.watcher.read(watches):
            asked_by = {"delivery": deliveries[snapshot.watch.name]} if deliveries else {}
            with log.context(watch=snapshot.watch.name, base=snapshot.base, **asked_by):
                self._session.progress(f"planning {snapshot.watch.name} on {snapshot.base}")
                try:
                    found = self._results(snapshot, reading)
                except Exception as error:
                    # A fault of ours in one watch must not stop the others.
                    log.crash("driftbot failed", error)
                    broken = replace(snapshot, errors=(f"driftbot failed: {explain(repr(error))}",))
                    found = [Result(Plan(broken, (), (), ()), None)]
                for result in found:
                    edits = len(result.plan.edited)
                    log.info("planned", edits=edits, outcome=result.outcome, errors=len(result.errors))
            # The results keep their snapshots, and a run may have a thousand.
            snapshot.worked_out.clear()
            results += found
        if self._write:
            return self._with_dashboards(results, reading.inspectors)
        return results

    def _results(self, snapshot: Snapshot, reading: "_Reading") -> list[Result]:
        if self._tree and self._tree.is_scan:
            return [Result(reading.planner.plan(snapshot), None)]
        if not self._has_pull_requests:
            return self._unsent(reading.planner.split(reading.planner.plan(snapshot)), Outcome.NONE)
        if snapshot.errors or not (self._session.settings.has_credentials and snapshot.watch.repo.slug):
            return self._without_github(snapshot, reading)
        if snapshot.watch.auto and not snapshot.watch.pull_request.branch:
            from driftbot._writer.rulesets import with_allowed_branch

            api = reading.inspectors.of(snapshot.watch.repo).api
            try:
                snapshot = replace(snapshot, watch=with_allowed_branch(api, snapshot.watch, snapshot.base))
            except DriftbotError as error:
                return self._unsent([reading.planner.failed(snapshot, error)], Outcome.NONE)
        if self._tree:
            return self._for_checkout(snapshot, reading)
        return self._on_github(snapshot, reading)

    def _without_github(self, snapshot: Snapshot, reading: "_Reading") -> list[Result]:
        """Where a read has failed, there are no credentials, or the target is hosted elsewhere."""
        settings = self._session.settings
        outcome = Outcome.NONE if settings.has_credentials and not self._tree else None
        results = self._unsent(reading.planner.split(reading.planner.plan(snapshot)), outcome)
        if not self._write:
            return results
        error = f"{snapshot.watch.repo} is not on {settings.server_url}; use `driftbot apply` there"
        return [replace(result, write_errors=[error]) if result.proposal else result for result in results]

    def _for_checkout(self, snapshot: Snapshot, reading: "_Reading") -> list[Result]:
        """Refusals count, but no outcome is told: a run would not read this working tree."""
        from driftbot._pipeline.branch_states import BranchStates

        branch_states = BranchStates(
            snapshot, reading.planner, reading.inspectors.of(snapshot.watch.repo), None
        )
        plan = branch_states.whole()
        if not (plan.changes or plan.trials) or _rests_on_the_checkout(plan):
            return self._unsent(reading.planner.split(plan))
        try:
            return self._unsent(branch_states.plans())
        except DriftbotError as error:
            return self._unsent([reading.planner.failed(snapshot, error)])

    def _on_github(self, snapshot: Snapshot, reading: "_Reading") -> list[Result]:
        from driftbot._evidence.ci.reader import CiReader
        from driftbot._pipeline.branch_states import BranchStates
        from driftbot._pipeline.holds import Holds
        from driftbot._pipeline.pull_requests import PullRequests
        from driftbot._writer.writer import Outdated, Writer

        inspector = reading.inspectors.of(snapshot.watch.repo)
        branch_states = BranchStates(snapshot, reading.planner, inspector, snapshot.commit)
        ci = CiReader(reading.session, snapshot.watch.repo)
        pull_requests = PullRequests(
            branch_states,
            Writer(reading.session, snapshot.watch.repo, inspector),
            ci,
            Holds(snapshot, reading.planner, ci, inspector, branch_states),
            self._allowance,
            reading.check_upstreams,
            write=self._write,
        )
        allowed = self._allowance.left
        # Runs on one machine take turns. Between machines, GitHub's refusals sort them out.
        turn = locked(self._session.settings.cache, f"{snapshot.where} {snapshot.watch.name}")
        try:
            with turn if self._write else nullcontext():
                results = pull_requests.settle()
        except Outdated as error:
            log.info("planning again", cause=error)
            if not self._write:
                self._allowance.left = allowed
            results = self._again(snapshot, reading, error)
        except DriftbotError as error:
            results = self._unsent([reading.planner.failed(snapshot, error)], Outcome.NONE)
        if self._write:
            return _with_earlier_writes(results, pull_requests.settled.values())
        return results

    def _again(self, snapshot: Snapshot, earlier: "_Reading", cause: "Outdated") -> list[Result]:
        """Read the watch afresh and start over, unless that has been done too often."""
        if earlier.rereads < _MOST_REREADS:
            with self._session.afresh() as session:
                reading = _Reading(session, self._config, self._tree, earlier.rereads + 1, ages=self._ages)
                for fresh in reading.watcher.read([snapshot.watch]):
                    if fresh.base == snapshot.base:
                        return self._results(fresh, reading)
        return self._unsent([earlier.planner.failed(snapshot, cause)], Outcome.NONE)

    def _unsent(self, plans: Iterable[Plan], outcome: Outcome | None = None) -> list[Result]:
        """The results of plans that do not go to GitHub."""
        from driftbot._report.proposal import propose

        return [Result(plan, propose(plan, self._session.settings.server_url), outcome) for plan in plans]

    def _with_dashboards(self, results: list[Result], inspectors: "Inspectors") -> list[Result]:
        from driftbot._writer.dashboard import keep_dashboard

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


class _Reading:
    """The objects that cache what they read. A second attempt at a watch gets new ones."""

    def __init__(
        self, session: Session, config: Config, tree: WorkingTree | None, rereads: int = 0, *, ages: bool
    ) -> None:
        self.session = session
        self.rereads = rereads
        self.watcher = Watcher(session, config, datetime.now(UTC).date(), tree, ages=ages)
        self.planner = Planner(
            session, only_guards=tree is not None and tree.is_scan, base_of=self.watcher.base_of
        )

    @cached_property
    def inspectors(self) -> "Inspectors":
        from driftbot._writer.inspector import Inspectors

        return Inspectors(self.session)

    def check_upstreams(self, snapshot: Snapshot) -> None:
        """A slow run must not undo the pull request that a quicker one made from newer commits.

        After a reread they are not checked again: a busy upstream would never be caught up with.
        """
        from driftbot._writer.writer import Outdated

        if not self.rereads and (upstream := self.watcher.moved(snapshot)):
            raise Outdated(f"{upstream.where} has moved since it was read")


def _rests_on_the_checkout(plan: Plan) -> bool:
    """Whether it only keeps files of one repository in step. A hook or a CI gate does that offline."""
    if upstreams := plan.snapshot.upstreams:
        return all(upstream.same_repo for upstream in upstreams)
    return not plan.trials and all(decision.reason is Reason.ALIGNED for decision in plan.edited)


def _with_earlier_writes(results: list[Result], earlier: Iterable[Result]) -> list[Result]:
    """What was written before the watch was read again, or before a read failed, is still reported."""
    written = {
        result.plan.branch: result
        for result in earlier
        if result.write_errors or (result.outcome and result.outcome.is_write)
    }
    merged = []
    for result in results:
        first = None if result.plan.snapshot.errors else written.pop(result.plan.branch, None)
        if first and first is not result:
            outcome = _both(first.outcome, result.outcome)
            errors = dict.fromkeys((*first.write_errors, *result.write_errors))
            result = replace(result, outcome=outcome, write_errors=list(errors))
        merged.append(result)
    return [*written.values(), *merged]


def _both(first: Outcome | None, second: Outcome | None) -> Outcome | None:
    """What one run has done to a pull request that it came to twice."""
    if first is Outcome.OPENED and second is Outcome.UPDATED:
        return first
    return second if second and second.is_write else first

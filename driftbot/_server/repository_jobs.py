"""The jobs that list the installed repositories, and those that visit one."""

from collections.abc import Callable, Sequence

from driftbot._config.schema import Config
from driftbot._config.settings import Settings
from driftbot._github.api import RateLimitHold
from driftbot._installations.listing import delete_other_caches, find_installed, list_installed
from driftbot._installations.sweep import has_requests_to_spare
from driftbot._installations.visit import visit
from driftbot._report.result import Result
from driftbot._server.ledger import SWEEP, Ledger, Record
from driftbot._server.repository_events import EVERY_ACCOUNT, account_named
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._util.names import is_slug

Finish = Callable[[str, Sequence[Result], bool], None]
"""Records a run by its name, its results and whether it went well. One that did not is tried again."""


class RepositoryJobs:
    """Does what is due under `owner/repo`, `owner/*` and `*/*`."""

    def __init__(
        self, settings: Settings, ledger: Ledger, holds: dict[str, RateLimitHold], finish: Finish
    ) -> None:
        self._settings = settings
        self._ledger = ledger
        self._holds = holds
        self._finish = finish

    def hold_of(self, name: str) -> RateLimitHold:
        """The rate limit of its account. Another account's is no reason to wait."""
        with Session(self._settings, holds=self._holds) as session:
            return session.hold_of(name.partition("/")[0])

    def look(self, name: str, cause: str, config: Config) -> None:
        try:
            with Session(self._settings, holds=self._holds) as session:
                if is_slug(name):
                    self._visit(session, name, cause, config)
                else:
                    self._list(session, name)
            return
        except DriftbotError as error:
            log.error("cannot ask GitHub where the App is installed", watch=name, cause=error)
        except Exception as error:
            log.crash("a job failed", error)
        self._finish(name, [], False)

    def _list(self, session: Session, name: str) -> None:
        """Have the repositories of one account wait, or those of all."""
        found = list_installed(session, None if name == EVERY_ACCOUNT else name.partition("/")[0])
        if name == EVERY_ACCOUNT:
            delete_other_caches(session, found)
        repositories = {installed.name.lower() for installed in found.repositories}
        for repository in sorted(repositories):
            self._ledger.mark(repository, SWEEP)
        unlisted = {account_named(owner): error for owner, error in found.errors.items()}
        for known in filter(is_slug, self._ledger.records().keys() - repositories):
            account = account_named(known.partition("/")[0])
            if name in (EVERY_ACCOUNT, account) and account not in unlisted:
                self._ledger.forget(known)
        for account, error in unlisted.items():
            log.error(error)
            self._finish(account, [], False)
        if name not in unlisted:
            self._ledger.finish(name, Record())

    def _visit(self, session: Session, name: str, cause: str, config: Config) -> None:
        if cause == SWEEP and not has_requests_to_spare(session, name):
            self._ledger.finish(name)
            return
        installed = find_installed(session, name)
        if installed is None:
            self._ledger.forget(name)
            self._ledger.finish(name)
            return
        done = visit(session, installed, config)
        if done.config or not done.errors:
            record = self._ledger.record(name)
            record.config = done.config.data if done.config else None
            self._ledger.keep(name, record)
        with log.context(repo=installed.name):
            self._finish(name, done.results, not done.has_failed)

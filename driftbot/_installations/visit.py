"""One look at one repository: run its config, tell its owners what is wrong with that, or offer one."""

from msgspec import Struct, field

from driftbot._config.auto import AUTO_CONFIG
from driftbot._config.load import parse_config
from driftbot._config.schema import Config
from driftbot._github.installations import Installed
from driftbot._installations.confined_session import VISIT_LOCK, ConfinedSession
from driftbot._installations.own_config import ConfigFile, missing_things, parse_own_config, read_own_config
from driftbot._local.process_lock import locked
from driftbot._pipeline.run import Run
from driftbot._report.onboarding import CONFIG_PATH
from driftbot._report.result import Result
from driftbot._report.visit import Notice
from driftbot._session import Session
from driftbot._util import limits, log
from driftbot._util.errors import DriftbotError, NoSuchCommit, UsageError
from driftbot._util.records import replace
from driftbot._util.safe_text import explain
from driftbot._writer.config_issue import ConfigIssue
from driftbot._writer.onboarding import Onboarding

_TIDY_AT = "the commit at which no issue and no onboarding was open"


class Visit(Struct):
    """The results of one look at one repository."""

    repo: str
    config: ConfigFile | None = None
    """The repository's own config, if it has one that can be used."""
    results: list[Result] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """What is wrong with its config. That is its owners' business, and no failure of the run."""
    errors: list[str] = field(default_factory=list)
    """Failures outside any watch."""

    @property
    def news(self) -> list[Result]:
        """The results, less the errors that come of a broken config."""
        return [result for result in self.results if not (self.faults and result.errors)]

    @property
    def has_failed(self) -> bool:
        if self.errors:
            return True
        return not self.faults and any(result.errors for result in self.results)


def visit(server: Session, installed: Installed, servers_config: Config) -> Visit:
    """It never raises, so that one repository stops no other."""
    done = Visit(installed.name)
    with log.context(repo=installed.name):
        try:
            with ConfinedSession(server, installed) as session, locked(session.settings.cache, VISIT_LOCK):
                _Visitor(session, servers_config, done).look()
        except DriftbotError as error:
            done.errors.append(explain(error))
        except Exception as error:
            log.crash("driftbot failed", error)
            done.errors.append(f"driftbot failed: {explain(repr(error))}")
        # Where an issue tells the owners, cron has nothing to mail.
        say = log.info if installed.may_open_issues else log.warning
        for fault in done.faults:
            say("the repository's config is broken", cause=fault)
        for failure in done.errors:
            log.error(failure)
    return done


class _Visitor:
    def __init__(self, session: ConfinedSession, servers_config: Config, done: Visit) -> None:
        self._session = session
        self._installed = installed = session.installed
        self._done = done
        self._servers_config = servers_config
        self._taken = {watch.name for watch in servers_config.watch if watch.repo == session.home}
        api = session.api(installed.name)
        self._issue = ConfigIssue(api, f"{installed.installation.app_slug}[bot]")
        self._onboarding = Onboarding(api, installed.owner, installed.repository.default_branch)

    def look(self) -> None:
        clone = self._session.clone(self._session.home)
        try:
            commit = clone.head(self._installed.repository.default_branch)
        except NoSuchCommit:
            log.debug("the repository is empty")
            return
        file = None
        try:
            file = read_own_config(clone, commit)
            config = self._parse(file) if file else None
        except UsageError as fault:
            if not (file and self._is_the_servers(file)):
                self._tell_owners([explain(fault)])
            return
        if file and config:
            self._run(file, config)
        elif self._wants_onboarding():
            self._onboard(commit)
        # After a failed read, nobody knows whether the config is sound.
        if not (self._done.faults or any(result.errors for result in self._done.results)):
            self._tidy(commit, has_config=file is not None)

    def _is_the_servers(self, file: ConfigFile) -> bool:
        """The server's config may be kept in a repository, under the usual name."""
        if len(file.data) > limits.OWN_CONFIG_BYTES:
            return False
        session = self._session
        try:
            config = parse_config(
                file.data, file.path, session.settings.server_url, None, lambda: session.home
            )
        except UsageError:
            return False
        return config == self._servers_config

    def _parse(self, file: ConfigFile) -> Config:
        return parse_own_config(file, self._session.home, self._session.settings.server_url)

    def _run(self, file: ConfigFile, config: Config) -> None:
        self._done.config = file
        if not self._installed.may_open_issues:
            watches = [replace(watch, dashboard=False) for watch in config.watch]
            config = replace(config, watch=watches)
        # Two watches of one name would share their branches.
        watches = [watch for watch in config.watch if watch.name not in self._taken]
        run = Run(self._session, config, write=True, pull_requests=self._installed.may_open_pull_requests)
        self._done.results = run.over(watches)
        failed = {result.plan.snapshot.watch.name for result in self._done.results if result.errors}
        if faults := list(missing_things(self._session, file, [w for w in watches if w.name in failed])):
            self._tell_owners(faults)

    def _wants_onboarding(self) -> bool:
        if self._taken or not self._installed.may_open_pull_requests:
            return False
        is_open_to_all = self._installed.repository.pull_request_creation_policy in (None, "all")
        return is_open_to_all and not self._onboarding.has_ended()

    def _onboard(self, commit: str) -> None:
        config = self._parse(ConfigFile(CONFIG_PATH, AUTO_CONFIG.encode()))
        results = Run(self._session, config, write=False, pull_requests=False).over(config.watch)
        self._done.errors += dict.fromkeys(error for result in results for error in result.errors)
        if not self._done.errors:
            self._note(self._onboarding.offer(results, commit))

    def _tell_owners(self, faults: list[str]) -> None:
        self._done.faults = faults
        self._session.store.put(_TIDY_AT, "")
        if self._installed.may_open_issues:
            self._note(self._issue.tell(faults))

    def _tidy(self, commit: str, *, has_config: bool) -> None:
        """Close what is no longer needed. That costs requests, so it is done once for each commit."""
        installed = self._installed
        state = f"{commit} {installed.may_open_issues} {installed.may_open_pull_requests}"
        if self._session.store.get(_TIDY_AT, str) == state:
            return
        if installed.may_open_issues:
            self._note(self._issue.close())
        if has_config and installed.may_open_pull_requests:
            self._note(self._onboarding.withdraw())
        self._session.store.put(_TIDY_AT, state)

    def _note(self, notice: Notice | None) -> None:
        if notice:
            log.info(str(notice.subject), outcome=notice.outcome, url=notice.url)
            self._done.notices.append(notice)

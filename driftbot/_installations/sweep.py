"""`run --installations`: one look at every repository."""

import time
from collections.abc import Sequence

from msgspec import Struct

from driftbot._config.schema import Config
from driftbot._installations.listing import delete_other_caches, list_installed
from driftbot._installations.visit import Visit, visit
from driftbot._report.result import Result
from driftbot._session import Session
from driftbot._util import log

_LAST_VISITS = "when each repository was last visited"


class Sweep(Struct, frozen=True):
    """The visits of one sweep."""

    visits: Sequence[Visit]
    has_listed_all: bool

    @property
    def results(self) -> list[Result]:
        return [result for done in self.visits for result in done.results]

    @property
    def has_failed(self) -> bool:
        return not self.has_listed_all or any(done.has_failed for done in self.visits)


def sweep(session: Session, servers_config: Config) -> Sweep:
    """Repositories that are left out to spare a rate limit come first next time."""
    found = list_installed(session)
    delete_other_caches(session, found)
    for error in found.errors.values():
        log.error(error)
    stored = session.store.get(_LAST_VISITS, dict[str, float]) or {}
    last = {installed.name: stored.get(installed.name, 0) for installed in found.repositories}
    visits = []
    for installed in sorted(found.repositories, key=lambda installed: last[installed.name]):
        if has_requests_to_spare(session, installed.name):
            session.progress(f"looking at {installed.name}")
            visits.append(visit(session, installed, servers_config))
            last[installed.name] = time.time()
    session.store.put(_LAST_VISITS, last)
    return Sweep(sorted(visits, key=lambda done: done.repo), has_listed_all=not found.errors)


def has_requests_to_spare(session: Session, repo: str) -> bool:
    """A sweep leaves the last of an installation's hourly requests to events."""
    if session.hold_of(repo.partition("/")[0]).is_near:
        log.warning("GitHub's rate limit is near, so the repository waits for the next sweep", repo=repo)
        return False
    return True

"""The session in which a repository's own config runs."""

import threading
from dataclasses import replace
from pathlib import Path

from driftbot._config.repos import Repo, locate
from driftbot._github import replies
from driftbot._github.api import Api, RateLimitHold
from driftbot._github.installations import Installed, RepositorySettings
from driftbot._session import Session
from driftbot._util.digest import digest
from driftbot._util.errors import NoAccess

VISIT_LOCK = "a visit"


def repositories_folder(server: Session) -> Path:
    """It holds a cache for each repository. Several Apps may share the server's cache."""
    assert server.settings.app
    return server.settings.cache / "repositories" / digest(server.settings.app.id)


class ConfinedSession(Session):
    """Writes only to one repository, `home`, and reads only that and public ones.

    Three things see to it. Its token is made for `home` alone. Its clones and stored answers have a folder
    of their own. And git, which could sign in with the machine's own keys, is started for no other
    repository before GitHub has said that it is public.
    """

    is_confined = True

    def __init__(self, server: Session, installed: Installed) -> None:
        # A name can pass to another repository, and an id cannot.
        cache = repositories_folder(server) / str(installed.repository.id)
        self._server = server
        self.installed = installed
        super().__init__(replace(server.settings, cache=cache), server.progress, server._holds)
        self.common_cache = server.settings.cache
        self.home = locate(f"{self.settings.server_url}/{installed.name}.git", self.settings.server_url, None)
        self._public: dict[Repo, bool] = {}
        self._asking = threading.Lock()

    def afresh(self) -> "ConfinedSession":
        return ConfinedSession(self._server, self.installed)

    def api(self, slug: str, *, visitor_from: Repo | None = None) -> Api:
        # Every request signs in alike, so one client serves a repository.
        return super().api(slug)

    def hold_of(self, owner: str) -> RateLimitHold:
        return super().hold_of(self.installed.owner)

    def may_read(self, repo: Repo) -> bool:
        if repo == self.home:
            return True
        if not repo.slug:
            return False
        with self._asking:
            if repo not in self._public:
                found = self.api(repo.slug).find("", RepositorySettings)
                self._public[repo] = found is not None and not found.private
            return self._public[repo]

    def _admit(self, repo: Repo) -> None:
        if not self.may_read(repo):
            # The words are the same whether or not it exists.
            raise NoAccess("a repository's own config can read only that repository and public ones")

    def _installation(self, slug: str) -> replies.Installation:
        return self.installed.installation

    def _token_scope(self, installation: replies.Installation) -> dict[str, object]:
        return super()._token_scope(installation) | {"repositories": [self.installed.name.partition("/")[2]]}

"""The repositories where the App is installed."""

from typing import NamedTuple

from msgspec import Struct

from driftbot._github import replies
from driftbot._github.api import Api

_MOST_PAGES = 1000


class RepositorySettings(Struct):
    """What decides whether, and how, driftbot looks after a repository."""

    id: int
    full_name: str
    default_branch: str = ""
    private: bool = True
    fork: bool = False
    archived: bool = False
    disabled: bool = False
    has_issues: bool = True
    has_pull_requests: bool = True
    pull_request_creation_policy: str | None = None


class _Repositories(Struct):
    repositories: list[RepositorySettings]


class Installed(NamedTuple):
    """A repository, and the installation that covers it."""

    repository: RepositorySettings
    installation: replies.Installation

    @property
    def name(self) -> str:
        return self.repository.full_name

    @property
    def owner(self) -> str:
        return self.name.partition("/")[0]

    @property
    def is_passed_over(self) -> bool:
        repository = self.repository
        if repository.fork or repository.archived or repository.disabled:
            return True
        return not repository.has_pull_requests or "contents" not in self.installation.permissions

    @property
    def may_open_pull_requests(self) -> bool:
        return self._may_write("contents") and self._may_write("pull_requests")

    @property
    def may_open_issues(self) -> bool:
        return self.repository.has_issues and self._may_write("issues")

    def _may_write(self, permission: str) -> bool:
        return self.installation.permissions.get(permission) == "write"


def installations_of(app: Api) -> list[replies.Installation]:
    """Those that are not suspended."""
    found = []
    for page in app.each_page("/app/installations", list[replies.Installation], _MOST_PAGES):
        found += [installation for installation in page if not installation.suspended_at]
    return found


def repositories_of(api: Api, installation: replies.Installation) -> list[Installed]:
    """`api` signs in as that installation."""
    found = []
    for page in api.each_page("/installation/repositories", _Repositories, _MOST_PAGES):
        found += [Installed(repository, installation) for repository in page.repositories]
    return found

"""Finds the repositories to look after."""

import shutil

from msgspec import Struct, field

from driftbot._github import replies
from driftbot._github.installations import Installed, RepositorySettings, installations_of, repositories_of
from driftbot._installations.confined_session import VISIT_LOCK, repositories_folder
from driftbot._local.process_lock import locked
from driftbot._session import Session
from driftbot._util.errors import DriftbotError
from driftbot._util.safe_text import explain


class Installations(Struct):
    """The repositories that are not passed over, and why some accounts' could not be listed."""

    repositories: list[Installed] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)


def list_installed(session: Session, owner: str | None = None) -> Installations:
    """With `owner`, only that account's. One installation that fails stops no other."""
    found = Installations()
    for installation in installations_of(session.app_api()):
        # An enterprise has no login, and no repositories either.
        login = installation.account.login if installation.account else ""
        if not login or (owner and login.lower() != owner.lower()):
            continue
        try:
            repositories = repositories_of(session.installation_api(installation), installation)
        except DriftbotError as error:
            found.errors[login] = f"cannot list the repositories of {login}: {explain(error)}"
            continue
        found.repositories += [installed for installed in repositories if not installed.is_passed_over]
    return found


def delete_other_caches(session: Session, found: Installations) -> None:
    """A repository's files leave the server once the App has left it. `found` is of all accounts."""
    if found.errors:
        return
    kept = {str(installed.repository.id) for installed in found.repositories}
    for folder in list(repositories_folder(session).glob("*")):
        if folder.name not in kept:
            with locked(folder, VISIT_LOCK):
                shutil.rmtree(folder, ignore_errors=True)


def find_installed(session: Session, name: str) -> Installed | None:
    """None if the App is not installed on a repository of that name, or passes it over."""
    installation = session.app_api().find(f"/repos/{name}/installation", replies.Installation)
    if installation is None or installation.suspended_at:
        return None
    repository = session.installation_api(installation).find(f"/repos/{name}", RepositorySettings)
    # Under its old name, a renamed repository would be looked at twice at once.
    if repository is None or repository.full_name.lower() != name.lower():
        return None
    installed = Installed(repository, installation)
    return None if installed.is_passed_over else installed

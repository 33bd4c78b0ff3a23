"""Which installed repositories an event concerns.

The queue knows one as `owner/repo` in lower case, and all of an account's as `owner/*`. No watch's name has
a slash. The payload gives only that name: the job asks GitHub whether the App is installed there.
"""

from contextlib import suppress
from functools import lru_cache

import msgspec
from msgspec.json import decode

from driftbot._config.repos import locate
from driftbot._config.schema import Config
from driftbot._installations.own_config import ConfigFile, parse_own_config
from driftbot._server import payloads
from driftbot._server.events import concerned
from driftbot._server.ledger import Ledger
from driftbot._util.errors import UsageError
from driftbot._util.names import is_slug

EVERY_ACCOUNT = "*/*"


def account_named(owner: str) -> str:
    return f"{owner.lower()}/*"


def repositories_concerned(event: str, payload: bytes, ledger: Ledger, server_url: str) -> list[str]:
    with suppress(msgspec.ValidationError):
        if event in ("installation", "installation_repositories"):
            return _installed(decode(payload, type=payloads.InstallationEvent))
        happened = decode(payload, type=payloads.RepositoryEvent)
        name = happened.repository.full_name.lower()
        if not is_slug(name):
            return []
        pushed = happened.ref if event == "push" else None
        names = _followers(name, pushed.removeprefix("refs/heads/"), ledger) if pushed else []
        may_change_config = pushed == f"refs/heads/{happened.repository.default_branch}"
        if may_change_config or _concerns_own_config(event, payload, name, ledger, server_url):
            names.insert(0, name)
        return list(dict.fromkeys(names))
    return []


def _installed(event: payloads.InstallationEvent) -> list[str]:
    changed = [*event.repositories_added, *event.repositories_removed]
    if changed:
        return [repository.full_name.lower() for repository in changed if is_slug(repository.full_name)]
    account = event.installation.account
    if account and is_slug(f"{account.login}/any"):
        return [account_named(account.login)]
    return []


def _concerns_own_config(event: str, payload: bytes, name: str, ledger: Ledger, server_url: str) -> bool:
    """By the config of the last visit. A push that changes the config brings a new visit."""
    record = ledger.record(name)
    config = _parsed(record.config, name, server_url) if record.config else None
    return bool(config and concerned(event, payload, config, None, lambda _watch: record.tracked))


@lru_cache(maxsize=1000)
def _parsed(data: bytes, name: str, server_url: str) -> Config | None:
    try:
        return parse_own_config(ConfigFile("", data), locate(name, server_url, None), server_url)
    except UsageError:  # Another release of driftbot has stored it.
        return None


def _followers(repo: str, branch: str, ledger: Ledger) -> list[str]:
    """The repositories that read this branch as a source in their last visit."""
    names = []
    for name, record in ledger.records().items():
        for place in record.tracked or ():
            source, _, source_branch = place.partition("@")
            if is_slug(name) and (source.lower(), source_branch) == (repo, branch):
                names.append(name)
    return names

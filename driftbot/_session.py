"""The connections and credentials of one run. A run that stays offline loads no client."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import ExitStack
from contextvars import copy_context
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self, TypeVar, cast

from driftbot._config.repos import Repo
from driftbot._config.schema import InstallCheck
from driftbot._config.settings import App, Settings
from driftbot._git.command import stop_all
from driftbot._local.store import Store
from driftbot._util import log
from driftbot._util.errors import ReadError, UsageError
from driftbot._util.safe_text import keep_secret

if TYPE_CHECKING:
    from github.Auth import AppAuth, Auth

    from driftbot._git.clone import Clone
    from driftbot._github.actions import Actions
    from driftbot._github.api import Api, RateLimitHold
    from driftbot._github.replies import Installation
    from driftbot._index.index import Index
    from driftbot._index.indexes import Indexes

T = TypeVar("T")
R = TypeVar("R")


def side_by_side(work: Callable[[T], R], items: Iterable[T], workers: int = 8) -> list[R]:
    """Like `map`, in threads. Each thread's log lines keep the caller's fields."""
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        futures = [pool.submit(copy_context().run, work, item) for item in items]
        return [future.result() for future in futures]
    except KeyboardInterrupt:
        stop_all()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def app_auth(app: App) -> AppAuth:
    from github.Auth import AppAuth

    try:
        auth = AppAuth(app.id, app.private_key)
        auth.create_jwt()
    except Exception:  # Whatever the key's parser raises may quote the key.
        raise UsageError(
            "the App's private key is not an RSA key in PEM form; use the .pem file whole"
        ) from None
    return auth


def _token_auth(token: str) -> Auth:
    from github.Auth import Token

    return Token(token)


class Offline(ReadError):
    """The user has asked that no server be asked."""


class Session:
    """Hands out a run's clones, API clients and package indexes, each made once and closed at the end."""

    is_confined = False
    """Whether it works for a repository's own config, which the machine's owner has not vouched for."""

    def __init__(
        self,
        settings: Settings,
        progress: Callable[[str], None] = lambda _: None,
        holds: dict[str, RateLimitHold] | None = None,
        *,
        offline: bool = False,
    ) -> None:
        """`holds` has the rate limits that earlier sessions met, and takes this one's."""
        self.settings = settings
        self.is_offline = offline
        self._holds = {} if holds is None else holds
        self.progress = progress
        self.store = Store(settings.cache)
        self.common_cache = settings.cache
        """Where to keep what comes from package indexes, which is the same for every repository."""
        self.closing = ExitStack()
        self._lock = threading.RLock()
        self._clones: dict[Repo, Clone] = {}
        self._visitors: dict[Repo, Repo] = {}
        self._apis: dict[tuple[str, str | None], Api] = {}
        self._installations: dict[str, Installation | None] = {}
        self._shared: dict[Hashable, object] = {}
        self._tokens: dict[int, str] = {}
        self._app: Api | None = None
        if settings.app:
            auth = app_auth(settings.app)
            self._app = self._api("", lambda _stale: auth)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.close()

    def afresh(self) -> Session:
        """A session that has read nothing yet."""
        return Session(self.settings, self.progress, self._holds, offline=self.is_offline)

    def clone(self, repo: Repo, *, visitor_from: Repo | None = None) -> Clone:
        """Where an App is not installed, it fetches as in the first `visitor_from` that is given."""
        from driftbot._git.clone import Clone

        self._go_online()
        if visitor_from:
            self._visitors.setdefault(repo, visitor_from)

        def renew(rejected: str | None) -> str | None:
            if not self._app or not repo.slug:
                return None
            from driftbot._github.api import Rejected
            from driftbot._github.rejections import RejectionCause

            try:
                return self._any_app_token(repo.slug, self._visitors.get(repo), stale=bool(rejected))
            except Rejected as error:
                if error.cause is not RejectionCause.IP_ALLOW_LIST:
                    raise
                log.warning("fetching without a token", repo=repo.name, cause=error)
                return None

        return self._clones.setdefault(repo, Clone(repo, self.settings, renew, self._admit))

    def _admit(self, repo: Repo) -> None:
        """Raises `NoAccess` for a repository that this session may not read."""

    def index(self, check: InstallCheck | None) -> Index:
        """The package index that the check names, else the one that the user's pip or uv would ask."""
        return self._indexes.index(check)

    def named_index(self, check: InstallCheck | None, address: str) -> Index | None:
        """The index at an address from a repository's file. None if nothing allows asking it."""
        return self._indexes.named(check, address)

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """The session's one object for the key, which is made on first use."""
        with self._lock:
            if key not in self._shared:
                self._shared[key] = make()
            return cast(T, self._shared[key])

    @cached_property
    def _indexes(self) -> Indexes:
        from driftbot._index.indexes import Indexes

        self._go_online()
        indexes = Indexes(Store(self.common_cache), self.settings.api_timeout, main_only=self.is_confined)
        self.closing.callback(indexes.close)
        return indexes

    def api(self, slug: str, *, visitor_from: Repo | None = None) -> Api:
        """Requests under /repos/`slug`. Where an App is not installed, it reads as in `visitor_from`."""
        self._go_online()

        def sign_in(stale: bool) -> Auth | None:
            token = self.settings.token
            if self._app:
                token = self._any_app_token(slug, visitor_from, stale=stale)
                if not token and visitor_from is None:
                    raise ReadError(f"the App is not installed on {slug}; install it there")
            return _token_auth(token) if token else None

        key = slug.lower(), visitor_from.name if visitor_from else None
        if key not in self._apis:
            self._apis[key] = self._api(f"/repos/{slug}", sign_in)
        return self._apis[key]

    def app_api(self) -> Api:
        """Requests as the App itself."""
        if not self._app:
            raise UsageError("to look after the App's installations, set DRIFTBOT_APP_ID and a private key")
        return self._app

    def installation_api(self, installation: Installation) -> Api:
        """Requests as one installation, outside any repository."""

        def sign_in(stale: bool) -> Auth:
            return _token_auth(self._token_of(installation, stale=stale))

        owner = installation.account.login if installation.account else ""
        return self._client("", sign_in, self.hold_of(owner))

    def hold_of(self, owner: str) -> RateLimitHold:
        """A token has one rate limit; an App has one for each account that it is installed on."""
        return self._hold(f"/repos/{owner.lower()}" if self.settings.app else "")

    def actions(self, slug: str) -> Actions:
        from driftbot._github.actions import Actions

        return Actions(self.api(slug), self.settings)

    def permissions(self, slug: str) -> Mapping[str, str] | None:
        """What the App may do there, such as {"contents": "write"}. None for a token, which does not say."""
        if not self._app:
            return None
        installation = self._installation(slug)
        return installation.permissions if installation else {}

    def _go_online(self) -> None:
        if self.is_offline:
            raise Offline("it cannot be read offline")

    def _api(self, prefix: str, sign_in: Callable[[bool], Auth | None]) -> Api:
        hold = self.hold_of(prefix.split("/")[2]) if prefix else self._hold("")
        anonymous = None
        if prefix and self.settings.has_credentials:
            anonymous = self._client(prefix, lambda _stale: None, self._hold("anonymous"))
        return self._client(prefix, sign_in, hold, anonymous)

    def _client(
        self,
        prefix: str,
        sign_in: Callable[[bool], Auth | None],
        hold: RateLimitHold,
        anonymous: Api | None = None,
    ) -> Api:
        from driftbot._github.api import Api

        api = Api(self.settings, prefix, sign_in, hold, anonymous)
        self.closing.callback(api.close)
        return api

    def _hold(self, account: str) -> RateLimitHold:
        from driftbot._github.api import RateLimitHold

        return self._holds.setdefault(account, RateLimitHold())

    def _installation(self, slug: str) -> Installation | None:
        from driftbot._github.replies import Installation

        assert self._app
        with self._lock:
            if slug not in self._installations:
                path = f"/repos/{slug}/installation"
                self._installations[slug] = self._app.find(path, Installation)
            return self._installations[slug]

    def _any_app_token(self, slug: str, visitor_from: Repo | None, *, stale: bool) -> str | None:
        """Any installation's token reads a public repository, with a far higher limit than none."""
        token = self._app_token(slug, stale=stale)
        if not token and visitor_from and visitor_from.slug:
            token = self._app_token(visitor_from.slug, stale=stale)
        return token

    def _app_token(self, slug: str, *, stale: bool) -> str | None:
        installation = self._installation(slug)
        return self._token_of(installation, stale=stale) if installation else None

    def _token_scope(self, installation: Installation) -> dict[str, object]:
        return {"permissions": installation.permissions}

    def _token_of(self, installation: Installation, *, stale: bool) -> str:
        from driftbot._github.replies import Token

        assert self._app
        with self._lock:
            if stale or installation.id not in self._tokens:
                path = f"/app/installations/{installation.id}/access_tokens"
                body = self._token_scope(installation)
                token = self._app.write("POST", path, body, Token, repeatable=True).token
                keep_secret(token)
                self._tokens[installation.id] = token
            return self._tokens[installation.id]

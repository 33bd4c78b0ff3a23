"""Which package index a watch asks."""

import os

from driftbot._config.schema import InstallCheck
from driftbot._index.index import Index
from driftbot._index.settings import index_settings, with_login
from driftbot._index.web import Web
from driftbot._local.store import Store
from driftbot._util import slow_imports
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact


class Indexes:
    """A run's indexes, shared by the watches that have the same settings."""

    def __init__(self, store: Store, timeout: float) -> None:
        self._store = store
        self._settings = index_settings(os.environ)
        self._web = Web(timeout, self._settings)
        self._indexes: dict[tuple[str, ...], Index] = {}

    def index(self, check: InstallCheck | None) -> Index:
        """The index that the check names, else the one that the user's pip or uv would ask."""
        check = check or InstallCheck()
        if check.index_url:
            main, extra = check.index_url, check.extra_index_urls
        else:
            main = self._settings.main or self._public_index()
            extra = check.extra_index_urls or list(self._settings.extra)
        urls = tuple(self._signed_in(url) for url in (main, *extra))
        return self._indexes.setdefault(urls, Index(urls, self._web, self._store))

    def _signed_in(self, url: str) -> str:
        try:
            return with_login(url, self._settings, os.environ)
        except ValueError:
            raise ReadError(f"the package index's address {redact(url)} is no URL") from None

    def close(self) -> None:
        self._web.close()

    def _public_index(self) -> str:
        # The address is stored because the library that knows it takes half a second to import.
        return self._store.remember(
            "default index", str, lambda: str(slow_imports.pypi_simple.PYPI_SIMPLE_ENDPOINT)
        )

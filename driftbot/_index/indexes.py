"""Which package index a watch asks."""

import os
import re

from driftbot._config.schema import InstallCheck
from driftbot._index.index import Index
from driftbot._index.settings import index_settings, with_login
from driftbot._index.web import Web
from driftbot._local.store import Store
from driftbot._util.errors import ReadError
from driftbot._util.safe_text import redact


class Indexes:
    """A run's indexes, shared by the watches that have the same settings."""

    def __init__(self, store: Store, timeout: float, *, main_only: bool = False) -> None:
        """`main_only` leaves out the user's extra indexes, which is where private packages are kept."""
        self._store = store
        self._settings = index_settings(os.environ)
        if main_only:
            self._settings = self._settings._replace(extra=())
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

    def named(self, check: InstallCheck | None, address: str) -> Index | None:
        """The index at an address from a repository's file, if it is one that may be asked.

        Those are the ones that the config or the user's own settings name, and the public one.
        """
        wanted = _plain(address)
        urls = self.index(check).urls
        for url in urls:
            if _plain(url) == wanted:
                return self._indexes.setdefault((url,), Index((url,), self._web, self._store))
        if wanted != _plain(self._public_index()):
            return None
        # Where the user's own settings name another index, that is taken for a mirror of the public one.
        url = self._signed_in(self._settings.main or self._public_index())
        return self._indexes.setdefault((url,), Index((url,), self._web, self._store))

    def _signed_in(self, url: str) -> str:
        try:
            return with_login(url, self._settings, os.environ)
        except ValueError:
            raise ReadError(f"the package index's address {redact(url)} is no URL") from None

    def close(self) -> None:
        self._web.close()

    def _public_index(self) -> str:
        # The address is stored because the library that knows it takes half a second to import.
        return self._store.remember("default index", str, _default_index)


def _default_index() -> str:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    return PYPI_SIMPLE_ENDPOINT


def _plain(url: str) -> str:
    """The address without its login and its last slash, to compare."""
    return re.sub(r"//[^/]*@", "//", url).rstrip("/").lower()

"""Which package index a watch asks."""

import os

from driftbot._config.schema import InstallCheck
from driftbot._local.index_settings import IndexSettings, index_settings
from driftbot._local.store import Store
from driftbot._remote.index import Index
from driftbot._remote.web import Web
from driftbot._util import slow_imports


class Indexes:
    """A run's indexes, shared by the watches that have the same settings."""

    def __init__(self, store: Store, timeout: float) -> None:
        self._store = store
        self._web = Web(timeout)
        self._indexes: dict[tuple[str, ...], Index] = {}

    def index(self, check: InstallCheck | None) -> Index:
        """The index that the check names, else the one that the user's pip or uv would ask."""
        check = check or InstallCheck()
        settings = IndexSettings(check.index_url) if check.index_url else index_settings(os.environ)
        urls = (settings.main or self._public_index(), *(check.extra_index_urls or settings.extra))
        return self._indexes.setdefault(urls, Index(urls, self._web, self._store))

    def close(self) -> None:
        self._web.close()

    def _public_index(self) -> str:
        # The address is stored because the library that knows it takes half a second to import.
        return self._store.remember(
            "default index", str, lambda: str(slow_imports.pypi_simple.PYPI_SIMPLE_ENDPOINT)
        )

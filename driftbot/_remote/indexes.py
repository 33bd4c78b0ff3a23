"""Which package index a watch asks."""

import os

from driftbot._config.schema import InstallCheck
from driftbot._local.index_settings import configured_indexes
from driftbot._local.store import Store
from driftbot._remote.index import Index, default_index
from driftbot._remote.web import Web


class Indexes:
    """A run's indexes, shared by the watches that have the same settings."""

    def __init__(self, store: Store, timeout: float) -> None:
        self._store = store
        self._web = Web(timeout)
        self._indexes: dict[tuple[str, ...], Index] = {}

    def index(self, check: InstallCheck | None) -> Index:
        main, extra = (check.index_url, []) if check and check.index_url else configured_indexes(os.environ)
        urls = (main or default_index(self._store), *((check and check.extra_index_urls) or extra))
        return self._indexes.setdefault(urls, Index(urls, self._web, self._store))

    def close(self) -> None:
        self._web.close()

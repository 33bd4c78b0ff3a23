"""The config of a long-running process: read again for each job, with the last good one to fall back on."""

import threading

from driftbot._config.schema import Config
from driftbot._config.settings import Settings
from driftbot._local.store import Store
from driftbot._session import Session
from driftbot._util import log
from driftbot._util.errors import DriftbotError
from driftbot._watcher.config_source import ConfigSource


class LiveConfig:
    """`current` is the last good config, and `fault` says what is wrong with a newer one."""

    current: Config

    def __init__(self, source: ConfigSource, settings: Settings, *, resume: bool) -> None:
        """The first read must succeed, unless it may `resume` from an earlier process's last good one."""
        self.source = source
        self.fault: str | None = None
        self.pushed_to = False
        """Its branch has moved since it was last read."""
        self._settings = settings
        self._store, self._key = Store(settings.cache), ("last good config", source.identity)
        self._data: bytes | None = None
        self._turn = threading.Lock()
        try:
            self._read()
        except DriftbotError:
            if not resume or (stored := self._store.get(self._key, bytes)) is None:
                raise
            self.current = source.parse(stored, settings)
            self.refresh()

    def refresh(self) -> Config:
        with self._turn:
            self.pushed_to = False
            try:
                self._read()
                self.fault = None
            except DriftbotError as error:
                self.fault = str(error)
                log.error("the config is broken; the last good one stays in use", cause=error)
        return self.current

    def _read(self) -> None:
        with Session(self._settings) as session:
            data = self.source.read(session)
        if data != self._data:
            self.current = self.source.parse(data, self._settings)
            self._data = data
            log.info("the config was read")
        if self._store.get(self._key, bytes) != data:
            self._store.put(self._key, data)

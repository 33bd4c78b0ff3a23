"""The config of a long-running process: read again for each job, with the last good one to fall back on."""

import threading

from driftbot import _log
from driftbot._config.schema import Config
from driftbot._config_source import ConfigSource
from driftbot._errors import DriftbotError
from driftbot._remote.session import Session
from driftbot._settings import Settings


class LiveConfig:
    def __init__(self, source: ConfigSource, settings: Settings) -> None:
        """The first read must succeed."""
        self.source = source
        self.fault: str | None = None
        self.pushed_to = False
        """Its branch has moved since it was last read."""
        self._settings = settings
        self._turn = threading.Lock()
        with Session(settings) as session:
            self._data = source.read(session)
        self.current = source.parse(self._data, settings.server_url)

    def refresh(self) -> Config:
        with self._turn:
            self.pushed_to = False
            try:
                with Session(self._settings) as session:
                    data = self.source.read(session)
                if data != self._data:
                    self.current, self._data = self.source.parse(data, self._settings.server_url), data
                    _log.info("the config has changed")
                self.fault = None
            except DriftbotError as error:
                self.fault = str(error)
                _log.error("the config is broken; the last good one stays in use", cause=error)
        return self.current

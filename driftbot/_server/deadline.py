"""A time limit for each request. uvicorn has one only for the pause between two requests."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from driftbot._util import log


class DeadlineProtocol(H11Protocol):
    """Drops a connection that goes `seconds` without an answer, from when it opened or had its last one."""

    def __init__(self, seconds: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._seconds = seconds
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()

    def on_response_complete(self) -> None:
        self._restart_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def _restart_timer(self) -> None:
        self._stop_timer()
        self._timer = self.loop.call_later(self._seconds, self._drop)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _drop(self) -> None:
        log.debug("a slow connection was dropped", seconds=self._seconds)
        self.transport.abort()

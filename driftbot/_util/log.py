"""structlog on stderr. It is imported with the first line logged, so a quiet run does not pay for it."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from driftbot._util.safe_text import printable, redact

LEVELS = ("debug", "info", "warning", "error")

_chosen = {"level": "warning", "format": "text"}
_context: ContextVar[Mapping[str, object] | None] = ContextVar("log_context", default=None)


def configure(**chosen: str) -> None:
    """Set `level`, `format` or both."""
    _chosen.update(chosen)
    _processors.cache_clear()


def options() -> list[str]:
    """The flags that make another driftbot process log as this one does."""
    return [f"--log-{name}={value}" for name, value in _chosen.items()]


@contextmanager
def context(**fields: object) -> Iterator[None]:
    """Add fields to every line that this thread logs inside the block."""
    token = _context.set({**(_context.get() or {}), **fields})
    try:
        yield
    finally:
        _context.reset(token)


@cache
def _processors() -> list[Any]:
    import structlog

    render: Any = structlog.processors.JSONRenderer()
    if _chosen["format"] == "text":
        render = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), sort_keys=False)
    return [structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), render]


def log(level: str, event: str, /, **fields: object) -> None:
    if LEVELS.index(level) < LEVELS.index(_chosen["level"]):
        return
    import structlog

    safe = {
        name: value if isinstance(value, int | float) else printable(redact(str(value)))
        for name, value in {**(_context.get() or {}), **fields}.items()
    }
    logger = structlog.wrap_logger(structlog.WriteLogger(sys.stderr), _processors())
    getattr(logger, level)(printable(redact(event)), **safe)


debug = partial(log, "debug")
info = partial(log, "info")
warning = partial(log, "warning")
error = partial(log, "error")


def crash(event: str, fault: BaseException) -> None:
    """A fault that nothing expected. The traceback is shown only on request."""
    import traceback

    error(event, cause=f"{type(fault).__name__}: {fault}", hint="--log-level debug shows where")
    debug("".join(traceback.format_exception(fault)))

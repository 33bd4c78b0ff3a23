"""Log lines on stderr, through structlog.

Importing structlog takes about as long as a small plan. So the level and the shared fields are kept here,
and a run that logs nothing never imports it.
"""

import sys
import traceback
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


def log(level: str, event: str, /, **fields: object) -> None:
    if LEVELS.index(level) < LEVELS.index(_chosen["level"]):
        return
    import structlog

    logger = structlog.wrap_logger(structlog.WriteLogger(sys.stderr), _processors())
    getattr(logger.bind(**_context.get() or {}), level)(event, **fields)


debug = partial(log, "debug")
info = partial(log, "info")
warning = partial(log, "warning")
error = partial(log, "error")


def crash(event: str, fault: BaseException) -> None:
    """Log a fault that nothing expected. The traceback is shown only on request."""
    error(event, cause=f"{type(fault).__name__}: {fault}", hint="--log-level debug shows where")
    debug("".join(traceback.format_exception(fault)))


@cache
def _processors() -> list[Any]:
    import structlog

    render: Any = structlog.processors.JSONRenderer()
    if _chosen["format"] == "text":
        render = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), sort_keys=False)
    return [_make_safe, structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), render]


def _make_safe(_logger: object, _level: str, line: dict[str, object]) -> dict[str, object]:
    for name, value in line.items():
        if not isinstance(value, int | float):
            line[name] = printable(redact(str(value)))
    return line

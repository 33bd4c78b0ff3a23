"""Options and set-up that several commands share."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from driftbot._config.schema import Config, Watch
from driftbot._config.settings import read_settings
from driftbot._remote.session import Session
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._util.safe_text import one_line

F = TypeVar("F", bound=Callable[..., Any])

config_option = click.option(
    "--config",
    "config_name",
    metavar="FILE",
    help="A file, or owner/repo@branch:path.  [default: driftbot.toml, then .github/driftbot.toml]",
)
watch_option = click.option(
    "--watch", "names", metavar="NAME", multiple=True, help="Only this watch; may be repeated."
)


def log_options(level: str = "warning") -> Callable[[F], F]:
    def option(name: str, choices: Sequence[str], default: str) -> Callable[[F], F]:
        return click.option(
            f"--log-{name}",
            type=click.Choice(choices),
            default=default,
            show_default=True,
            envvar=f"DRIFTBOT_LOG_{name.upper()}",
            expose_value=False,
            callback=lambda _context, _option, value: log.configure(**{name: value}),
            help="For the logs on stderr.",
        )

    return lambda command: option("level", log.LEVELS, level)(
        option("format", ("text", "json"), "text")(command)
    )


@contextmanager
def open_session() -> Iterator[Session]:
    """A session that shows its progress if stderr is a terminal."""
    settings = read_settings(os.environ)
    if not sys.stderr.isatty():
        with Session(settings) as session:
            yield session
        return
    from rich.console import Console
    from rich.text import Text

    with (
        Console(stderr=True).status("starting") as status,
        Session(settings, lambda doing: status.update(Text(one_line(doing)))) as session,
    ):
        yield session


def chosen_watches(config: Config, names: Sequence[str]) -> list[Watch]:
    known = [watch.name for watch in config.watch]
    for name in names:
        if name not in known:
            raise UsageError(f"there is no watch named {name!r}; the config has: {', '.join(known[:20])}")
    return [watch for watch in config.watch if not names or watch.name in names]

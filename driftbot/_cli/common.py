"""Options and set-up that several commands share."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from driftbot._config.settings import read_settings
from driftbot._policy.severity import FAIL_ON_CHOICES
from driftbot._session import Session
from driftbot._util import log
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

all_option = click.option(
    "--all", "everything", is_flag=True, help="List every pin and finding, the notes included."
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON_CHOICES),
    metavar="KIND",
    multiple=True,
    help="Exit with 1 on any `error`, on a `warning` or worse, or on a kind of finding; may be repeated.",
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

    level_option = option("level", log.LEVELS, level)
    format_option = option("format", ("text", "json"), "text")
    return lambda command: level_option(format_option(command))


@contextmanager
def open_session(*, offline: bool = False) -> Iterator[Session]:
    """A session that shows its progress if stderr is a terminal."""
    settings = read_settings(os.environ)
    if not sys.stderr.isatty():
        with Session(settings, offline=offline) as session:
            yield session
        return
    import rich

    rich.reconfigure(stderr=True)
    console = rich.get_console()
    with console.status("starting") as status:

        def show(doing: str) -> None:
            status.update(console.render_str(one_line(doing), markup=False, emoji=False, highlight=False))

        with Session(settings, show, offline=offline) as session:
            yield session

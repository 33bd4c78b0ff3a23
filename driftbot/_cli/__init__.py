"""Arguments, wiring and exit codes. A command's module is imported only when it is used."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from driftbot import __version__
from driftbot._cli.status import ExitStatus
from driftbot._util import log
from driftbot._util.errors import DriftbotError, UsageError
from driftbot._util.safe_text import explain

_COMMANDS = ("plan", "apply", "run", "serve", "worker", "derive", "env", "init", "validate", "schema", "demo")
"""Each is a function in a module of the same name."""


class _Commands(click.Group):
    """Loads a command when it is asked for, and turns every fault into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DriftbotError as error:
            click.echo(f"error: {explain(error)}", err=True)
            ctx.exit(ExitStatus.USAGE if isinstance(error, UsageError) else ExitStatus.FAILED)
        except (click.ClickException, click.exceptions.Exit):
            raise
        # click would exit with 1 for all of these, which scripts take to mean "the plan has edits".
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(ExitStatus.INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(ExitStatus.READER_GONE)
        except Exception as error:
            log.crash("driftbot failed", error)
            ctx.exit(ExitStatus.FAILED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="driftbot", message="%(prog)s %(version)s")
def main() -> None:
    """Keeps one project's Python pins honest against another's."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")

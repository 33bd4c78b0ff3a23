"""Arguments, wiring and exit codes. A command's module is imported only when it is used."""

from pkgutil import resolve_name
from typing import Any

import click

from driftbot import __version__
from driftbot._cli.status import ExitStatus
from driftbot._git.guards import forget_the_hooks_repository
from driftbot._util import log
from driftbot._util.errors import DriftbotError, UsageError
from driftbot._util.safe_text import explain

_COMMANDS = {
    "scan": "Find the temporary pins and drifted copies here, with no config.",
    "why": "Tell one package's story: its places, their reasons and their fate.",
    "plan": "Show what a run would do.",
    "apply": "Write the plan's edits into a working tree.",
    "run": "Plan, then open, update or close pull requests.",
    "serve": "Run the GitHub App.",
    "worker": "Run the jobs that `serve` queues.",
    "bisect": "Find the release that broke a command.",
    "changed": "List the packages that two dates or two CI logs installed differently.",
    "derive": "Print a branch's lines, for `pip install -r` or `-c`.",
    "env": "Compare an installed environment with upstream's pins.",
    "init": "Write a config for this checkout.",
    "validate": "Check a config, without reading the repositories it names.",
    "schema": "Print the config's JSON Schema, for editors.",
    "demo": "Show a cap's whole life offline, on a sample repository.",
}
"""Each is a function in a module of the same name. Its line of help stands here, so `--help` loads none."""


class _Commands(click.Group):
    """Loads a command when it is asked for, and turns every fault into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = resolve_name(f"{__name__}.{cmd_name}:{cmd_name}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DriftbotError as error:
            click.echo(f"error: {explain(error)}", err=True)
            ctx.exit(int(ExitStatus.USAGE if isinstance(error, UsageError) else ExitStatus.FAILED))
        except (click.ClickException, click.exceptions.Exit):
            raise
        # click would exit with 1 for all of these, which scripts take to mean "the plan has edits".
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(int(ExitStatus.INTERRUPTED))
        except Exception as error:
            log.crash("driftbot failed", error)
            ctx.exit(int(ExitStatus.FAILED))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="driftbot", message="%(prog)s %(version)s")
def main() -> None:
    """Names the release that broke CI, lifts the caps that can go, and keeps copied pins in step."""
    forget_the_hooks_repository()

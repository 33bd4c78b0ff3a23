"""`bisect`."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

import click

from driftbot._bisect import command as bisecting
from driftbot._bisect.runner import UserCommand
from driftbot._bisect.signals import stopping_cleanly
from driftbot._cli.common import log_options
from driftbot._cli.status import ExitStatus, exit_with
from driftbot._config.settings import read_settings
from driftbot._env.local_requirements import read_requirements
from driftbot._report.bisect import as_json, as_text
from driftbot._session import Session
from driftbot._util.errors import UsageError
from driftbot._util.times import moment_of

_RENDERERS = {"text": as_text, "json": as_json}
_FIRST_YEAR = 2000


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option(
    "-r",
    "--requirements",
    "files",
    metavar="FILE",
    multiple=True,
    help="Install this file, or one of its lists as FILE:SECTION; may be repeated.",
)
@click.option("--with", "added", metavar="REQUIREMENT", multiple=True, help="Install this; may be repeated.")
@click.option("--good", metavar="WHEN", help="When the command passed.  [default: look back up to 3 years]")
@click.option("--bad", metavar="WHEN", help="When the command failed.  [default: now]")
@click.option("--python", metavar="X.Y", help="[default: the one that uv would choose here]")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="Stop a run after this long, and count it as a failure.",
)
@click.option("--write", is_flag=True, help="Add the caps to the project's files.")
@click.option("--format", "form", type=click.Choice(list(_RENDERERS)), default="text", show_default=True)
@log_options()
def bisect(
    words: Sequence[str],
    files: Sequence[str],
    added: Sequence[str],
    good: str | None,
    bad: str | None,
    python: str | None,
    timeout: float | None,
    write: bool,
    form: str,
) -> None:
    """Find the release that broke a command.

    It installs the requirements as they would have resolved at past times, in throwaway environments, and
    runs COMMAND in each: 0 is good, and 125 cannot tell. With neither -r nor --with, it installs the project
    and its test dependencies. WHEN is a date or a time, in UTC.

    The exit status is 0 if a release is to blame, and 1 if none is.
    """
    bad_time = _time("--bad", bad) or datetime.now(UTC)
    good_time = _time("--good", good)
    if good_time and good_time >= bad_time:
        raise UsageError("--good must be earlier than --bad; a date means the end of that day")
    question = bisecting.Question(UserCommand(words, timeout), good_time, bad_time, python)
    written = None
    with stopping_cleanly(), Session(read_settings(os.environ)) as session:
        local = read_requirements(session, files, added)
        verdict, cell = bisecting.bisect(session, local, question, lambda line: click.echo(line, err=True))
        try:
            if write and verdict.culprits:
                written = bisecting.write_caps(session, local, question, verdict, cell)
        finally:
            # The answer may have taken an hour, and holds whether or not the files can be written.
            click.echo(_RENDERERS[form](verdict, written))
    exit_with(ExitStatus.OK if verdict.culprits else ExitStatus.FLAGGED)


def _time(option: str, text: str | None) -> datetime | None:
    if text is None:
        return None
    moment = moment_of(text)
    if moment is None or moment.year < _FIRST_YEAR:
        raise UsageError(
            f"{option} is {text!r}; write a date or a time, such as 2024-06-01 or 2024-06-01T14:30"
        )
    return min(moment, datetime.now(UTC))

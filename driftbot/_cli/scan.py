"""`scan`."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

import click

from driftbot._cli.common import all_option, fail_on_option, log_options, open_session
from driftbot._cli.status import ExitStatus, exit_with
from driftbot._git.checkout import Checkout
from driftbot._pins.cells import PYTHON
from driftbot._pipeline import scanning
from driftbot._policy.severity import fails
from driftbot._report.actions import add_to_summary, annotations, in_actions
from driftbot._report.scan.result import Scan
from driftbot._report.scan.wording import what_was_written
from driftbot._util import log
from driftbot._util.errors import UsageError
from driftbot._util.safe_text import explain

_FORMATS = ("text", "json", "markdown")


@click.command()
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(exists=True, file_okay=False, path_type=Path), default="."
)
@click.option("--format", "form", type=click.Choice(_FORMATS), default="text", show_default=True)
@all_option
@fail_on_option
@click.option(
    "--python",
    "pythons",
    metavar="X.Y",
    multiple=True,
    help="A tested Python; may be repeated.  [default: the project's]",
)
@click.option("--exclude", metavar="GLOB", multiple=True, help="Files to leave out; may be repeated.")
@click.option("--offline", is_flag=True, help="Ask neither the package index nor GitHub.")
@click.option("--write", is_flag=True, help="Add the suggested `Until:` lines to the files.")
@log_options()
def scan(
    folder: Path,
    form: str,
    everything: bool,
    fail_on: Sequence[str],
    pythons: Sequence[str],
    exclude: Sequence[str],
    offline: bool,
    write: bool,
) -> None:
    """Find the temporary pins and the drifted copies in a folder. Needs no config and no token."""
    for python in pythons:
        if not PYTHON.fullmatch(python):
            raise UsageError(
                f"--python is {python!r}; write a version such as 3.12, and repeat the flag for more"
            )
    options = scanning.ScanOptions(pythons, exclude, write, lists_every_pin=everything or form == "json")
    with open_session(offline=offline) as session:
        found = scanning.scan(session, folder, options)
    click.echo(_render(form, found, everything=everything), nl=False)
    if form != "text":
        # This output goes to a program or a file, so a person would not see these.
        for error in found.errors:
            log.error(error)
        if written := what_was_written(found):
            click.echo(explain(written), err=True)
    if in_actions():
        prefix = Checkout(folder, session.settings.git_timeout).prefix()
        for line in annotations(found.section(everything=everything), folder=prefix):
            click.echo(line, err=True)
        add_to_summary(_render("markdown", found, everything=everything))
    status = ExitStatus.FLAGGED if fails(found.overview.findings, fail_on) else ExitStatus.OK
    exit_with(ExitStatus.FAILED if found.errors else status)


def _render(form: str, found: Scan, *, everything: bool) -> str:
    return str(resolve_name(f"driftbot._report.scan.{form}:render")(found, everything=everything))

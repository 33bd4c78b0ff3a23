"""`env`."""

from collections.abc import Sequence
from typing import BinaryIO

import click

from driftbot._cli.common import config_option, log_options, open_session, watch_option
from driftbot._env.comparison import Comparison, compare
from driftbot._env.pasted import Pasted, read_pasted
from driftbot._env.report import render_environment
from driftbot._env.torch_version import explain_torch, mixed_builds
from driftbot._env.upstreams import named_files, tracked_branches
from driftbot._pins.cells import PLATFORMS, PYTHON, Cell
from driftbot._policy.tracked import Tracked, branch_list
from driftbot._remote.session import Session
from driftbot._util import limits
from driftbot._util.encoding import decode
from driftbot._util.errors import BadFile, ReadError, UsageError
from driftbot._util.safe_text import explain
from driftbot._watcher.config_source import DEFAULT_PATHS

_OFFER = "give --against owner/repo@branch to compare with another"


@click.command()
@click.argument("file", type=click.File("rb"))
@config_option
@watch_option
@click.option("--against", metavar="BRANCH", help="Compare with this branch, not the one that torch implies.")
@click.option("--python", metavar="X.Y", help="The Python version, if the input does not say.")
@click.option(
    "--platform", type=click.Choice(list(PLATFORMS)), help="The platform, if the input does not say."
)
@click.option(
    "--format", "form", type=click.Choice(("text", "json", "markdown")), default="text", show_default=True
)
@log_options()
def env(
    file: BinaryIO,
    config_name: str | None,
    names: Sequence[str],
    against: str | None,
    python: str | None,
    platform: str | None,
    form: str,
) -> None:
    """Compare `collect_env`, `pip freeze` or `pip list` output with upstream's pins.

    FILE may be - for standard input.
    """
    if python and not PYTHON.fullmatch(python):
        raise UsageError(f"--python is {python!r}; write a version such as 3.12")
    pasted = _read(file)
    found = Comparison(explain_torch(pasted.packages.get("torch")))
    found.warnings += filter(None, [mixed_builds(pasted.packages)])
    if pasted.repeated:
        found.warnings.append(
            f"the input gives several versions of {', '.join(sorted(pasted.repeated))}; the last is used"
        )
    try:
        with open_session() as session:
            if against:
                found.against = named_files(session, against, config_name, names)
            else:
                found.against = _implied(session, found, config_name, names)
    except ReadError as error:
        found.errors.append(explain(error))
    if python := python or pasted.python:
        if not (platform := platform or pasted.platform):
            found.warnings.append(
                "the input names no known platform, so linux-x86_64 is assumed; see --platform"
            )
        found.cell = Cell(python, platform or "linux-x86_64")
        found.rows = list(compare(pasted.packages, found.against, found.cell))
    else:
        found.warnings.append("the input names no Python version; give --python X.Y to compare packages")
    click.echo(render_environment(found, form))
    click.get_current_context().exit(3 if found.errors else 0)


def _read(file: BinaryIO) -> Pasted:
    data = file.read(limits.SOURCE_BYTES + 1)
    if len(data) > limits.SOURCE_BYTES:
        raise UsageError(f"the input may have {limits.SOURCE_BYTES:,} bytes at most")
    try:
        pasted = read_pasted(decode(data, "the input")[0])
    except BadFile as error:
        raise UsageError(str(error)) from None
    if not (pasted.packages or pasted.python):
        raise UsageError("the input lists no package; give the output of collect_env, pip freeze or pip list")
    return pasted


def _implied(
    session: Session, found: Comparison, config_name: str | None, names: Sequence[str]
) -> list[Tracked]:
    branch = found.torch.branch
    if branch is None:
        found.warnings.append(
            "the input has no torch version to pick a branch by; give --against owner/repo@branch"
        )
        return []
    if config_name is None and not any(path.exists() for path in DEFAULT_PATHS):
        found.warnings.append(
            f"there is no config, so {branch} is not tracked; give --against owner/repo@{branch}:path"
        )
        return []
    tracked = tracked_branches(session, config_name, names)
    fitting = [file for file in tracked if file.branch == branch]
    if not fitting:
        found.warnings.append(
            f"{branch} is not tracked (these are: {branch_list(f.where for f in tracked)}); {_OFFER}"
        )
    elif others := [file.where for file in fitting if file.where != fitting[0].where]:
        found.warnings.append(f"{branch_list(others)} would fit too; {_OFFER}")
    return [file for file in fitting if file.where == fitting[0].where]

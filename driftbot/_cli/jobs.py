"""The options that `changed` and `env` share."""

import click

from driftbot._cli.common import F
from driftbot._pins.cells import PYTHON
from driftbot._util.errors import UsageError

_repo = click.option("--repo", metavar="OWNER/NAME", help="The workflow's repository.  [default: this one]")
_base = click.option("--base", metavar="BRANCH", help="The workflow's branch.  [default: the default branch]")
_job = click.option("--job", metavar="NAME", help="Only this job of a run; may be a glob.")


def workflow_options(command: F) -> F:
    return _repo(_base(_job(command)))


def check_python(_context: click.Context, _option: click.Parameter, python: str | None) -> str | None:
    if python and not PYTHON.fullmatch(python):
        raise UsageError(f"--python is {python!r}; write a version such as 3.12")
    return python

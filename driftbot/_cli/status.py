"""Exit statuses. Scripts rely on them."""

from enum import IntEnum
from typing import NoReturn

import click


class ExitStatus(IntEnum):
    """How a command ended."""

    OK = 0
    FLAGGED = 1
    """`--check` or `--fail-on` found what it looks for. Nothing else may give this status."""
    USAGE = 2
    FAILED = 3
    INTERRUPTED = 130


def exit_with(status: ExitStatus) -> NoReturn:
    click.get_current_context().exit(int(status))

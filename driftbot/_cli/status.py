"""Exit statuses. Scripts rely on them."""

from enum import IntEnum


class ExitStatus(IntEnum):
    """How a command ended."""

    OK = 0
    FLAGGED = 1
    """`--check` or `--fail-on` found what it looks for. Nothing else may give this status."""
    USAGE = 2
    FAILED = 3
    INTERRUPTED = 130

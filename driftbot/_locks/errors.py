"""Why a lock was not renewed."""

from driftbot._util.fact import Why


class CannotRenew(Exception):
    """The lock stays as it was."""

    def __init__(self, why: Why) -> None:
        super().__init__(why)
        self.why = why


class NoSolution(CannotRenew):
    """The tool has found that no set of versions fits."""


class NeedsBuild(CannotRenew):
    """Only running some package's code would tell what it requires."""

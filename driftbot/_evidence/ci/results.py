"""What CI has reported for one commit, from GitHub Actions and from any other service."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from driftbot._evidence.ci.install_log import InstallLog


class CheckState(Enum):
    """What one check says."""

    PASSED = auto()
    FAILED = auto()
    CANCELLED = auto()
    PENDING = auto()
    SKIPPED = auto()


class Check(NamedTuple):
    """A job of GitHub Actions, or another service's check run or commit status, which has only a name."""

    name: str
    state: CheckState
    workflow: str = ""
    """The workflow's file name."""
    job_id: int = 0
    url: str = ""
    commit: str = ""
    started: datetime | None = None
    is_tolerated: bool = False
    """It failed in a run that passed, as happens with `continue-on-error`."""
    log: InstallLog | None = None
    """It is None until it has been read, and if it has expired or is too long."""

    @property
    def key(self) -> tuple[str, str]:
        """Tells the same job in other runs."""
        return self.workflow, self.name

    @property
    def has_result(self) -> bool:
        return self.state in (CheckState.PASSED, CheckState.FAILED)

    @property
    def has_failed(self) -> bool:
        return self.state in (CheckState.FAILED, CheckState.CANCELLED)


class CommitChecks(Struct, frozen=True):
    """The checks on one commit. A workflow's newer run stands in place of the older ones."""

    checks: Sequence[Check] = ()
    running: Sequence[str] = ()
    """The workflows whose run has not finished. Their jobs are not among the checks yet."""
    awaiting_approval: Sequence[str] = ()
    lacks_permission: bool = False
    """Runs or logs cannot be read without the permission Actions: read."""

    @property
    def has_started(self) -> bool:
        return bool(self.checks or self.running or self.awaiting_approval)


def names_of(checks: Sequence[Check]) -> tuple[str, ...]:
    return tuple(sorted({check.name for check in checks}))

"""What CI says of a draft, and what its pull request's marker keeps of that. docs/formats.md has the form."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import msgspec

Time = Annotated[datetime, msgspec.Meta(tz=True)]


class Status(StrEnum):
    """How a draft's CI stands. Each comment says what the verdict's `names` are."""

    PASSED = "passed"  # The jobs or checks that prove it.
    FAILED = "failed"  # Those that failed.
    RUNNING = "running"  # The workflows or checks.
    NEEDS_APPROVAL = "needs-approval"  # The workflows.
    INTERRUPTED = "interrupted"  # The jobs whose runner or network failed.
    NO_PERMISSION = "no-permission"
    NO_LOGS = "no-logs"  # The jobs whose logs have expired, or are too long.
    CONFLICT = "conflict"
    NOT_STARTED = "not-started"
    NOT_ON_PULL_REQUESTS = "not-on-pull-requests"  # The workflows.
    PATH_FILTER = "path-filter"  # The workflows.
    SKIPPED = "skipped"  # The jobs or checks.
    NO_SUCH_CHECK = "no-such-check"  # The globs of `trial.checks` that match nothing.
    NOT_SHOWN = "not-shown"
    CAP_NOT_MET = "cap-not-met"  # The jobs that install the package just as they do on the base.


_UNTESTED = (
    Status.NOT_STARTED,
    Status.NOT_ON_PULL_REQUESTS,
    Status.PATH_FILTER,
    Status.SKIPPED,
    Status.NO_SUCH_CHECK,
    Status.NOT_SHOWN,
    Status.CAP_NOT_MET,
)


class Attempt(msgspec.Struct, frozen=True, omit_defaults=True):
    """What holding some packages back did to a breakage's jobs, which go by their place in its list."""

    held: tuple[str, ...]
    mended: tuple[int, ...] = ()
    unmended: tuple[int, ...] = ()
    unheld: tuple[str, ...] = ()
    """The packages that were capped too, but whose new release the jobs got all the same."""


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True):
    """What CI says of one commit."""

    status: Status
    names: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    """The package's versions that those jobs installed."""
    error: tuple[str, ...] = ()
    """Some lines from the log of a job that failed. They are other people's text."""
    started: tuple[str, ...] = ()
    """Where a glob matches no check, the checks that there are."""
    lacks_permission: bool = False
    """It was reached without the runs or the logs, which need the permission Actions: read."""
    from_actions: bool = False
    """Whether finished runs of GitHub Actions are among what it rests on."""
    is_by_app: bool = False
    """Where nothing has started, whether driftbot is an App, so that its token cannot be the cause."""
    attempt: Attempt | None = None
    seen: str = ""
    """A digest of the runs and checks that it rests on. While they stay the same, no log is read again."""

    @property
    def is_untested(self) -> bool:
        """Whether no job tests the change, as the workflows stand."""
        return self.status in _UNTESTED and not self.lacks_permission


class TrialRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A draft's latest try."""

    versions: dict[str, str]
    """The newest release of each package that it concerns, when it started."""
    started: Time
    passed: str = ""
    """The commit whose checks passed, once the draft has been marked ready."""
    verdict: Verdict | None = None
    """GitHub deletes runs and checks after a while, so the last word of CI is kept here."""
    is_over: bool = False
    """The draft has closed itself with that verdict."""
    installed_by: tuple[str, ...] = ()
    """Where no job tested it, the jobs that looked as if they would, each as `workflow:job`."""

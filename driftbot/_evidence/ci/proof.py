"""Whether a draft's CI proves that a cap can go. No I/O."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from driftbot._evidence.ci.differences import is_named
from driftbot._evidence.ci.results import Check, CheckState, CommitChecks, names_of
from driftbot._pins.values import Value, version_or_none
from driftbot._policy.verdict import Status, Verdict
from driftbot._util.names import is_called
from driftbot._util.safe_text import shorten

OnBase = Mapping[tuple[str, str], Check]
"""The newest result on the base of some of the draft's checks, by their keys."""

_MOST_ERROR_LINES = 12
_LONGEST_ERROR_LINE = 200


class LiftedCap(Struct, frozen=True):
    """What a trial is to prove."""

    package: str
    caps: Sequence[Value]
    """Its lines before the lift. They can differ between Pythons."""
    checks: Sequence[str] = ()
    """The globs of `trial.checks`."""

    def version_in(self, job: Check | None) -> str | None:
        """The release that the job's log shows. What came from git or from a folder is none."""
        if job is None or job.log is None or self.package in job.log.from_git | job.log.local:
            return None
        return job.log.versions.get(self.package)

    def shutting_out(self, version: str | None) -> set[Value]:
        """The caps that keep the version out. One that is too old for them is not what was lifted."""
        release = version_or_none(version)
        if release is None:
            return set()
        against = [cap for cap in self.caps if not cap.specifiers.contains(release, prereleases=True)]
        return {cap for cap in against if cap.floor is None or release > cap.floor}

    def is_tested_by(self, version: str | None, on_base: str | None) -> bool:
        """Whether a job got the version through the lift. With nothing to compare, any cap may be its own."""
        caps = self.shutting_out(version)
        if on_base is None:
            return bool(caps) and caps == set(self.caps)
        return bool(caps - self.shutting_out(on_base))


def unfinished(found: CommitChecks) -> Verdict | None:
    """The verdict while there is nothing to judge yet."""
    if found.awaiting_approval:
        return Verdict(Status.NEEDS_APPROVAL, tuple(found.awaiting_approval))
    if found.running:
        return Verdict(Status.RUNNING, tuple(found.running))
    if not found.has_started:
        return Verdict(Status.NOT_STARTED, lacks_permission=found.lacks_permission)
    return None


def judge_trial(lift: LiftedCap, found: CommitChecks, base: OnBase, locked: Mapping[int, str]) -> Verdict:
    """All runs have finished. `locked` has, by job, the version that it took from a lock which was moved."""
    versions, counted = {}, []
    for job in found.checks:
        if version := lift.version_in(job) or locked.get(job.job_id):
            versions[job.key] = version
            if lift.is_tested_by(version, lift.version_in(base.get(job.key))):
                counted.append(job)
    written = [check for check in found.checks if any(is_called(check.name, glob) for glob in lift.checks)]
    deciding = counted if versions else written
    holding_up = [
        check
        for check in found.checks
        if check in deciding or _must_pass(check, base.get(check.key), check in written, lift.package)
    ]
    if verdict := failure_among(holding_up):
        return verdict
    if counted:
        return Verdict(Status.PASSED, names_of(counted), _distinct(versions, counted))
    if versions:
        showing = [job for job in found.checks if job.key in versions]
        return Verdict(Status.CAP_NOT_MET, names_of(showing), _distinct(versions, showing))
    if lift.checks:
        return _by_written_checks(lift.checks, found, written)
    return _without_evidence(found)


def passes_on_base(on_base: Check | None) -> bool:
    """One that is still running there gets no benefit of the doubt."""
    return on_base is not None and on_base.state in (CheckState.PASSED, CheckState.PENDING)


def failure_among(checks: Sequence[Check]) -> Verdict | None:
    """The verdict unless all these checks, which have to pass, are over and none has failed."""
    failed = [check for check in checks if check.state is CheckState.FAILED]
    real = [check for check in failed if not (check.log and check.log.is_outage)]
    if real:
        error = next((check.log.error for check in real if check.log and check.log.error), ())
        return Verdict(Status.FAILED, names_of(real), error=quotable(error))
    if interrupted := [check for check in checks if check.has_failed]:
        return Verdict(Status.INTERRUPTED, names_of(interrupted))
    if pending := [check for check in checks if check.state is CheckState.PENDING]:
        return Verdict(Status.RUNNING, names_of(pending))
    return None


def quotable(error: Sequence[str]) -> tuple[str, ...]:
    """As much of an error as a pull request shows."""
    return tuple(shorten(line, _LONGEST_ERROR_LINE) for line in error[:_MOST_ERROR_LINES])


def _must_pass(check: Check, on_base: Check | None, is_written: bool, package: str) -> bool:
    """A check that only pull requests have may be about anything, such as a changelog."""
    if on_base and on_base.state is not CheckState.SKIPPED:
        return passes_on_base(on_base)
    return is_written or (check.log is not None and is_named(package, check.log.error))


def _by_written_checks(globs: Sequence[str], found: CommitChecks, written: Sequence[Check]) -> Verdict:
    if skipped := [check for check in written if check.state is CheckState.SKIPPED]:
        return Verdict(Status.SKIPPED, names_of(skipped))
    if missing := [glob for glob in globs if not any(is_called(check.name, glob) for check in written)]:
        return Verdict(Status.NO_SUCH_CHECK, tuple(missing), started=names_of(found.checks))
    return Verdict(Status.PASSED, names_of(written), lacks_permission=found.lacks_permission)


def _without_evidence(found: CommitChecks) -> Verdict:
    if found.lacks_permission:
        return Verdict(Status.NO_PERMISSION)
    jobs = [check for check in found.checks if check.job_id]
    if unread := [job for job in jobs if job.has_result and job.log is None]:
        return Verdict(Status.NO_LOGS, names_of(unread))
    if cancelled := [job for job in jobs if job.state is CheckState.CANCELLED]:
        return Verdict(Status.INTERRUPTED, names_of(cancelled))
    if all(check.state is CheckState.SKIPPED for check in jobs or found.checks):
        return Verdict(Status.SKIPPED, names_of(jobs or found.checks))
    return Verdict(Status.NOT_SHOWN)


def _distinct(versions: Mapping[tuple[str, str], str], jobs: Sequence[Check]) -> tuple[str, ...]:
    return tuple(sorted({versions[job.key] for job in jobs}))

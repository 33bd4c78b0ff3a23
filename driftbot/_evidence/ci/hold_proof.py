"""Whether a draft's caps have mended the jobs that a release broke. No I/O."""

from packaging.version import Version

from driftbot._evidence.ci.proof import OnBase, failure_among, passes_on_base
from driftbot._evidence.ci.results import Check, CheckState, CommitChecks, names_of
from driftbot._pins.values import version_or_none
from driftbot._policy.breakage import Hold, Suspect
from driftbot._policy.verdict import Attempt, Status, Verdict
from driftbot._util.records import replace


def judge_hold(hold: Hold, found: CommitChecks, base: OnBase) -> Verdict:
    """All runs have finished. If the jobs have spoken, the verdict's status is about the other checks."""
    numbers = {job.key: number for number, job in enumerate(hold.breakage.jobs)}
    own = [check for check in found.checks if check.key in numbers]
    if found.lacks_permission:
        return Verdict(Status.NO_PERMISSION)
    mended = [job for job in own if job.state is CheckState.PASSED]
    unmended = [job for job in own if job.state is CheckState.FAILED and not (job.log and job.log.is_outage)]
    if not unmended and (interrupted := [job for job in own if job.has_failed]):
        return Verdict(Status.INTERRUPTED, names_of(interrupted))
    if not (mended or unmended):
        return Verdict(Status.SKIPPED, tuple(job.name for job in hold.breakage.jobs))
    if unread := [job for job in (*mended, *unmended) if job.log is None]:
        return Verdict(Status.NO_LOGS, names_of(unread))
    unheld = [cap.package for cap in hold.caps if all(_got_past(job, cap) for job in mended or unmended)]
    attempt = Attempt(
        tuple(package for package in hold.held if package not in unheld),
        tuple(numbers[job.key] for job in mended),
        tuple(numbers[job.key] for job in unmended),
        tuple(unheld),
    )
    others = [check for check in found.checks if check not in own and passes_on_base(base.get(check.key))]
    verdict = failure_among(others) or Verdict(Status.PASSED, names_of(mended))
    return replace(verdict, attempt=attempt)


def _got_past(job: Check, cap: Suspect) -> bool:
    """Whether the job installed a release that the cap shuts out, and so never met it."""
    version = version_or_none(job.log.versions.get(cap.package)) if job.log else None
    return version is not None and version >= Version(cap.cap)

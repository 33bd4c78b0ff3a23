"""The words for a job that a release has broken."""

import posixpath
import shlex
from collections.abc import Sequence

from driftbot._formats.projects import PROJECT_FILES
from driftbot._formats.sections import is_always_installed
from driftbot._pins.entry import UV_CONSTRAINTS
from driftbot._policy.breakage import (
    Breakage,
    BrokenByRelease,
    HoldEnded,
    HoldEnding,
    HoldWaits,
    ReleaseHeld,
    Suspect,
    UncertainSuspects,
)
from driftbot._policy.capping import InstalledList, NoPlace
from driftbot._policy.holdups import DraftWaits
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._policy.verdict import Status
from driftbot._report.sentences.dispatch import advice, describe
from driftbot._report.sentences.pull_requests import quoted
from driftbot._util.words import some_of

_MOST_NAMED = 5
_ENDINGS = {
    HoldEnding.NOT_MENDED: "holding the suspects back did not mend the job, so no release is blamed",
    HoldEnding.PASSES_AGAIN: "the job passes again without the caps",
    HoldEnding.NO_PLACE: "the base has shut these releases out itself, or asks for them now",
}


def bisect_command(breakage: Breakage) -> str:
    """Only a person knows which of the job's commands is the test."""
    job = breakage.jobs[0]
    words = ["driftbot", "bisect", *_what_to_install(job.lists)]
    words += ["--good", f"{job.passed_at:%FT%TZ}", "--bad", f"{job.failed_at:%FT%TZ}"]
    if job.cell:
        words += ["--python", job.cell.version]
    return shlex.join([*words, "--", "COMMAND"])


def _what_to_install(lists: Sequence[InstalledList]) -> list[str]:
    """Without options, `bisect` installs the project at the top with its test dependencies."""
    lists = [own for own in lists if not own.path.startswith(".github/") and own.section != UV_CONSTRAINTS]
    if all(own.path in PROJECT_FILES for own in lists):
        return []
    options = []
    for path, section in lists:
        folder, name = posixpath.split(path)
        if name in PROJECT_FILES and (section is None or is_always_installed(section, b"")):
            options.append(("--with", f"./{folder}".rstrip("/")))
        else:
            options.append(("-r", f"{path}:{section}" if section else path))
    return [word for option in dict.fromkeys(options) for word in option]


def _jobs(breakage: Breakage) -> str:
    return quoted(list(dict.fromkeys(job.name for job in breakage.jobs)))


def _moves(suspects: Sequence[Suspect]) -> str:
    moves = [
        f"{s.package} from git" if s.good == s.bad else f"{s.package} {s.good} to {s.bad}" for s in suspects
    ]
    return some_of(moves, _MOST_NAMED)


@describe.register
def _broken(fact: BrokenByRelease) -> str:
    jobs, day = _jobs(fact.breakage), fact.breakage.jobs[0].passed_at.date()
    if fact.is_proven:
        releases = some_of([f"{suspect.package} {suspect.bad}" for suspect in fact.accused], _MOST_NAMED)
        return f"{releases} broke {jobs}"
    return f"{jobs} last passed on {day}, and fails since these moved: {_moves(fact.accused)}"


@advice.register
def _advice_for_broken(fact: BrokenByRelease) -> str:
    if fact.is_proven:
        return "merge the pull request that caps it"
    if fact.closed_pull:
        return f"mend the job, or label pull request {fact.closed_pull} {RETRY_LABEL} to have a cap offered"
    if fact.no_place is NoPlace.FLOOR:
        return "mend the job by hand: the project itself asks for that release, so it cannot be capped"
    if fact.no_place is NoPlace.IGNORED:
        return "mend the job by hand, or delete the `driftbot: ignore` of that package to have it capped"
    if fact.no_place is NoPlace.LOCK:
        return "mend the job by hand: a lock cannot be solved with that cap"
    if fact.no_place:
        command = bisect_command(fact.breakage)
        return f"find the culprit with `{command}`, since the job installs no list that this watch can cap"
    return "wait for the draft, whose CI shows whether a cap mends the job"


@describe.register
def _uncertain(fact: UncertainSuspects) -> str:
    return (
        f"{_jobs(fact.breakage)} fails since these moved: {_moves(fact.breakage.suspects)}; it may fail or "
        "installs unreleased code, and its error names no release"
    )


@advice.register
def _advice_for_uncertain(fact: UncertainSuspects) -> str:
    return f"read {fact.breakage.jobs[0].url}"


@describe.register
def _release_held(fact: ReleaseHeld) -> str:
    return f"{quoted([fact.job])} passed with {fact.suspect.good} and fails with {fact.suspect.bad}"


@describe.register
def _hold_waits(fact: HoldWaits) -> str:
    if fact.verdict.status is Status.PASSED:
        return (
            f"{quoted(fact.verdict.names)} passed with the caps, but has failed only once on the base and "
            "may be flaky; one more failure there makes the draft ready, and a pass closes it"
        )
    if fact.verdict.status is Status.FAILED:
        return f"the caps mend the job, but the draft fails in {quoted(fact.verdict.names)}, unlike the base"
    if fact.verdict.is_untested and fact.verdict.status is not Status.NOT_STARTED:
        cause = describe(DraftWaits(fact.verdict, ""))
        return f"{_jobs(fact.breakage)} does not run on this pull request, so the caps are unproven; {cause}"
    return describe(DraftWaits(fact.verdict, ""))


@advice.register
def _advice_for_hold(fact: HoldWaits) -> str | None:
    if fact.verdict.status is Status.PASSED:
        return "re-run the failed job on the base"
    if fact.verdict.status is Status.FAILED:
        return "look at that failure"
    if fact.verdict.is_untested and fact.verdict.status is not Status.NOT_STARTED:
        return f"check them with `{bisect_command(fact.breakage)}`"
    return advice(DraftWaits(fact.verdict, ""))


@describe.register
def _hold_ended(fact: HoldEnded) -> str:
    return _ENDINGS[fact.ending]

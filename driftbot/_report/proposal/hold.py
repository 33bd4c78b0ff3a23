"""The words of a pull request that holds releases back."""

from collections.abc import Iterator

from driftbot._policy.breakage import Breakage, Hold, HoldEnded, HoldWaits
from driftbot._policy.narrowing import MOST_PUSHES, is_narrowest
from driftbot._policy.plan import Plan
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._policy.verdict import Attempt, TrialRecord, Verdict
from driftbot._report import sentences
from driftbot._report.markup import block, code, link, log_block, prose, table
from driftbot._report.proposal.drafts import APPROVE, call_for_help, error_block, some_names
from driftbot._report.proposal.footer import ways_out
from driftbot._report.proposal.length import MOST_ITEMS, bullets
from driftbot._report.proposal.locks import commands_to_run, what_moved
from driftbot._report.sentences.breakage import bisect_command
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import shorten
from driftbot._util.words import some_of

_MOST_NAMES = 5
_WHO_DECIDES = (
    "driftbot itself installs nothing: **this project's CI decides.** If the job may be flaky, re-run it "
    "on the base: this closes itself if it passes there. To look for yourself, put the job's test command in "
    "here:"
)


def hold_body(plan: Plan, hold: Hold) -> list[str]:
    settings, breakage = plan.snapshot.watch.pull_request, hold.breakage
    headings = settings.headings
    paragraphs = [*commands_to_run(plan), f"## {headings.why}", *_failure(plan, breakage)]
    if settings.issue:
        paragraphs.append(f"Related: {settings.issue}")
    caps = [f"**Cap** {code(d.package)} in {code(d.file)}: {code(d.after[-1])}." for d in plan.edited]
    lifting = (
        f"Each cap has {code('Until: CI passes')} above it, so driftbot tries to lift it after the next "
        "release of that package, or of one that requires it."
    )
    paragraphs += [f"## {headings.details}", bullets(caps), *what_moved(plan), lifting]
    paragraphs += [f"## {headings.method}", *_attempts(hold), f"## {headings.result}"]
    workflow = code(breakage.jobs[0].workflow)
    ending = ways_out(
        "caps for this failure",
        later=f"close this, and label it {code(RETRY_LABEL)} when you want it back.",
        never=f"set {code('breakage.workflows')} in the config to the workflows other than {workflow}, "
        f"or to {code('[]')}.",
    )
    return [*paragraphs, _WHO_DECIDES, block(bisect_command(breakage), "sh"), *ending]


def _failure(plan: Plan, breakage: Breakage) -> Iterator[str]:
    first = breakage.jobs[0]
    jobs = some_of([link(code(shorten(job.name, 60)), job.url) for job in breakage.jobs], _MOST_NAMES)
    passed = link(f"last passed on {first.passed_at.date()}", first.passed_url)
    yield (
        f"{jobs} failed on {code(plan.snapshot.base)} on {first.failed_at.date()}, and {passed}. "
        "In between these packages moved, although no commit edited their pins:"
    )
    rows = [
        (code(each.package), code(each.good), code(each.bad), "yes" if each.named else "")
        for each in breakage.suspects[:MOST_ITEMS]
    ]
    yield table(("Package", "Passed with", "Failed with", "Named by the error"), rows)
    if len(breakage.suspects) > MOST_ITEMS:
        yield f"So did {len(breakage.suspects) - MOST_ITEMS} more."
    if breakage.is_resolved:
        yield "The logs show no versions, so these were resolved as of each job's start."
    if breakage.error:
        yield log_block(breakage.error)


def _attempts(hold: Hold) -> Iterator[str]:
    if not hold.attempts:
        yield "CI has not run with these caps yet."
        return
    yield table(("Held back", "CI"), [(_held(attempt), _result(hold, attempt)) for attempt in hold.attempts])


def _held(attempt: Attempt) -> str:
    return some_names(attempt.held) or "nothing"


def _result(hold: Hold, attempt: Attempt) -> str:
    result = "passed"
    if attempt.unmended:
        result = f"failed in {some_names([hold.breakage.jobs[number].name for number in attempt.unmended])}"
    if attempt.unheld:
        result += f"; it never met the cap on {some_names(attempt.unheld)}"
    return result


def hold_notes(plan: Plan, hold: Hold, trial: TrialRecord) -> list[str]:
    """The top of the body."""
    verdict = trial.verdict
    if trial.passed and verdict:
        releases = some_names([f"{cap.package} {cap.bad}" for cap in hold.caps])
        # A job that has another fault too is not among those that the caps mend.
        mended = some_names(verdict.names)
        files = some_names([decision.file for decision in plan.edited])
        note = (
            f"> **{releases} broke {mended} on {code(plan.snapshot.base)}.** With {_caps(hold)} in "
            f"{files}, {mended} passed again on {code(trial.passed[:SHORT_COMMIT])}."
        )
        if not is_narrowest(hold):
            note += f" The search stops at {MOST_PUSHES} pushes, so fewer caps may do."
        return [note]
    if verdict is None and hold.why_not_run:
        verdict = Verdict(hold.why_not_run, tuple(sorted({job.workflow for job in hold.breakage.jobs})))
    if verdict is None:
        return [_searching(plan, hold)]
    return [call_for_help(HoldWaits(verdict, hold.breakage)), *error_block(verdict)]


def _searching(plan: Plan, hold: Hold) -> str:
    note = (
        f"> **{_jobs(hold)} fails on {code(plan.snapshot.base)}. This draft tries {_caps(hold)}, and needs "
        "no review yet.**"
    )
    if hold.attempts:
        last = hold.attempts[-1]
        note += f" With {_held(last)} held back, CI {_result(hold, last)}."
    ending = "driftbot marks it ready with the fewest caps that make the job pass, and closes it if none do."
    return f"{note} {ending} {APPROVE}"


def ending_note(hold: Hold) -> str:
    assert hold.ending
    return f"> **Closed by driftbot:** {prose(sentences.describe(HoldEnded(hold.ending)))}."


def ended_body(plan: Plan, hold: Hold) -> str:
    """What failed and what was tried. It offers no caps any more."""
    headings = plan.snapshot.watch.pull_request.headings
    paragraphs = [f"## {headings.why}", *_failure(plan, hold.breakage)]
    if hold.attempts:
        paragraphs += [f"## {headings.method}", *_attempts(hold)]
    return "\n\n".join(paragraphs)


def _jobs(hold: Hold) -> str:
    return some_names([job.name for job in hold.breakage.jobs])


def _caps(hold: Hold) -> str:
    return some_names([f"{suspect.package}<{suspect.cap}" for suspect in hold.caps])

"""The words for what holds up a pull request, and for what CI says of a draft."""

from collections.abc import Sequence

from driftbot._policy import holdups
from driftbot._policy.refusals import RETRY_LABEL
from driftbot._policy.verdict import Status, Verdict
from driftbot._report.sentences.dispatch import advice, describe, fixed_sentences
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.safe_text import shorten
from driftbot._util.words import counted, listed, some_of

_MOST_PACKAGES = 5
# A close alone would refuse the change.
_LET_GO = f"label it {RETRY_LABEL} and close it"
_RERUN = "run the workflow again"
_GRANT = "give the App or the token the permission Actions: read"

_VERDICTS = {
    Status.PASSED: ("the draft has passed {names}", None),
    Status.FAILED: ("the trial failed in {names}", None),
    Status.RUNNING: ("the draft waits for {names}", None),
    Status.NEEDS_APPROVAL: ("{names} will not run before that", "approve the draft's workflow runs"),
    Status.INTERRUPTED: ("the draft failed in {names} through a cancellation or an outage", _RERUN),
    Status.NO_PERMISSION: ("the logs of CI are the evidence, and driftbot may not read them", _GRANT),
    Status.NO_LOGS: ("the log of {names} has expired or is too long, so it is no evidence", _RERUN),
    Status.CONFLICT: ("CI does not start, since the draft conflicts with the base", "resolve the conflict"),
    Status.NOT_STARTED: (
        "no check has started on the draft, as happens when it is opened with an Actions token",
        "approve its workflows, or give driftbot an App's token",
    ),
    Status.NOT_ON_PULL_REQUESTS: (
        "CI does not start for a pull request to this base: {names} runs only on pushes or other events",
        "add `pull_request` to the workflow's triggers",
    ),
    Status.PATH_FILTER: (
        "CI does not start, since the path filter of {names} leaves out the edited files",
        "add them to the filter",
    ),
    Status.SKIPPED: ("the draft cannot pass, since CI skipped {names}", "let CI run on drafts"),
    Status.NO_SUCH_CHECK: (
        "no check on the draft matches {names}, only {started} started",
        "name the checks that install the file in trial.checks",
    ),
    Status.NOT_SHOWN: (
        "CI did not show {package} being installed",
        "have a job run `pip list`, or name the checks that install the file in trial.checks",
    ),
    Status.CAP_NOT_MET: (
        "no job got another release of {package} through this edit: {names} installed {versions}",
        "have a job install the edited file, and nothing that overrules it",
    ),
}

_NOT_STARTED_FOR_AN_APP = (
    "no check has started on the draft",
    "see that CI is turned on for this repository, and runs for pull requests",
)

fixed_sentences(
    {
        holdups.Holdup.TOO_MANY_NEW: (
            "this run has opened as many pull requests as max_new_pull_requests allows"
        ),
        holdups.Holdup.NO_WORKFLOWS_PERMISSION: (
            "the edit of a workflow file needs the permission Workflows: write, which driftbot lacks"
        ),
        holdups.Holdup.NO_ACTIONS_PERMISSION: (
            "driftbot may not read the runs and logs of CI, so it cannot tell when a release breaks a job"
        ),
    }
)


@advice.register
def _advice_for_holdup(fact: holdups.Holdup) -> str | None:
    if fact is holdups.Holdup.NO_ACTIONS_PERMISSION:
        return f"{_GRANT}, or set `breakage.workflows = []`"
    if fact is not holdups.Holdup.NO_WORKFLOWS_PERMISSION:
        return None
    return (
        "grant the App or the token that permission (a classic token's scope is `workflow`, and an Actions "
        "token cannot have it), or use `driftbot apply`"
    )


@describe.register
def _too_many_open(fact: holdups.TooManyOpen) -> str:
    return f"it waits its turn, since max_open allows {counted(fact.max_open, 'open pull request')}"


@describe.register
def _cannot_be_told(fact: holdups.CannotBeTold) -> str:
    return f"what to do with {shorten(listed(fact.names), 200)} cannot be told now"


@describe.register
def _refused(fact: holdups.Refused) -> str:
    packages: dict[str, list[str]] = {}
    for package, detail in fact.details:
        packages.setdefault(describe(detail), []).append(package)
    reasons = [f"{some_of(names, _MOST_PACKAGES)}: {reason}" for reason, names in packages.items()]
    return shorten("; ".join(reasons), 600)


@describe.register
def _orphaned(fact: holdups.OrphanedCommits) -> str:
    return f"{fact.branch} holds commits that a force push took out of the base"


@advice.register
def _advice_for_orphaned(fact: holdups.OrphanedCommits) -> str:
    if fact.is_open:
        return f"delete the branch, and label its pull request {RETRY_LABEL}"
    return "delete the branch"


@describe.register
def _foreign_commit(fact: holdups.ForeignCommit) -> str:
    return f"the branch {fact.branch} holds a person's commit ({fact.commit[:SHORT_COMMIT]})"


@advice.register
def _advice_for_foreign_commit(fact: holdups.ForeignCommit) -> str:
    if fact.is_open:
        return f"merge the pull request, or {_LET_GO}, to hand it back"
    return "delete the branch to hand it back"


@describe.register
def _foreign_pull(fact: holdups.ForeignPull) -> str:
    if fact.watch:
        return f"pull request {fact.number} on {fact.branch} belongs to the watch `{fact.watch}`"
    return f"pull request {fact.number} comes from {fact.branch} and is not driftbot's"


@advice.register
def _advice_for_foreign_pull(fact: holdups.ForeignPull) -> str:
    if fact.watch:
        return f"put {{watch}} in pull_request.branch, or if that watch is gone, {_LET_GO}"
    return "close it"


@describe.register
def _bounced(fact: holdups.Bounced) -> str:
    return f"another bot closed this change {fact.times} times in a row"


@advice.register
def _advice_for_bounced(fact: holdups.Bounced) -> str:
    return f"see why, then label pull request {fact.number} {RETRY_LABEL}"


@describe.register
def _next_try(fact: holdups.NextTry) -> str:
    if fact.day and fact.packages:
        return f"on {fact.day}, for a new release"
    if fact.day:
        return f"on {fact.day}, since a workflow installs its file now"
    if fact.packages:
        return f"after a new release of {' or '.join(fact.packages)}"
    return "when a workflow starts to install its file"


@describe.register
def _draft_waits(fact: holdups.DraftWaits) -> str:
    words = _verdict(fact.verdict, fact.package)
    if fact.verdict.status is Status.FAILED and fact.next_try:
        return f"{words}, and runs again {describe(fact.next_try)}"
    return words


@advice.register
def _advice_for_draft(fact: holdups.DraftWaits) -> str | None:
    way_out = _words_for(fact.verdict)[1]
    if way_out and fact.verdict.lacks_permission:
        return f"{way_out}; to have driftbot tell the cause, {_GRANT}"
    return way_out


@describe.register
def _trial_rests(fact: holdups.TrialRests) -> str:
    again = f"it runs again {describe(fact.next_try)}"
    if fact.verdict is None:
        return f"another bot closed the trial's draft, and {again}"
    return f"{_verdict(fact.verdict, fact.package)}; {again}"


@advice.register
def _advice_for_rest(fact: holdups.TrialRests) -> str:
    return f"label pull request {fact.number} {RETRY_LABEL} to have it run now"


def _words_for(verdict: Verdict) -> tuple[str, str | None]:
    """What it says, and the way past it."""
    if verdict.status is Status.NOT_STARTED and verdict.is_by_app:
        return _NOT_STARTED_FOR_AN_APP
    return _VERDICTS[verdict.status]


def _verdict(verdict: Verdict, package: str) -> str:
    return _words_for(verdict)[0].format(
        package=package,
        names=quoted(verdict.names),
        started=quoted(verdict.started),
        versions=quoted(verdict.versions),
    )


def quoted(names: Sequence[str]) -> str:
    """The names of jobs, which are other people's text."""
    return shorten(listed([f"`{name}`" for name in names]), 300)

"""The words for the evidence about a pull request, or an issue's fix."""

from driftbot._evidence.conditions.fix_releases import FixedPackageUnknown, FixInRelease
from driftbot._evidence.conditions.reference import FixHasArrived, FixInOwnRepository, FixOnBranch, OffGitHub
from driftbot._evidence.fixes.search import FixVerdict, Sign
from driftbot._evidence.fixes.tickets import NoFix, TicketState
from driftbot._policy.until import Answer
from driftbot._report.sentences.dispatch import describe
from driftbot._util.names import SHORT_COMMIT
from driftbot._util.words import counted, listed

_TICKET_STATES = {
    TicketState.MISSING: "GitHub shows no issue or pull request `{ref}`; correct the number",
    TicketState.MOVED: "`{ref}` has moved to another repository; write its new address",
    TicketState.PULL_OPEN: "the pull request is open",
    TicketState.PULL_REVERTED: "the pull request is open again, though labelled Merged: it was reverted",
    TicketState.PULL_ABANDONED: "the pull request was closed without landing",
    TicketState.ISSUE_OPEN: "the issue is open",
    TicketState.DUPLICATE: "`{ref}` was closed as a duplicate; name what ends the pin now",
    TicketState.NOT_PLANNED: "`{ref}` was closed as not planned; name what ends the pin now",
    TicketState.FIX_UNKNOWN: (
        "`{ref}` is closed, but no fix for it can be found; name its pull request or release"
    ),
}
_SIGNS = {
    Sign.ALL_HUNKS: "all {new} of its hunks stand in the files",
    Sign.OLD_TEXT: "the files still have the text from before it",
    Sign.BOTH_TEXTS: "{new} of its {hunks} hunks stand, but the old text of {old} does too",
    Sign.FILES_ABSENT: "the files that it adds are not there",
    Sign.NO_COMMIT: "no commit is known to have landed it",
    Sign.HISTORY_OFF_GITHUB: "the history is not on GitHub",
    Sign.HISTORY_ENDS_BEFORE: "the history ends before its commit {commit}",
    Sign.NOT_IN_HISTORY: "the history does not show its commit {commit}",
    Sign.TOO_MANY_FILES: "{files} are too many to search for a revert",
    Sign.IN_HISTORY: "its commit {commit} is in the history, and no later one undoes it",
    Sign.REVERTED: "commit {commit} reverts it",
    Sign.LINES_CHANGED: "its lines in `{path}` have changed since",
    Sign.FILE_GONE: "`{path}` has gone since",
}


@describe.register
def _fix_awaited(fact: FixHasArrived) -> str:
    return f"the fix for `{fact.name}` has arrived here"


@describe.register
def _no_fix(fact: NoFix) -> str:
    return _TICKET_STATES[fact.state].format(ref=fact.ref)


@describe.register
def _verdict(fact: FixVerdict) -> str:
    if fact.sign is Sign.ALL_HUNKS and fact.new == 1:
        return "its one hunk stands in the files"
    sentence = _SIGNS[fact.sign].format(
        new=fact.new,
        old=fact.old,
        hunks=fact.hunks,
        files=counted(fact.files, "file"),
        commit=fact.commit[:SHORT_COMMIT],
        path=fact.path,
    )
    if fact.answer is Answer.UNKNOWN and fact.sign is not Sign.BOTH_TEXTS:
        return f"its hunks do not settle it, and {sentence}"
    return sentence


@describe.register
def _off_github(fact: OffGitHub) -> str:
    if fact.host:
        return f"only GitHub can be asked about a fix, and `{fact.host}` is not it"
    return f"the target is not on GitHub, so `#{fact.number}` needs its owner/repo"


@describe.register
def _fix_on_branch(fact: FixOnBranch) -> str:
    sentence = describe(fact.verdict)
    return f"{sentence}; add an until.probe" if fact.verdict.answer is Answer.UNKNOWN else sentence


@describe.register
def _fix_in_own_repository(fact: FixInOwnRepository) -> str:
    if fact.base is None:
        return f"`{fact.ref}` is closed as completed"
    if fact.doubt is None:
        return f"`{fact.ref}` has landed on `{fact.base}`"
    return f"`{fact.ref}` has landed, but on `{fact.base}` {describe(fact.doubt)}"


@describe.register
def _fixed_package_unknown(fact: FixedPackageUnknown) -> str:
    why = f"no package here names `{fact.ref.repo}` in its metadata"
    if fact.packages:
        why = f"the metadata of {listed(fact.packages)} all name `{fact.ref.repo}`"
    return f"the fix for `{fact.ref}` has landed, but {why}; set until.package"


@describe.register
def _fix_in_release(fact: FixInRelease) -> str:
    package, version = fact.release.package, fact.release.version
    landed = f"the fix for `{fact.ref}` has landed"
    advice = f"name the release that has it, as in `Until: {package}>=VERSION`"
    if fact.verdict is None:
        return f"{landed}, but no tag of `{fact.ref.repo}` can be matched to {package} {version}; {advice}"
    found = describe(fact.verdict)
    if fact.verdict.answer is Answer.YES:
        return f"{fact.release} has the fix for `{fact.ref}` (at the tag `{fact.tag}`, {found})"
    installed = f"{landed}, but {package} {version} would be installed{describe(fact.held)}"
    if fact.is_older_than_the_fix:
        return f"{installed}, and it was released before that"
    if fact.verdict.answer is Answer.NO:
        return f"{installed}, and at its tag {found}"
    return f"{installed}, and at its tag {found}; {advice}"

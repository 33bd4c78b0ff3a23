"""The words for why `bisect` blames no release, and for a cap that has no place."""

from driftbot._policy.blame import (
    EndUntestable,
    FailsAtGoodEnd,
    Flaky,
    NeverPasses,
    NoCapMends,
    PassesAtBadEnd,
    Unproven,
)
from driftbot._policy.capping import NoPlace
from driftbot._report.sentences.dispatch import describe, fixed_sentences
from driftbot._util.times import spelled
from driftbot._util.words import listed

fixed_sentences(
    {
        NoPlace.FLOOR: "a line of the project asks for that release or a later one",
        NoPlace.SHUT_OUT_ALREADY: "a line of the project shuts that release out already",
        NoPlace.NO_LIST: "no list that is installed can take it",
        NoPlace.IGNORED: "its line says `driftbot: ignore`",
        NoPlace.LOCK: "a lock cannot be solved with it",
    }
)


@describe.register
def _passes_at_bad_end(fact: PassesAtBadEnd) -> str:
    sentence = f"the command passes as of {spelled(fact.time)}"
    if fact.yanked:
        return f"{sentence}. Yanked since then, and so not installed: {listed(fact.yanked)}"
    return sentence


@describe.register
def _fails_at_good_end(fact: FailsAtGoodEnd) -> str:
    if fact.has_same_versions:
        return f"{spelled(fact.time)} gives the very same versions, so the cause lies elsewhere"
    return f"the command fails as of {spelled(fact.time)} too. The cause is in the project, or is older"


@describe.register
def _never_passes(fact: NeverPasses) -> str:
    return (
        f"the command also fails at each time that could be tried, back to {spelled(fact.oldest_failure)}. "
        "If you know a day on which it passed, give --good"
    )


@describe.register
def _end_untestable(fact: EndUntestable) -> str:
    return f"{spelled(fact.time)} ({fact.option}) cannot be tried: {fact.cause}"


@describe.register
def _flaky(fact: Flaky) -> str:
    return f"the command is flaky: it both passed and failed with the versions of {spelled(fact.time)}"


@describe.register
def _no_cap_mends(fact: NoCapMends) -> str:
    return (
        f"the command broke between {spelled(fact.passed)} and {spelled(fact.failed)}, "
        f"when {listed(fact.moved)} moved, but no cap could be shown to mend it"
    )


@describe.register
def _unproven(fact: Unproven) -> str:
    return f"{listed(fact.caps)} mended an earlier break, but the command does not pass with that at --bad"

"""When the checks and logs of a draft prove that a cap can go."""

import pytest

from driftbot._evidence.ci.install_log import InstallLog
from driftbot._evidence.ci.proof import LiftedCap, judge_trial
from driftbot._evidence.ci.results import Check, CheckState, CommitChecks
from driftbot._pins.values import value_of

PASSED, FAILED, PENDING = CheckState.PASSED, CheckState.FAILED, CheckState.PENDING
SKIPPED, CANCELLED = CheckState.SKIPPED, CheckState.CANCELLED


def job(name, state=PASSED, numpy=None, error=(), **fields):
    log = InstallLog({"numpy": numpy} if numpy else {}, error=error, **fields)
    return Check(name, state, "ci.yml", job_id=1, log=log)


def status(draft, base=(), globs=(), caps=(">=1,<2",)):
    lift = LiftedCap("numpy", [value_of(cap) for cap in caps], globs)
    return judge_trial(lift, CommitChecks(draft), {check.key: check for check in base}, {}).status


NEW, OLD = job("test", numpy="2.0"), job("test", numpy="1.9")
CASES = {
    "a-job-got-the-release": ([NEW], [OLD], "passed"),
    "the-base-has-no-log": ([NEW], [], "passed"),
    "it-never-met-the-cap": ([NEW], [NEW], "cap-not-met"),
    "something-else-holds-it": ([OLD], [OLD], "cap-not-met"),
    "below-the-floor": ([job("test", numpy="0.9")], [], "cap-not-met"),
    "from-git": ([job("test", numpy="2.0", from_git=frozenset(["numpy"]))], [], "not-shown"),
    "one-that-counts-fails": ([NEW, job("b", FAILED, "2.0")], [job("b", FAILED, "1.9")], "failed"),
    "another-fails-only-here": ([NEW, job("docs", FAILED)], [job("docs")], "failed"),
    "another-fails-there-too": ([NEW, job("docs", FAILED)], [job("docs", FAILED)], "passed"),
    "a-check-for-pull-requests": ([NEW, job("changelog", FAILED)], [], "passed"),
    "an-install-that-fails": ([NEW, job("b", FAILED, error=("ERROR: no wheel for numpy",))], [], "failed"),
    "another-service-is-slow": ([NEW, Check("rtd", PENDING)], [Check("rtd", PASSED)], "running"),
    "a-bot-waits-for-the-draft": ([NEW, Check("wip", PENDING)], [], "passed"),
    "cancelled": ([NEW, job("b", CANCELLED)], [job("b")], "interrupted"),
    "an-outage": ([job("test", FAILED, "2.0", ("No space left on device",))], [OLD], "interrupted"),
    "quiet": ([job("test")], [], "not-shown"),
    "expired": ([job("test")._replace(log=None)], [], "no-logs"),
    "drafts-are-skipped": ([job("test", SKIPPED), Check("cla", PASSED)], [], "skipped"),
}


@pytest.mark.parametrize(("draft", "base", "expected"), CASES.values(), ids=CASES)
def test_the_logs_are_the_evidence(draft, base, expected):
    assert status(draft, base) == expected


def test_written_checks_cannot_overrule_the_logs():
    assert status([OLD], globs=["test"]) == "cap-not-met"
    assert status([NEW], globs=["no-such-check"]) == "passed"


def test_with_a_cap_for_each_python_a_job_must_get_past_its_own():
    caps, later = ("<2", "<2.3"), job("test", numpy="2.3")
    assert status([NEW], caps=caps) == "cap-not-met"
    assert status([NEW], [OLD], caps=caps) == "passed"
    assert status([later], [NEW], caps=caps) == "passed"


@pytest.mark.parametrize(
    ("checks", "globs", "expected"),
    [
        pytest.param([("a", PASSED), ("lint", FAILED)], ["a"], "passed", id="others-do-not-count"),
        pytest.param([("a", PASSED)], ["a", "b*"], "no-such-check", id="each-glob-needs-a-check"),
        pytest.param([("a1", PASSED), ("a2", SKIPPED)], ["a*"], "skipped", id="skipped"),
        pytest.param([("a1", PASSED), ("a2", PENDING)], ["a*"], "running", id="pending"),
        pytest.param([("a1", PENDING), ("a2", FAILED)], ["a*"], "failed", id="one-failure-is-enough"),
        pytest.param([("a", PASSED), ("a", FAILED)], ["a"], "failed", id="two-share-a-name"),
        pytest.param([("a", PENDING)], ["a", "b"], "running", id="a-later-job-may-still-start"),
        pytest.param([("test [3.12]", PASSED)], ["test [3.12]"], "passed", id="brackets-in-a-name"),
        pytest.param([("a", PASSED)], [], "not-shown", id="no-glob-is-no-pass"),
    ],
)
def test_without_logs_the_written_checks_decide(checks, globs, expected):
    assert status([Check(*check) for check in checks], globs=globs) == expected

"""A trial's life: the draft, its checks, and what follows from them."""

from datetime import UTC, datetime, timedelta

import pytest

from driftbot._policy.verdict import TrialRecord
from driftbot._writer.marker import read_marker
from driftbot._writer.trials import is_due_again
from tests.world import APP, MAIN, found, verdicts
from tests.writer.ci import age
from tests.writer.interrupting import check_every_fault

CONFIG = 'trial.checks = ["test*"]\npull_request = { labels = ["deps"], reviewers = ["maintainer"] }'
CAPPED = "six\n# Until: CI passes\nnumpy>=1,<2\n"
NOW = datetime(2026, 6, 15, tzinfo=UTC)


@pytest.fixture
def capped(world, index):
    for version in ("1.0", "2.0"):
        index.publish("numpy", version)
    world.target(CAPPED)
    world.sign_in()
    world.configure(CONFIG, tracked=())
    return world


@pytest.fixture
def draft(capped):
    assert trial(capped)["outcome"] == "opened"
    return capped


def trial(world, command="run", **options):
    """The entry of numpy's trial."""
    (entry,) = [entry for entry in world.entries(command, **options) if entry["package"] == "numpy"]
    return entry


def silent(world):
    """The draft stays as it is. Its text may take in a new verdict, once."""
    writes = len(world.github.writes)
    entry = trial(world)
    assert entry["outcome"] == "unchanged"
    if edits := world.github.writes[writes:]:
        assert [str(edit) for edit in edits] == [f"PATCH /repos/{APP}/pulls/1"]
        assert trial(world) == entry
        assert world.github.writes[writes:] == edits
    return entry


def report(world, conclusion, name="test"):
    world.github.check(APP, world.pulls[0].head_sha, name, conclusion)


def test_a_draft_bothers_nobody_until_its_checks_pass(draft):
    (pull,) = draft.pulls
    assert draft.offered(pull.head) == "six\nnumpy>=1\n"
    assert "`numpy 2.0`" in pull.body
    report(draft, None)
    assert "waits for `test`" in silent(draft)["held"]
    assert pull.draft
    assert pull.reviewers == []
    report(draft, "success")
    head = pull.head_sha
    assert trial(draft, "plan")["outcome"] == "updated"
    assert trial(draft)["outcome"] == "updated"
    assert not pull.draft
    assert pull.reviewers == ["maintainer"]
    assert pull.head_sha == head
    assert pull.body.startswith("> **The trial passed:**")
    pull.draft, pull.reviewers[:] = True, []
    silent(draft)
    draft.github.merge(pull, "maintainer", "rebase")
    assert [entry["outcome"] for entry in draft.entries("run")] == ["none"]


def test_check_runs_and_statuses_are_both_read_to_their_last_page(draft):
    (pull,) = draft.pulls
    for name, conclusion in [
        ("test-first", "failure"),
        *((f"test-{n}", "success") for n in range(100)),
        ("test-last", "failure"),
    ]:
        report(draft, conclusion, name)
        draft.github.status(APP, pull.head_sha, f"{name}-status", conclusion)
    assert "`test-first`, `test-first-status`, `test-last` and `test-last-status`" in silent(draft)["held"]


def test_a_failed_draft_stays_silent_and_a_rerun_that_passes_counts(draft):
    report(draft, "failure")
    age(draft, days=30)
    draft.target(f"attrs\n{CAPPED}")
    assert "after a new release of numpy" in silent(draft)["held"]
    draft.target(CAPPED)
    report(draft, "success")
    trial(draft)
    assert not draft.pulls[0].draft


@pytest.mark.parametrize("force_pushes", [True, False], ids=["rewritten", "forward"])
def test_it_runs_again_after_a_new_release_and_at_most_once_a_week(draft, index, force_pushes):
    draft.github.force_pushes = force_pushes
    (pull,) = draft.pulls
    report(draft, "failure")
    index.publish("numpy", "2.1")
    assert "for a new release" in silent(draft)["held"]
    age(draft, days=7)
    failed = pull.head_sha
    assert trial(draft)["outcome"] == "updated"
    assert pull.head_sha != failed
    assert "`numpy 2.1`" in pull.body
    report(draft, "failure")
    index.publish("numpy", "2.2")
    silent(draft)


def test_a_pass_on_a_file_that_the_base_has_changed_since_is_tried_again(draft):
    report(draft, "success")
    draft.target(f"attrs\n{CAPPED}")
    assert trial(draft)["outcome"] == "updated"
    silent(draft)
    assert draft.pulls[0].draft


def test_when_no_check_ever_starts_the_actions_token_is_named(draft):
    entry = silent(draft)
    assert "Actions token" in entry["held"]
    assert found(entry, "stuck") == set()
    age(draft, hours=1)
    assert found(silent(draft), "stuck") == {("stuck", "numpy", MAIN, None)}
    report(draft, "success", "lint")
    assert "only `lint` started" in silent(draft)["held"]


def test_a_run_that_was_cancelled_for_a_later_one_does_not_count(draft):
    report(draft, "cancelled")
    assert "failed in `test`" in silent(draft)["held"]
    draft.github.check(APP, draft.pulls[0].head_sha, "test", "success", suite=2)
    assert trial(draft)["outcome"] == "updated"


def test_a_draft_that_a_stale_bot_closed_returns_only_with_a_new_release(draft, index):
    report(draft, "failure")
    age(draft, days=60)
    draft.github.close(draft.pulls[0], "stale[bot]")
    assert "after a new release of numpy" in trial(draft)["held"]
    assert len(draft.pulls) == 1
    index.publish("numpy", "2.1")
    assert trial(draft)["outcome"] == "opened"


def test_closing_refuses_it(draft, index):
    draft.github.close(draft.pulls[0], "maintainer")
    index.publish("numpy", "2.1")
    (entry,) = draft.entries("run")
    assert verdicts(entry)["numpy"] == "keep refused"
    assert len(draft.pulls) == 1


def test_a_draft_that_is_no_longer_wanted_is_withdrawn(draft):
    draft.target("six\nnumpy>=1,<2\n")
    assert trial(draft)["outcome"] == "closed"
    draft.target(CAPPED)
    assert trial(draft)["outcome"] == "opened"


def test_each_package_has_its_own_draft_and_drafts_count_against_the_limit(capped, index):
    index.publish("attrs", "2.0")
    capped.target(f"# Until: CI passes\nattrs<2\n{CAPPED}")
    capped.upstream("six==1\n")
    capped.configure(f'{CONFIG}\npins.six.policy = "follow"', top="max_new_pull_requests = 2")
    outcomes = [(entry["package"], entry["outcome"]) for entry in capped.entries("run")]
    assert outcomes == [(None, "opened"), ("attrs", "opened"), ("numpy", "none")]
    assert [pull.draft for pull in capped.pulls] == [False, True]
    assert "attrs<2" in capped.offered()


def test_checks_that_cannot_be_read_name_the_permission_and_hold_up_nothing_else(draft):
    draft.upstream("six==1\n")
    draft.configure(f'{CONFIG}\npins.six.policy = "follow"')
    draft.github.fail("403-denied", match="check-runs", times=None)
    ordinary, on_trial = draft.entries("run", status=3)
    assert ordinary["outcome"] == "opened"
    assert "Checks: read" in on_trial["errors"][0]


def test_on_a_server_without_graphql_a_person_marks_it_ready(draft):
    draft.github.fail("404", match="graphql", times=None)
    report(draft, "success")
    (error,) = trial(draft, status=3)["errors"]
    assert "no GraphQL API; the trial has passed, so you can mark pull request 1 ready" in error
    draft.github.mark_ready(draft.pulls[0], "maintainer")
    assert trial(draft)["outcome"] == "updated"
    assert draft.pulls[0].reviewers == ["maintainer"]


def test_apply_writes_no_untried_drop_and_check_counts_none(capped):
    assert capped.applied() == CAPPED


def opening(world, index):
    return True, "2.0"


def passing(world, index):
    world.cli("run")
    report(world, "success")
    return False, "2.0"


def trying_again(world, index):
    world.cli("run")
    report(world, "failure")
    index.publish("numpy", "2.1")
    age(world, days=7)
    return True, "2.1"


@pytest.mark.parametrize("scene", [opening, passing, trying_again])
def test_after_a_fault_at_any_request_there_is_one_right_draft(capped, index, scene):
    is_draft, version = scene(capped, index)

    def check():
        (pull,) = capped.pulls
        marker = read_marker(pull.body)
        assert pull.draft is is_draft
        assert pull.labels == ["deps"]
        assert pull.reviewers == ([] if is_draft else ["maintainer"])
        assert marker.trial.versions == {"numpy": version}
        assert bool(marker.trial.passed) is not is_draft
        assert marker.commit == pull.head_sha

    check_every_fault(capped, check)


@pytest.mark.parametrize(
    ("versions", "due"),
    [
        pytest.param({"numpy": "2.9", "numba": "0.10"}, True, id="a-package-that-the-comment-names"),
        pytest.param({"numpy": "2.8", "numba": "0.9"}, False, id="a-yanked-release"),
        pytest.param({"numpy": "2.9", "numba": "0.9", "six": "1"}, False, id="an-edited-comment"),
    ],
)
def test_what_counts_as_a_new_release(versions, due):
    tried = TrialRecord({"numpy": "2.9", "numba": "0.9"}, NOW - timedelta(days=8))
    assert is_due_again(tried, versions, NOW) is due


def test_an_app_is_not_told_to_use_an_apps_token(capped):
    del capped.env["GH_TOKEN"]
    capped.env |= capped.github.app()
    capped.cli("run")
    age(capped, hours=1)
    capped.cli("run")
    opening = capped.pulls[0].body.splitlines()[0]
    assert "see that CI is turned on" in opening
    assert "token" not in opening

"""Lost replies, server errors, rate limits, missing permissions and runs at once."""

import pytest

from driftbot._writer.marker import read_marker
from tests.world import APP, BRANCH, FOLLOW, MAIN, watch_text
from tests.writer.branch import OURS
from tests.writer.interrupting import check_every_fault

DRESSED = f'{FOLLOW}\npull_request = {{ labels = ["deps"], reviewers = ["maintainer"] }}'


def opening(world):
    return "open", "2.0"


def updating(world):
    world.cli("run")
    world.target("attrs\nsix\nnumpy==1.0\n")
    world.upstream("numpy==3.0\n")
    return "open", "3.0"


def closing(world):
    world.cli("run")
    world.upstream("numpy==1.0\n")
    return "closed", "2.0"


def blocked(world):
    world.cli("run")
    world.host.commit(OURS, {"req.txt": "numpy==1.9\n"}, author="maintainer")
    return "open", "1.9"


@pytest.mark.parametrize("scene", [opening, updating, closing, blocked])
def test_after_a_fault_at_any_request_there_is_one_right_pull_request(world, scene):
    world.drifted(DRESSED)
    state, version = scene(world)

    def check():
        (pull,) = world.pulls
        assert pull.state == state
        assert pull.labels == ["deps"]
        assert pull.reviewers == ["maintainer"]
        assert world.offered().endswith(f"numpy=={version}\n")
        assert len(pull.comments) == (1 if scene is blocked else 0)
        assert scene is blocked or f"`=={version}`" in pull.body
        commits = world.host.git(APP, "rev-list", "--count", f"main..{BRANCH}")
        assert commits == ("2" if scene is blocked else "1")
        assert not read_marker(pull.body).unfinished

    check_every_fault(world, check)


@pytest.mark.parametrize("kind", ["lost", "applied-502", "timeout", "403-secondary"])
def test_a_passing_fault_at_a_read_or_at_an_unseen_write_costs_nothing(world, kind):
    world.drifted()
    world.github.hang = 0
    world.github.fail(kind, match="GET .*/pulls$")
    world.github.fail(kind, match="POST .*/git/commits$")
    assert world.entries("run")[0]["outcome"] == "opened"
    assert len(world.pulls) == 1


@pytest.mark.parametrize("scene", [opening, updating, closing, blocked])
def test_four_runs_at_once_on_four_machines(world, scene):
    world.drifted(DRESSED)
    state, version = scene(world)
    world.github.latency = 0.03
    runs = [world.spawn("run", env={"DRIFTBOT_CACHE_DIR": str(world.folder / f"cache{n}")}) for n in range(4)]
    outputs = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0] * 4, outputs
    (pull,) = world.pulls
    assert pull.state == state
    assert pull.labels == ["deps"]
    assert len(pull.comments) == (1 if scene is blocked else 0)
    assert world.offered().endswith(f"numpy=={version}\n")
    world.quiet_run()


def test_a_write_is_never_repeated_without_looking(world):
    world.drifted()
    world.github.fail("applied-502", match="POST .*/pulls$")
    assert world.entries("run")[0]["outcome"] == "opened"
    assert [str(write) for write in world.github.writes].count(f"POST /repos/{APP}/pulls") == 1


def test_retries_are_bounded_and_jittered(world, naps):
    world.drifted()
    world.github.fail("502", times=None)
    assert "502" in world.entries("run", status=3)[0]["errors"][0]
    assert len(world.github.requests) == 4
    assert len(set(naps)) == 3


@pytest.mark.parametrize("kind", ["403-primary", "403-secondary", "429"])
def test_a_rate_limit_is_obeyed_up_to_a_cap(world, naps, kind):
    world.drifted()
    world.github.retry_after = 40
    world.github.fail(kind)
    assert world.plan()["outcome"] == "opened"
    assert 35 < naps.pop() < 42
    world.github.retry_after = 3000
    world.github.fail(kind)
    assert "rate limit" in world.plan(status=3)["errors"][0]
    assert naps == []


def test_a_server_that_says_nothing_is_given_up_on(world):
    world.drifted()
    world.github.hang = 60
    world.github.fail("timeout")
    assert world.plan(DRIFTBOT_API_TIMEOUT="1")["outcome"] == "opened"


def test_an_installation_token_is_renewed_mid_run_and_never_logged(world):
    world.drifted()
    world.env |= world.github.app()
    world.github.before("POST .*/git/trees", world.github.expire_tokens)
    done = world.cli("run", "--log-level", "debug", "--log-format", "json")
    assert [pull.user for pull in world.pulls] == ["driftbot[bot]"]
    assert sum(request.path.endswith("access_tokens") for request in world.github.requests) == 2
    assert "access_tokens" in done.stderr
    assert not any(secret in done.output for secret in (*world.github.tokens, "eyJ", "PRIVATE KEY"))


def test_a_ruleset_names_the_setting(world):
    world.drifted()
    world.github.allowed_branches = ["bump-*"]
    assert "pull_request.branch" in world.entries("run", status=3)[0]["errors"][0]
    assert sum(write.path.endswith("/git/refs") for write in world.github.writes) == 1


@pytest.mark.parametrize(
    ("denied", "named"),
    [("contents", "Contents: write"), ("pull_requests", "Pull requests: write")],
    ids=["contents", "pulls"],
)
def test_a_missing_permission_is_named(world, denied, named):
    world.drifted()
    world.github.denied.add(denied)
    (entry,) = world.entries("run", status=3)
    assert entry["outcome"] == "none"
    assert named in entry["errors"][0]


def test_a_bad_token_is_named(world):
    world.drifted()
    assert "check GH_TOKEN" in world.plan(status=3, GH_TOKEN="not-a-good-token")["errors"][0]


def test_a_reviewer_who_cannot_review_is_reported_once(world):
    world.drifted(f'{FOLLOW}\npull_request.reviewers = ["nobody"]')
    (entry,) = world.entries("run", status=3)
    assert entry["outcome"] == "opened"
    assert "pull_request.reviewers" in entry["errors"][0]
    world.quiet_run()


def test_one_failing_watch_does_not_stop_the_others(world):
    world.drifted(more=watch_text(FOLLOW, name="second", repo="acme/other"))
    world.host.branch("acme/other@main", MAIN)
    world.github.fail("500", match=f"/repos/{APP}/", times=None)
    assert [entry["outcome"] for entry in world.entries("run", status=3)] == ["none", "opened"]


def test_a_review_request_that_keeps_failing_is_reported(world):
    world.drifted(DRESSED)
    world.github.fail("502", match="requested_reviewers", times=None)
    (entry,) = world.entries("run", status=3)
    assert entry["outcome"] == "opened"
    assert "requested_reviewers" in entry["errors"][0]


@pytest.mark.parametrize(("seconds", "requests"), [(600, 1), (60, 3)], ids=["one-long-wait", "waits-add-up"])
def test_a_rate_limit_past_the_cap_holds_for_the_other_watches_too(world, naps, seconds, requests):
    world.drifted(more="".join(watch_text(FOLLOW, name=f"w{number}") for number in range(5)))
    world.github.retry_after = seconds
    world.github.fail("403-secondary", times=None)
    assert ["rate limit" in entry["errors"][0] for entry in world.entries("run", status=3)] == [True] * 6
    assert len(world.github.requests) == requests
    assert len(naps) == requests - 1


@pytest.mark.parametrize(("failures", "status"), [(3, 0), (4, 3)], ids=["recovers", "gives-up"])
def test_git_is_tried_four_times_too(world, monkeypatch, failures, status):
    world.drifted()
    world.env |= world.github.env(http_git=True)
    serve, left = world.github.serve_git, [(502, {}, b"Bad gateway")] * failures
    monkeypatch.setattr(
        world.github, "serve_git", lambda r, *a: left.pop() if left and "up/lib" in r.path else serve(r, *a)
    )
    errors = world.plan(status=status)["errors"]
    assert ("502" in str(errors)) is bool(status)
    assert left == []

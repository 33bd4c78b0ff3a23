"""Running git."""

from tests.world import verdicts


def test_a_git_that_hangs_is_ended_and_costs_one_run(ready):
    ready.env |= ready.github.env(http_git=True)
    ready.github.latency = 3
    assert "DRIFTBOT_GIT_TIMEOUT" in ready.plan(status=3, DRIFTBOT_GIT_TIMEOUT="0.3")["errors"][0]
    ready.github.latency = 0
    assert verdicts(ready.plan()) == {"numpy": "resync drifted"}


def test_no_git_is_said_plainly(ready):
    process = ready.spawn("plan", env={"PATH": str(ready.folder)})
    assert "install git" in process.communicate()[0]
    assert process.returncode == 3


def test_inside_a_git_hook_the_users_repository_is_left_alone(ready):
    work = ready.clone()
    before = sorted(work.rglob("*"))
    ready.plan(GIT_DIR=str(work / ".git"), GIT_WORK_TREE=str(work), GIT_INDEX_FILE=str(work / ".git/index"))
    assert sorted(work.rglob("*")) == before
